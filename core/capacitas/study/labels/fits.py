"""The settings of a fit of label rankers, and what it leaves."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self, TypeVar

import numpy as np
import pandas as pd
from pydantic import model_validator

from capacitas._util.bounds import Seed
from capacitas._util.errors import InputError
from capacitas._util.validation import Record
from capacitas._util.wording import listed
from capacitas.label_ranking.learned import model_of
from capacitas.label_ranking.learners.base import LabelRanker
from capacitas.label_ranking.learners.catalogue import LEARNERS
from capacitas.label_ranking.preferences import Preferences
from capacitas.study.contract import Fit
from capacitas.study.labels.description import LabelDescription
from capacitas.study.labels.held_out import LabelAccuracy, held_out_forecast
from capacitas.study.labels.predictions import Predictions

Value = TypeVar("Value")


class LabelSettings(Record):
    """The learners to set beside the baselines, by their name in the catalogue."""

    learners: tuple[str, ...] = ("choquet", "linear", "neighbors", "tree", "forest")
    seed: Seed = 0

    @model_validator(mode="after")
    def _are_known(self) -> Self:
        if unknown := set(self.learners) - set(LEARNERS):
            raise InputError(f"There is no learner {listed(unknown)}. Use {listed(LEARNERS)}.")
        return self


@dataclass(frozen=True, eq=False, kw_only=True)
class LabelFit(Fit[LabelDescription, LabelSettings]):
    """Label rankers, their held-out ``comparison``, and the ``experiment`` with missing labels."""

    models: Mapping[str, LabelRanker]
    comparison: Mapping[str, LabelAccuracy] | None = None
    experiment: pd.DataFrame | None = None

    @property
    def data(self) -> tuple[pd.DataFrame, Preferences]:
        """The features and rankings that made it."""
        assert self.description is not None
        return self.description.problem.features, self.description.preferences

    @cached_property
    def _held_out(self) -> dict[str, Predictions]:
        return {}

    def predictions(self, learner: str) -> Predictions:
        """For the fitted rows, each held out. The first call may fit the learner's folds again."""
        if learner not in self._held_out:
            self._held_out.clear()
            self._held_out[learner] = self._predicted(learner)
        return self._held_out[learner]

    def _predicted(self, learner: str) -> Predictions:
        assert self.description is not None and self.settings is not None
        model, measured = self.models[learner], (self.comparison or {}).get(learner)
        (features, known), names = self.data, self.description.problem.names
        forecast, unseen = held_out_forecast(model, features, known, self.settings.seed, measured)
        people = pd.Series(known.respondents.person)
        rows = pd.concat([people, features.reset_index(drop=True)], axis=1)
        answered_first = np.argsort(~known.informative, kind="stable")
        cases = np.sort(rows.iloc[answered_first].drop_duplicates().index)
        return Predictions(model.labels_, features.index, names, forecast, [], cases, unseen)

    def find(self, kind: type[Value]) -> Value | None:
        """The model of one class, be it part of an automatic blend."""
        parts = (part for m in self.models.values() for _, part in model_of(m).members)
        models = [*self.models.values(), *parts]
        return next((model for model in models if isinstance(model, kind)), None)
