"""The facts in ``vocabulary.toml``, which says what each is for."""

import re
import tomllib
from dataclasses import dataclass, field
from importlib.resources import files

_FACTS = tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text("utf-8"))
_NEVER = "(?!)"


@dataclass(frozen=True)
class Tool:
    """How a survey tool's export is known, and which of its columns are no answers."""

    name: str
    signs: list[list[str]] = field(default_factory=list)
    opening: list[str] = field(default_factory=list)
    header_form: str = ".*"
    then: str = _NEVER
    records: list[str] = field(default_factory=list)
    records_from: str = _NEVER
    identifier: str = _NEVER
    timings: str = _NEVER
    display_orders: str = _NEVER
    ends_with_timings: bool = False
    is_certain: bool = True
    real_status: str = _NEVER
    preview_status: str = _NEVER
    single_answer: str = _NEVER


def steps_of(levels: list[str]) -> dict[str, int]:
    """Each spelling's position in a list such as ``["low|lo", "high"]``."""
    return {word: step for step, level in enumerate(levels) for word in level.split("|")}


WORDS: dict[str, list[str]] = _FACTS["words"]
TITLES = {name: re.compile(pattern, re.IGNORECASE) for name, pattern in _FACTS["titles"].items()}
_HEADERS = {kind: re.sub(r"\n *", "", pattern) for kind, pattern in _FACTS["headers"].items()}


def _in_full(kind: str) -> str:
    return re.sub(r"<(\w+)>", lambda other: _in_full(other[1]), _HEADERS[kind])


HEADERS = {kind: re.compile(_in_full(kind)) for kind in _HEADERS}
TOOLS = {facts["name"]: Tool(**facts) for facts in _FACTS["tools"]}
AMOUNTS, VERDICTS, NO_AND_YES = (
    [steps_of(scale.split(", ")) for scale in scales]
    for scales in (_FACTS["scales"]["amounts"], _FACTS["scales"]["verdicts"], WORDS["no_and_yes"])
)
UNITS: dict[str, dict[str, float]] = {
    kind: {unit: size for names, size in sizes.items() for unit in names.split("|")}
    for kind, sizes in _FACTS["units"].items()
}
