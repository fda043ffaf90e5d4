"""What the app does, for a model and DataFrames. Each function is thin over `study`."""
