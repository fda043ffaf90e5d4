"""The job in which a row is a case that ranks labels."""
