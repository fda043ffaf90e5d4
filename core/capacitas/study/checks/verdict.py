"""One verdict on a model and later rows. A gap must matter, and be more than chance."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from scipy.special import logit, stdtrit

from capacitas._util.errors import Finding
from capacitas._util.wording import capitalised, counted, listed, per_cent
from capacitas.study.checks.outcomes import Accuracy, Outcomes
from capacitas.study.checks.shifts import SCORE
from capacitas.values.schema import Schema

Verdict: TypeAlias = Literal["holds", "renew", "refit"]

# What matters: a gap in log-odds and in chance, one in the C-index, and a loss of this share of its
# lead over chance.
_LOG_ODDS, _CHANCE, _C_INDEX, _LEAD = 0.25, 0.005, 0.03, 0.2
# The chance of a false alarm: of all the shares together, and of the C-index.
_FALSE_ALARMS = 0.03, 0.02
# With fewer cases than this, or than half, outcomes do not overrule a shift.
_ENOUGH_CASES = 100
_NOTABLE = 0.1
_ADVICE = {
    "holds": "The model holds",
    "renew": "The ranking holds, but the chances need renewing",
    "refit": "Fit the model again",
}


@dataclass(frozen=True, eq=False)
class Judged:
    """``shifts`` is empty where the model has kept nothing to compare with."""

    schema: Schema
    rows: int
    shifts: pd.DataFrame
    outcomes: Outcomes | None
    is_fitted_table: bool = False

    @cached_property
    def accuracy(self) -> Accuracy:
        """Over all cases."""
        outcomes = self.outcomes
        return Accuracy() if outcomes is None else outcomes.accuracy(np.arange(len(outcomes.rows)))

    @cached_property
    def chances(self) -> pd.DataFrame:
        """`Outcomes.chances`, with each gap in standard errors, and whether it is ``off``."""
        assert self.outcomes is not None
        table = self.outcomes.chances()
        shares = table[["counted", "predicted"]].clip(1e-4, 1 - 1e-4)
        gaps, odds = shares.diff(axis=1)["predicted"], logit(shares).diff(axis=1)["predicted"]
        z = gaps.abs() / np.maximum(table["error"] * self._widening, 1e-9)
        matters = (odds.abs() >= _LOG_ODDS) & (gaps.abs() >= _CHANCE)
        # One case more than expected is never an alarm.
        is_sure = (z > self._critical(_FALSE_ALARMS[0] / len(z))) & (gaps.abs() * self.cases > 2)
        return table.assign(z=z, off=matters & is_sure)

    @property
    def cases(self) -> int:
        """Those with an outcome."""
        return 0 if self.outcomes is None else len(self.outcomes.rows)

    @cached_property
    def verdict(self) -> Verdict:
        """Enough outcomes overrule a shift: they show whether it did harm."""
        c_index, expected = self.accuracy.c_index, self.accuracy.expected
        if self._is_accuracy_off and expected - c_index >= _LEAD * (expected - 0.5):
            return "refit"
        if self.outcomes is not None and self.chances["off"].any():
            return "refit" if self.outcomes.is_fixed else "renew"
        if self._is_accuracy_off:
            return "renew"
        return "refit" if self.shifted and not self._has_enough else "holds"

    @property
    def shifted(self) -> list[str]:
        """The columns whose shift matters, and perhaps the score."""
        return list(self.shifts.index[self.shifts["shifted"]]) if len(self.shifts) else []

    @cached_property
    def findings(self) -> list[Finding]:
        """The verdict with its reason, and then the rest."""
        said = {"shift": self._on_shifts()}
        if len(self.shifts):
            said |= {"gaps": self._on_gaps(), "new_levels": self._on_levels()}
        reason = said["shift"]
        if self.outcomes is not None:
            on_chances, on_accuracy = self._on_chances(self.outcomes), self._on_accuracy()
            said = {"chances": on_chances, "accuracy": on_accuracy, "cost": self._on_cost()} | said
            if self.chances["off"].any() and (self.verdict == "renew" or not self._is_accuracy_off):
                reason = on_chances
            elif self._is_accuracy_off or self.verdict == "holds":
                reason = on_accuracy or on_chances
        advice = _ADVICE[self.verdict]
        if self.outcomes is None:
            advice = "As far as rows without outcomes can tell, " + advice[0].lower() + advice[1:]
        elif self.verdict == "holds" and self.cases < _ENOUGH_CASES:
            advice += f", as far as {counted(self.cases, self.outcomes.noun)} can tell"
        if self.is_fitted_table:
            said["fitted_rows"] = "These are the rows that it was fitted on, which flatter it."
        about = {"shift": [name for name in self.shifted if name != SCORE]}
        rest = (Finding(text, code, about.get(code, ())) for code, text in said.items() if text)
        return [Finding(f"{advice}. {reason}", "verdict"), *rest]

    def finding(self, code: str) -> str:
        """The text with this code, if there is one."""
        return next((one for one in self.findings if one.code == code), "")

    def as_data(self) -> dict[str, Any]:
        """The main figures, as JSON holds them."""
        measured = {name: x for name, x in self.accuracy._asdict().items() if not np.isnan(x)}
        is_of_sets = self.outcomes is not None and self.outcomes.noun == "set"
        sizes = {"rows": self.rows, "sets": self.cases if is_of_sets else None}
        return {"verdict": self.verdict, **sizes, "held_out": measured}

    @property
    def _widening(self) -> float:
        """The model's own chances rest on a sample too."""
        ratio = self.cases / max(self.schema.cases, 1)
        return float(np.sqrt(self.schema.design_effect * (1 + ratio)))

    @property
    def _has_enough(self) -> bool:
        return self.cases >= _ENOUGH_CASES and not np.isnan(self.accuracy.c_index)

    @property
    def _is_accuracy_off(self) -> bool:
        c_index, error, expected = self.accuracy
        least = max(self._critical(_FALSE_ALARMS[1]) * error * self._widening, _C_INDEX)
        return bool(abs(c_index - expected) > least)

    def _critical(self, level: float) -> float:
        return float(-stdtrit(max(self.cases - 1, 1), level / 2))

    def _on_chances(self, outcomes: Outcomes) -> str:
        table = self.chances
        is_off = table["off"].any()
        place = int((table["z"] * table["off"]).argmax()) if is_off else outcomes.main
        event, (predicted, share) = table.index[place], table[["predicted", "counted"]].iloc[place]
        text = (
            f"Of {counted(self.cases, outcomes.noun)}, it expected {predicted:.1%} {event}, and "
            f"there were {share:.1%}"
        )
        return f"{text}." if is_off else f"{text}: no share is clearly off by enough to matter."

    def _on_accuracy(self) -> str:
        c_index, error, expected = self.accuracy
        if np.isnan(c_index):
            return ""
        margin = "" if np.isnan(error) else f" (± {1.96 * error:.1%})"
        return (
            f"It orders {c_index:.1%} of pairs rightly{margin}, where its chances expected "
            f"{expected:.1%}."
        )

    def _on_cost(self) -> str:
        if self.outcomes is None or self.outcomes.costs is None:
            return ""
        expected, cost = np.average(self.outcomes.costs, 1, self.outcomes.weights)
        return f"Its decisions cost {cost:,.4g} a row, where it expected {expected:,.4g}."

    def _on_shifts(self) -> str:
        if not len(self.shifts):
            return "This model has kept nothing of its table to compare these rows with."
        if not (shifted := self.shifted):
            return f"In {counted(self.rows, 'row')}, nothing has clearly shifted enough to matter."
        table, told = self.shifts.loc[shifted], []
        for name, shift in table.head(3).iterrows():
            then, now = shift["fitted"], shift["now"]
            ends = f" from {then} to {now}" if then and now else ""
            subject = "the mean score" if name == SCORE else listed([name])
            told.append(f"{subject} has moved{ends}")
        text = listed(told, quote=False)
        if shifted == [SCORE] and len(self.shifts) > 1:
            text += f", above all through {listed(self.shifts.index[1:2])}"
        more = f" So have {len(shifted) - 3} more." if len(shifted) > 3 else ""
        return f"{capitalised(text)}.{more}"

    def _on_gaps(self) -> str:
        now, fitted = self.shifts["gaps now"], self.shifts["gaps fitted"].fillna(0)
        more = now[now - fitted >= _NOTABLE]
        told = [f"{listed([name])} ({per_cent(share)})" for name, share in more.items()]
        return f"Gaps have become common in {listed(told, quote=False)}." if told else ""

    def _on_levels(self) -> str:
        new = self.shifts["new levels"]
        told = [f"{listed([name])} ({share:.1%} of rows)" for name, share in new[new > 0].items()]
        return f"There are new levels in {listed(told, quote=False)}." if told else ""
