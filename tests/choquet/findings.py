"""Asserting on warnings by their codes."""

from contextlib import contextmanager

import pytest


@contextmanager
def warns(code, columns=None, naming=(), category=UserWarning):
    """A finding with this code, about just these ``columns``, that has these names or numbers."""
    with pytest.warns(category) as caught:
        yield
    findings = [warning.message.args[0] for warning in caught]
    assert any(
        getattr(finding, "code", None) == code
        and columns in (None, list(finding.columns))
        and all(name in finding for name in naming)
        for finding in findings
    ), findings
