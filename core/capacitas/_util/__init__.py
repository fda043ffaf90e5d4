"""Plumbing that knows nothing of the field: errors, progress, workers, folds and files."""
