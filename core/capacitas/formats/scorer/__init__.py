"""The Excel scorer."""
