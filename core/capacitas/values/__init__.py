"""What users write in a column, a name or a statement, and what it means."""
