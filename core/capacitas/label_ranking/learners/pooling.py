"""What keeps a learned figure from resting on one respondent."""

from dataclasses import replace

import numpy as np

from capacitas._util.arrays import Floats
from capacitas.label_ranking.learned import Examples
from capacitas.label_ranking.preferences import Preferences

#: No leaf rests on fewer people.
LEAST_PEOPLE = 5
#: The same, for sums of `people_in_rows`, which may be rounded down.
ENOUGH = LEAST_PEOPLE - 1e-6
# A category's effect is one sum, where leaves are many that overlap. Of two people, each could
# take their own answer off it and read the other's, so three are the least.
_ENOUGH_FOR_A_VALUE = 3 - 1e-6


def people_in_rows(known: Preferences) -> Floats:
    """How many people each row is. The rows of one person share a 1."""
    person = known.respondents.person
    return np.asarray((known.weights if known.are_counts else 1) / np.bincount(person)[person])


def without_rare_values(examples: Examples) -> Examples:
    """With no column that marks just a few people, since its effect would spell out their answers.

    Rare categories count as none of the others. If they are few even together, the intercept would
    still tell them apart, so they join the commonest. A table too small for two groups is kept.
    """
    people, rows, start = people_in_rows(examples.preferences), examples.rows.copy(), 0
    if people.sum() < 2 * _ENOUGH_FOR_A_VALUE:
        return examples
    for feature in examples.features:
        block = rows[:, start : start + feature.width]
        start += feature.width
        if feature.kind == "unordered":
            block[:, people @ block < _ENOUGH_FOR_A_VALUE] = 0
            rest = ~block.any(axis=1)
            if block.any() and people @ rest < _ENOUGH_FOR_A_VALUE:
                block[rest, np.argmax(people @ block)] = 1
        else:
            middle = np.quantile(block, 0.5, axis=0, weights=people, method="inverted_cdf")
            block[:, people @ (block != middle) < _ENOUGH_FOR_A_VALUE] = 0
    return replace(examples, rows=rows)
