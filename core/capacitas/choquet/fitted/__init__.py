"""A fitted model, with its reasons and decisions."""
