"""The curves that were set by hand, and what they cost."""

from dataclasses import replace

from capacitas._util.errors import Finding
from capacitas._util.wording import listed, quoted
from capacitas.choquet.fitting.by_hand import hand_curves
from capacitas.study.options.accuracy import paired_finding
from capacitas.study.options.sections.model import shapes
from capacitas.study.options.sections.worked import Worked
from capacitas.study.section import Section

# A weight below this prints as 0.0%.
_SLIGHT = 0.0005


def curves_by_hand(results: Worked) -> Section | None:
    """Each edit in words, and its curve."""
    model, measured = results.model, results.fit.evaluation
    if not (curves := hand_curves(model.params, model.inputs)):
        return None
    told = [Finding(f"In {quoted(n)}: {curve}.", "curve", [n]) for n, curve in curves.items()]
    if measured and measured.unedited:
        sides = {"what is set": measured.model, "every curve learned": measured.unedited}
        told.insert(0, Finding(paired_finding(measured, sides), "curve_cost"))
    idle = [name for name in curves if model.capacity.shapley()[name] < _SLIGHT]
    text = (
        f"On the curve that you set, {listed(idle)} gets next to no weight. To "
        "give it one, add knowledge of its importance, or adopt a weight for it."
    )
    drawn = (part for part in shapes(results).parts if part.title in curves)
    return Section(
        "curves_by_hand",
        "Curves set by hand",
        note="The weights and the chances are fitted around them.",
        more=told,
        cautions=[Finding(text, "curve_without_weight", idle)] if idle else [],
        parts=[replace(part, name=f"hand_{part.name}") for part in drawn],
    )
