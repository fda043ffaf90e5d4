"""Whether a fitted model, as it is, still holds on later rows."""
