"""Judges' sheets and choice files as people keep them, each read as one long table."""
