"""Learning a Choquet integral that ranks options."""
