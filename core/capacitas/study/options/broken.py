"""The statements that a fitted model does not keep."""

from capacitas._util.errors import collect_warnings, warn
from capacitas._util.wording import counted
from capacitas.choquet.model import ChoquetModel
from capacitas.study.options.description import OptionDescription
from capacitas.values.judgements import Judgement


def broken_statements(model: ChoquetModel, description: OptionDescription) -> list[Judgement]:
    """Those that the model's ranking goes against."""
    if not description.judgements:
        return []
    with collect_warnings():  # Scoring tells of gaps and clipped values.
        scores = model.scores(description.problem.options)
    gaps = {j: scores[j.first] - scores[j.second] for j in description.judgements}
    return [j for j, gap in gaps.items() if (abs(gap) > model.tie if j.tied else gap <= model.tie)]


def warn_of_broken(model: ChoquetModel, description: OptionDescription) -> None:
    """Name them."""
    if broken := broken_statements(model, description):
        words = "; ".join(j.in_words(description.labels) for j in broken)
        warn(f"The model breaks {counted(len(broken), 'statement')}: {words}.")
