"""The three kinds of outcome: grades, choices and statements."""
