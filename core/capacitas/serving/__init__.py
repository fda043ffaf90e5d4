"""Keeping the work of the app's visitors, in memory and on disk."""
