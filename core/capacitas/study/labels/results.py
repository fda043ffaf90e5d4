"""All that can be said of a survey and its label rankers: the list of its sections."""

from typing import ClassVar

from capacitas.study.labels.sections import answers, brief, model, people
from capacitas.study.labels.sections.worked import Worked
from capacitas.study.section import ACCURACY, BRIEF


class LabelResults(Worked):
    """A new section is a function of `Worked`, and its name here."""

    TITLE = "Survey report"
    PLACES: ClassVar = {
        BRIEF: (brief.leaders, brief.who_differs, brief.sureness, brief.cautions),
        "answers": (answers.counts, answers.worths, answers.head_to_head),
        "segments": (people.segments,),
        "classes": (people.classes,),
        "memberships": (people.memberships,),
        "drivers": (model.drivers,),
        ACCURACY: (model.accuracy, model.label_sets),
        "missing labels": (model.missing_labels,),
        "review": (model.rows_to_review,),
        "open pairs": (model.open_pairs,),
        "data": (brief.data,),
        "model": (model.model,),
    }
    EXTRAS = "memberships", "rows_to_review", "open_pairs"
