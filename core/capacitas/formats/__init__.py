"""Saved files, a module a version; and exports."""
