"""Capacities (fuzzy measures), their Choquet integral and their indices."""
