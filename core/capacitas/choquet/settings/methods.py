"""The automatic model and the paper's classic one. `Params.method` decides which it is."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Method:
    """``scaling`` selects it, and ``missing`` is its usual way with gaps.

    One that ``learns_shapes`` also takes categories, peaks and gaps as they are, lets only the
    pairs interact that the data shows, and has bands on its curves. ``certifies`` ends the
    sentence on what the cutting planes' gap is a certificate of.
    """

    name: str
    scaling: str
    missing: str
    learns_shapes: bool
    certifies: str

    @property
    def other(self) -> "Method":
        """The one that it is measured beside."""
        return CLASSIC if self == AUTOMATIC else AUTOMATIC


AUTOMATIC = Method(
    "automatic",
    "shapes",
    "learned",
    learns_shapes=True,
    certifies="given the curves: the monotone one that stays nearest to the weights found with "
    "them, and obeys any knowledge and statements. The curves, those weights and the choice of "
    "pairs have no certificate.",
)
CLASSIC = Method(
    "classic", "minmax", "median", learns_shapes=False, certifies="given the scales, k and C."
)
