"""All that can be said of a ranker of options: the list of its sections."""

from typing import ClassVar

from capacitas.study.options.sections import (
    agreed,
    brief,
    by_hand,
    data,
    firmness,
    held_out,
    model,
    panel,
    query,
    ranking,
    rule,
    simulator,
    tastes,
    themes,
)
from capacitas.study.options.sections.worked import Worked
from capacitas.study.section import ACCURACY, BRIEF


class OptionResults(Worked):
    """A new section is a function of `Worked`, and its name here."""

    TITLE = "Ranking report"
    PLACES: ClassVar = {
        BRIEF: (brief.leaders, brief.drivers, brief.together, brief.sureness, brief.cautions),
        "standings": (panel.standings,),
        "who judged": (panel.who_judged, panel.trust),
        "judges": (panel.judges,),
        "part-worths": (tastes.part_worths,),
        "trade-offs": (tastes.trade_offs,),
        "people": (tastes.traits, tastes.segments),
        "simulator": (simulator.simulator,),
        "importance": (model.importance, model.interactions, model.larger_sets),
        "themes": (themes.themes, themes.theme_interactions),
        "agreed": (agreed.agreed, agreed.agreed_changes),
        "shapes": (model.shapes,),
        "by hand": (by_hand.curves_by_hand,),
        "indices": (model.indices,),
        "reasons": (themes.theme_reasons, ranking.reasons),
        "a against b": (themes.theme_a_against_b, ranking.a_against_b),
        "firmness": (firmness.firmness, firmness.theme_firmness),
        "needs": (ranking.what_it_takes,),
        "top": (ranking.top_of_the_list,),
        ACCURACY: (held_out.accuracy,),
        "chances": (held_out.confusion, held_out.calibration, held_out.roc),
        "review": (held_out.rows_to_review, held_out.close_calls),
        "rule": (rule.rule,),
        "ranking": (ranking.ranking,),
        "data": (data.data, data.statements, data.knowledge),
        "solver": (data.selection, data.convergence, data.settings),
        "sql": (query.sql,),
    }
    EXTRAS = (
        *("indices", "what_it_takes", "rows_to_review", "close_calls"),
        *("selection", "convergence", "sql"),
    )
