"""From the bytes of a file to a table, and to a description of its columns."""
