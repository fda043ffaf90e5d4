"""The one step that would cure a finding, or undo a guess."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from capacitas.values.corrections import Correction


@dataclass(frozen=True)
class Cure:
    """``changes`` to a column's description, or a ``correction`` of its values.

    One may instead say whether the rows are ``independent``.
    """

    label: str
    changes: Mapping[str, Any] = field(default_factory=dict)
    correction: Correction | None = None
    needs_shapes: bool = False
    independent: bool | None = None
