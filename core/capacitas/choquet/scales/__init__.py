"""From a criterion's values to utilities."""
