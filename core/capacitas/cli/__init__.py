"""The ``capacitas`` command."""
