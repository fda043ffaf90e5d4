"""The work of ``capacitas fit``. Each task gives its analysis, its guesses and its findings."""

from dataclasses import dataclass

from capacitas._util.errors import warn, warn_again
from capacitas._util.progress import Progress, part
from capacitas.capacity.capacity import Capacity
from capacitas.cli.column_flags import guesses
from capacitas.cli.ranking_flags import ranking_guesses
from capacitas.study.capacities import importance_finding, interaction_finding
from capacitas.study.labels import findings as label_findings
from capacitas.study.labels import tables as label_tables
from capacitas.study.labels.analysis import LabelAnalysis
from capacitas.study.labels.description import LabelDescription
from capacitas.study.options import explanations, findings
from capacitas.study.options.analysis import Analysis
from capacitas.study.options.description import Description
from capacitas.study.options.settings import Settings


@dataclass(frozen=True)
class Run:
    """The model is saved to ``output`` as soon as it exists, before its accuracy is measured."""

    output: str
    evaluate: bool
    seed: int
    n_jobs: int | None
    progress: Progress

    def on_options(
        self, description: Description, settings: Settings, given: Capacity | None
    ) -> tuple[Analysis, list[str], list[str]]:
        """Fit a Choquet ranker."""
        done = Analysis.fit(description, settings, self._fitting, given=given, n_jobs=self.n_jobs)
        ranker = done.model
        ranker.save(self.output)
        if self.evaluate:
            done.measure(self._measuring)
        warn_again(done.warnings)
        warn_again(description.audit(settings) if description.graded else [])
        warn_again(explanations.entanglement_warnings(ranker, description.options.options))
        if assumed := description.assumed_directions:
            warn(f"{assumed} --cost sets the directions.")
        results = [importance_finding(ranker.capacity_)]
        if done.evaluation:
            results.append(findings.accuracy_finding(done.evaluation))
            results += filter(None, [findings.knowledge_finding(done.evaluation)])
        if ranker.k_ > 1 and not (done.evaluation and findings.interaction_caveat(done.evaluation)):
            results.append(interaction_finding(ranker.capacity_))
        return done, guesses(description.columns), results

    def on_labels(
        self, description: LabelDescription, learner: str
    ) -> tuple[LabelAnalysis, list[str], list[str]]:
        """Fit one label ranker, beside the baselines."""
        done = LabelAnalysis.fit(
            description, (learner,), self._fitting, seed=self.seed, n_jobs=self.n_jobs
        )
        done.picked = learner
        done.model.save(self.output)
        if self.evaluate:
            done.measure(self._measuring, seed=self.seed, n_jobs=self.n_jobs)
        warn_again(done.warnings)
        results = []
        if done.comparison:
            results.append(label_findings.comparison_finding(done.comparison))
            if description.rankings.are_sets:
                results.append(label_tables.sets_table(done.comparison).round(3).to_string())
        return done, ranking_guesses(description), results

    @property
    def _fitting(self) -> Progress:
        return part(self.progress, 0, 0.2 if self.evaluate else 1)

    @property
    def _measuring(self) -> Progress:
        return part(self.progress, 0.2, 1)
