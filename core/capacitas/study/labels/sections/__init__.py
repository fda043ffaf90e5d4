"""Each result of a survey, worked out and worded once."""
