"""How a model of each kind of outcome is measured and worded."""

from capacitas.choquet.data.outcome import Outcome
from capacitas.choquet.outcomes.choices import Choices
from capacitas.choquet.outcomes.grades import Grades
from capacitas.choquet.outcomes.judgements import Judgements
from capacitas.study.options.measures.base import Measure
from capacitas.study.options.measures.choices import OfChoices
from capacitas.study.options.measures.grades import OfGrades
from capacitas.study.options.measures.judgements import OfJudgements

__all__ = ["Measure", "measure_of"]
_MEASURES = {Grades: OfGrades(), Choices: OfChoices(), Judgements: OfJudgements()}


def measure_of(outcome: Outcome) -> Measure:
    """The one for its kind."""
    return _MEASURES[type(outcome)]
