"""The library's model, X and y, as a study takes them."""
