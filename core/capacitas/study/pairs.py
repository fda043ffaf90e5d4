"""What the data shows of the pairs of criteria: one table for every figure and sentence."""

import numpy as np
import pandas as pd

from capacitas._util.wording import counted, listed, quoted
from capacitas.choquet.analysis.bootstrap import Bootstrap, shortfall_of
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.shapes.certainty import CANNOT_TELL, CLEAR, SMALL, SMALL_INTERACTION

KEY = (
    f"Clear: its sign is sure, allowing for all the pairs tried. Small: surely within "
    f"±{SMALL_INTERACTION}. Cannot tell: the data allows both 0 and a large value."
)
_IN_WORDS = {
    CLEAR: ("is clear", "are clear"),
    SMALL: ("is small", "are small"),
    CANNOT_TELL: ("cannot be told", "cannot be told"),
}


def pairs_of(model: ChoquetModel | None, refits: Bootstrap | None = None) -> pd.DataFrame | None:
    """As `Certainty.pair_table`. A model from an earlier release has one only with ``refits``."""
    if model is not None and model.certainty is not None:
        return model.pair_table()
    if refits is None:
        return None
    intervals = refits.interactions()
    table = pd.DataFrame(intervals.index.tolist(), columns=["first", "second"])
    index, lower, upper = intervals[["interaction", "low", "high"]].to_numpy().T
    is_small = (np.maximum(upper, -lower) <= SMALL_INTERACTION) & (shortfall_of(refits) is None)
    verdict = np.select([intervals["sure"], is_small], [CLEAR, SMALL], CANNOT_TELL)
    return table.assign(
        estimate=index, lower=lower, upper=upper, verdict=verdict, own=index, needed=0
    )


def verdicts_of(model: ChoquetModel) -> dict[str, str]:
    """Each criterion's, if they are known."""
    effects = model.certainty.effects if model.certainty else ()
    return {name: effect.verdict for name, effect in zip(model.inputs, effects, strict=False)}


def verdicts_finding(pairs: pd.DataFrame | None, cases: str = "rows") -> str:
    """How many pairs have each verdict, how many ``cases`` would help, and which the model uses."""
    if pairs is None or pairs.empty:
        return ""
    counts = pairs["verdict"].value_counts()
    told = [
        f"{counts[verdict]:,} {words[bool(counts[verdict] > 1)]}"
        for verdict, words in _IN_WORDS.items()
        if verdict in counts
    ]
    text = f"Of {counted(len(pairs), 'pair')}, {listed(told, quote=False)}"
    if len(told) == 1:
        whole = "The one pair" if len(pairs) == 1 else f"The {len(pairs):,} pairs"
        text = f"{whole} {_IN_WORDS[counts.index[0]][len(pairs) > 1]}"
        if len(pairs) > 1 and CANNOT_TELL in counts:
            text = f"None of the {len(pairs):,} pairs can be told"
    needed = pairs["needed"][pairs["verdict"] == CANNOT_TELL]
    if len(needed) and (usual := int(needed.quantile(0.5, interpolation="higher"))):
        effect = "tell" if len(needed) == 1 else "settle half of those"
        text += f": about {usual:,} {cases} would {effect}"
    return f"{text}. {_used(pairs)}"


def _used(pairs: pd.DataFrame) -> str:
    used = pairs[pairs["own"] != 0].sort_values("own", key=np.abs, ascending=False)
    if used.empty:
        return "The model uses no pair: its score is a weighted mean of the utilities."
    if len(used) > 3:
        return f"The model uses {'all' if len(used) == len(pairs) else f'{len(used):,}'} of them."
    names = [
        f"{quoted(a)} with {quoted(b)}" for a, b in zip(used["first"], used["second"], strict=True)
    ]
    return f"The model uses {listed(names, quote=False)}."
