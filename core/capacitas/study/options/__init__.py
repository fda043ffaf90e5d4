"""The job in which a row is an option."""
