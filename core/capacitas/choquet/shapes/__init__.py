"""Learning each criterion's shape together with the others. docs/methods.md has the method."""
