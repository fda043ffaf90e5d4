"""Finding and reading the rankings, ticks and best-worst answers in a table."""
