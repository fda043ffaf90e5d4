"""From scores to chances."""
