"""Results as files, and saved models back from them."""
