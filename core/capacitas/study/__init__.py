"""A user's work on a table, without any interface."""
