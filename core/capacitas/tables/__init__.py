"""From a file's bytes to a typed table, and the rankings that it holds."""
