"""What every other layer needs: errors, progress, metrics, folds, scales and model files."""
