"""A table, what the user has said about it, and its models: what the app and commands work on."""
