"""The look of all figures, and those that both jobs draw."""
