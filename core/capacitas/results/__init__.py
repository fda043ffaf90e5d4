"""Results as tables and plain sentences, for the app, the command line and the report."""
