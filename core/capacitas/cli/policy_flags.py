"""The flags for what a committee adds: themes, agreed weights, and curves set by hand."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from capacitas._util.errors import InputError, blame, warn
from capacitas._util.wording import listed, quoted
from capacitas.cli.shared import Flags, flag, named_columns

if TYPE_CHECKING:
    from capacitas.study.options.study import OptionStudy


class ThemeFlags(Flags):
    """What only reads a model, and so can also be given once it is fitted."""

    theme: Sequence[str] = flag(
        "A theme and its criteria; or auto, for those that the names suggest. Repeat it.",
        "NAME=A,B",
        multiple=True,
    )
    agreed: Sequence[str] = flag(
        "A criterion's or a theme's agreed weight, repeated; or a file of them.",
        "NAME=WEIGHT",
        multiple=True,
    )

    def apply(self, study: OptionStudy) -> None:
        """Make them the study's."""
        from capacitas._util.files import read_file
        from capacitas.capacity.themes import suggest_themes
        from capacitas.study.options.weights_file import weights_from_file, weights_from_texts
        from capacitas.tables.limits import MOST_BYTES

        if "auto" in self.theme:
            if not (themes := suggest_themes(study.criteria)):
                raise InputError("The names suggest no themes. Give each: --theme NAME=A,B.")
            study.set_themes(themes)
            told = "; ".join(f"{quoted(t)} is {listed(names)}" for t, names in themes.items())
            warn(f"The names suggest these themes: {told}.", "themes_suggested")
        given = dict[str, list[str]]()
        for name, criteria in (_halves(t, "--theme NAME=A,B") for t in self.theme if t != "auto"):
            given.setdefault(name, []).extend(named_columns([criteria], study.criteria))
        if given:
            study.set_themes(given)
        if len(self.agreed) == 1 and ("=" not in (file := self.agreed[0]) or Path(file).is_file()):
            with blame(file):
                study.set_agreed(weights_from_file(read_file(file, MOST_BYTES)))
        elif self.agreed:
            pairs = (_halves(text, "--agreed NAME=WEIGHT", last=True) for text in self.agreed)
            study.set_agreed(weights_from_texts(*zip(*pairs, strict=True)))


class PolicyFlags(Flags):
    """What a fit obeys."""

    agreed_margin: float | None = flag(
        "Keep within this of each agreed weight, such as 0.05; 0 adopts them.",
        type=click.FloatRange(0, 1, max_open=True),
    )
    flat: Sequence[str] = flag(
        "Make a stretch of a curve flat; COL=750.. is a cap. Repeat it.",
        "COL=LOW..HIGH",
        multiple=True,
    )
    point: Sequence[str] = flag(
        "Give a number, a level, or with no VALUE a gap, a utility from 0 to 1. Repeat it.",
        "COL=VALUE:UTILITY",
        multiple=True,
    )

    def apply(self, study: OptionStudy) -> None:
        """Make them the study's."""
        from capacitas.values.names import find_column

        curves, criteria = dict[str, dict[str, list[Any]]](), study.criteria
        for kind, texts, mark, form in (
            ("flat", self.flat, "..", "--flat COL=LOW..HIGH"),
            ("points", self.point, ":", "--point COL=VALUE:UTILITY"),
        ):
            for text in texts:
                name, rest = _halves(text, form)
                curve = curves.setdefault(criteria[find_column(name, criteria)], {})
                ends = _halves(rest, form, mark, last=True)
                curve.setdefault(kind, []).append([_value(end) for end in ends])
        study.change_settings(curves=curves, agreed_margin=self.agreed_margin)


def _halves(text: str, form: str, mark: str = "=", *, last: bool = False) -> tuple[str, str]:
    before, has_mark, after = text.rpartition(mark) if last else text.partition(mark)
    if not has_mark:
        raise InputError(f"{quoted(text)} lacks its {quoted(mark)}. Write {form}.")
    return before.strip(), after.strip()


def _value(text: str) -> float | str | None:
    """A level such as 007 stays text."""
    from capacitas.values.names import as_text

    try:
        return number if as_text(number := float(text)) == text else text
    except ValueError:
        return text or None
