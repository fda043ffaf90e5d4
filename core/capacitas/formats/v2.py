"""Format version 2, frozen: the schema of its files, and their upgrade to version 3.

It uses none of the package's classes, so no change to them can change what such a file means.
A field that a file leaves out has the default that it had then. Bounds, and whether the parts fit
together, are checked after the upgrade.
"""

import math
from collections import defaultdict
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, Self, TypeAlias

from pydantic import BaseModel, Field, model_validator

from capacitas.formats.v1 import Array, Candidate, Cell, LabelAccuracy, Link, Part, Term

_Direction: TypeAlias = Literal["benefit", "cost", "peak", "free"]
_Role: TypeAlias = Literal[
    "name", "criterion", "category", "grade", "set", "group", "weight", "ignored"
]
_CaseRole: TypeAlias = Literal["feature", "category", "name", "person", "weight", "ignored"]
_Layout: TypeAlias = Literal[
    "positions", "points", "orderings", "cell", "long", "sets", "best-worst"
]
_Measure: TypeAlias = Literal[
    "model", "additive", "weighted_mean", "unconstrained", "rival", "logit"
]
#: A `v1.Frame`, or the store's DataFrame. It may be large, so it is passed on unread.
_Frame: TypeAlias = Any
_NO_FRAME = {
    "index": {"name": None, "dtype": "int64", "categories": [], "values": []},
    "columns": [],
}
#: Each learner's default settings, beside ``unranked``.
_LEARNERS: dict[str, dict[str, Any]] = {
    "ConsensusRanker": {},
    "BinaryRelevance": {"classifier": None, "n_jobs": None},
    "ChoquetPlackettLuce": {"alpha": "auto", "scaling": "auto"},
    "LinearPlackettLuce": {"alpha": 1.0},
    "LogLinearRanker": {"alpha": 1.0},
    "ConstraintClassification": {"alpha": 1.0},
    "PairwiseRanker": {"classifier": None, "n_jobs": None},
    "NeighborsPlackettLuce": {"n_neighbors": "auto", "weights": "distance"},
    "NeighborsMallows": {"n_neighbors": "auto", "weights": "distance"},
    "LabelRankingTree": {"max_leaves": 64, "min_samples_leaf": 5, "random_state": 0},
    "LabelRankingForest": {
        "min_samples_leaf": 1,
        "n_estimators": 100,
        "n_jobs": None,
        "random_state": 0,
    },
    "NetworkRanker": {"alpha": 1.0, "n_units": 64, "random_state": 0},
    "AutoLabelRanker": {"candidates": None, "n_jobs": None, "random_state": 0},
}


class _Settings(Part, strict=True):
    k: int | Literal["auto"] = 2
    C: float | Literal["auto"] = "auto"
    directions: Any = None
    scaling: str = "minmax"
    max_interactions: int | None = None
    missing: str = "drop"
    bins: int | None = None
    binning: str = "width"
    best_grade: Literal["highest", "lowest"] = "highest"
    tol: float = 1e-3
    max_iter: int = 2000
    solver: str = "cutting_plane"
    gamma: float | Literal["auto"] = "auto"
    knowledge: list[str] | None = None
    margin: float = 0.01
    reference: list[Term] | None = None
    random_state: int | None = 0
    n_jobs: Any = None


class _Scale(Part):
    kind: Literal["number", "utility", "levels", "categories", "constant"]
    name: str
    direction: _Direction
    levels: list[str] | None = None
    knots: list[float]
    utilities: list[float]
    fill: float | None = None
    unseen: float | None = None
    errors: list[float] | None = None
    is_whole: bool = False


class _Grades(Part):
    name: str
    classes: list[Cell]
    levels: list[str] | None
    edges: list[float] | None
    best: Literal["highest", "lowest"]


class _Training(Part):
    solver: str
    rows: int
    statements: int = 0
    scaling: str
    k: int
    C: float | None = None
    gamma: float | None = None
    objective: float = 0.0
    gap: float = 0.0
    objectives: list[float] = Field([])
    bounds: list[float] = Field([])
    candidates: list[Candidate] = Field([])


class _Spread(Part):
    utilities: list[float]
    shares: list[float]


class _Policy(Part):
    least_good: int
    wrong_accept: float = 1.0
    wrong_reject: float = 1.0
    review: float | None = None
    share: float | None = None


class _Decision(Part):
    policy: _Policy
    review_from: float
    accept_from: float


class _ChoiceLink(Part):
    name: str
    columns: list[str]
    sets: int
    slope: float


class _Correction(Part):
    column: str
    old: list[float | str]
    new: float | str | None = None


class _ChoquetModel(Part):
    settings: _Settings
    named: bool = True
    name_column: str | None = None
    criteria: list[_Scale]
    mobius: list[Term]
    grades: _Grades | None
    link: Link | None
    training: _Training
    tie: float = 1e-6
    spreads: list[_Spread] | None = None
    decision: _Decision | None = None
    choice: _ChoiceLink | None = None
    corrections: list[_Correction] = Field([])


class _Feature(Part):
    name: str
    kind: Literal["number", "ordered", "unordered"]
    levels: list[str] = Field([])
    low: float = 0.0
    high: float = 0.0
    median: float = 0.0
    mean: float = 0.0
    spread: float = 1.0


class _Learner(Part):
    learner: str
    settings: dict[str, Any]

    @model_validator(mode="after")
    def _with_defaults(self) -> Self:
        if self.learner not in _LEARNERS:
            raise ValueError(f"there is no learner {self.learner!r}")
        defaults = _LEARNERS[self.learner] | {"unranked": "unseen"}
        if unknown := self.settings.keys() - defaults.keys():
            raise ValueError(f"{self.learner} has no setting {min(unknown)!r}")
        self.settings = defaults | self.settings
        return self


class _SelectionSettings(Part):
    n_jobs: Any = None
    random_state: Any = 0
    unranked: str = "unseen"


class _Selection(Part):
    scores: dict[str, float]
    weights: dict[str, float] | None = None
    others: list[tuple[float, "_LabelModel"]] = Field([])
    candidates: list[_Learner] | None
    settings: _SelectionSettings


class _LabelModel(_Learner):
    training_data: str
    labels: list[str]
    rows: int
    named: bool
    name_column: str | None = None
    features: list[_Feature]
    selection: _Selection | None
    arrays: dict[str, Array]


class _ReadOptions(Part):
    sheet: str | None = None
    header_row: int | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None


class _Table(Part):
    source: str
    frame: _Frame
    directions: dict[str, _Direction]
    notes: list[str]
    warnings: list[str]
    options: _ReadOptions
    records: dict[str, str] = Field({})
    texts: _Frame = _NO_FRAME
    corrections: list[_Correction] = Field([])
    originals: _Frame = _NO_FRAME


class _Choice(Part):
    role: _Role | None = None
    direction: Literal[_Direction, "learned"] | None = None
    levels: list[str] | None = None


class _Column(Part):
    name: str
    role: _Role
    direction: _Direction = "benefit"
    levels: list[str] | None = None
    reason: str = ""
    direction_suggested: bool = False
    order_suggested: bool = False
    shape: Literal["learned", "peak", "free"] | None = None
    unplaced: list[str] = Field([])


class _Judgement(NamedTuple):
    first: int
    second: int
    tied: bool = False


class _OptionDescription(Part):
    table: int
    choices: dict[str, _Choice]
    columns: list[_Column] | None
    graded: bool
    judgements: list[_Judgement]
    automatic: bool = False


class _Accuracy(Part):
    c_indices: list[float]
    grade_curve: _Frame
    pair_curve: _Frame
    choices: _Frame = None


class _Fold(Part):
    grades: list[int]
    scores: list[float]
    weights: list[float] | None
    link: Link


class _Refits(Part):
    scales: list[_Scale]
    columns: list[int]
    curves: list[list[tuple[list[float], list[float]]]]
    sets: list[list[list[int]]]
    mobius: list[list[float]]
    own_scales: list[list[_Scale]] = Field([])
    units: int | None = None
    worth: float | None = None


class _OptionFit(Part):
    source: str
    description: _OptionDescription | None
    settings: _Settings | None
    warnings: list[str]
    model: _ChoquetModel
    accuracies: list[_Accuracy]
    evaluation: dict[_Measure, int]
    refits: _Refits | None
    folds: list[_Fold] = Field([])


class _Comparison(Part):
    title: str
    fingerprint: str | None
    by_method: dict[str, list[float]]
    by_k: list[list[float]]
    chosen_k: list[int]
    columns: list[_Column]
    settings: _Settings
    warnings: list[str]


class _OptionStudy(Part):
    tables: list[_Table]
    description: _OptionDescription
    settings: _Settings
    fit: _OptionFit | None
    groups: dict[str, str]
    given: list[Term] | None
    earlier: list[tuple[str, list[Term]]] = Field([])
    comparisons: list[_Comparison] = Field([])
    splits: int = 10
    max_k: int | None = None
    offers_automatic: bool = False


class _RankingChoices(Part):
    ranking: str | list[str] | None = None
    layout: _Layout | None = None
    zero: str | None = None
    unranked: str | None = None
    roles: dict[str, _CaseRole] = Field({})
    levels: dict[str, list[str]] = Field({})
    labels: dict[str, str] = Field({})
    write_ins: Literal["pool", "keep"] = "pool"
    weighting: Literal["counts", "survey"] | None = None


class _Rankings(Part):
    title: str
    layout: _Layout
    columns: list[str]
    cases: _Frame
    positions: _Frame
    chains: list[list[list[list[str]]]] | None
    notes: list[str]
    warnings: list[str]


class _LabelDescription(Part):
    table: int
    choices: _RankingChoices
    rankings: _Rankings | None = None
    roles: dict[str, tuple[_CaseRole, str]] = Field({})


class _LabelSettings(Part):
    learners: list[str] = Field(["choquet", "linear", "neighbors", "tree", "forest"])
    seed: int = 0


class _LabelFit(Part):
    source: str
    description: _LabelDescription | None
    settings: _LabelSettings | None
    warnings: list[str]
    models: dict[str, _LabelModel]
    comparison: dict[str, LabelAccuracy] | None
    experiment: _Frame


class _LabelStudy(Part):
    tables: list[_Table]
    description: _LabelDescription
    settings: _LabelSettings
    fit: _LabelFit | None
    picked: str | None


#: The body of each kind of file.
KINDS: dict[str, type[BaseModel]] = {
    "choquet_ranker": _ChoquetModel,
    "label_ranker": _LabelModel,
    "options": _OptionStudy,
    "labels": _LabelStudy,
}


def upgrade(kind: str, data: Any) -> dict[str, Any]:
    """The body of a version 2 file, as version 3 would hold it."""
    body: dict[str, Any] = _upgraded(KINDS[kind].model_validate(data))
    return body


def _upgraded(value: Any) -> Any:
    """Plain data, with `_CHANGES` made to each part after those to the parts inside it."""
    if isinstance(value, Part):
        fields = type(value).model_fields
        part = {n: item if fields[n].annotation is Any else _upgraded(item) for n, item in value}
        change = _CHANGES.get(type(value))
        changes = change(part) if change else {}  # It may also take a field out.
        return part | changes
    if isinstance(value, dict):
        return {key: _upgraded(item) for key, item in value.items()}
    return list(map(_upgraded, value)) if isinstance(value, list | tuple) else value


def _choquet_model(model: dict[str, Any]) -> dict[str, Any]:
    """Version 2 knew no special codes, and without shapes the usual direction was benefit."""
    settings, said = model["settings"] | {"codes": {}}, model["settings"]["directions"]
    if settings["scaling"] != "shapes" and said is None:
        settings["directions"] = "benefit"
    elif settings["scaling"] != "shapes" and isinstance(said, dict):
        names = [scale["name"] for scale in model["criteria"]]
        if said.keys() <= set(names):
            settings["directions"] = said | {name: "benefit" for name in names if name not in said}
    fields = [
        _field(scale["name"], scale["levels"], scale["knots"][0], scale["knots"][-1])
        for scale in model["criteria"]
        if scale["kind"] != "constant"
    ]
    cases = model["choice"]["sets"] if model["choice"] else model["training"]["rows"]
    added: dict[str, Any] = {
        "certainty": None,
        "given_columns": [],
        "schema": _schema(fields, model["training"]["rows"], cases),
        "tastes": None,
        "choice": model["choice"] and model["choice"] | {"none": None, "none_label": None},
    }
    return {"settings": settings} | added


def _label_model(model: dict[str, Any]) -> dict[str, Any]:
    fields = [
        _field(
            feature["name"],
            None if feature["kind"] == "number" else feature["levels"],
            feature["low"],
            feature["high"],
        )
        for feature in model["features"]
    ]
    return {"table_schema": _schema(fields, model["rows"], model["rows"])}


def _field(name: str, levels: list[str] | None, low: float, high: float) -> dict[str, Any]:
    unknown = dict.fromkeys(["shares", "units", "decimal", "blanks", "median", "size", "gaps"])
    known = {"name": name, "levels": levels, "low": low, "high": high, "codes": [], "least": 0}
    return known | unknown


def _schema(fields: list[dict[str, Any]], rows: int, cases: int) -> dict[str, Any]:
    """What the scales or features tell of the table."""
    unknown = dict.fromkeys(["target", "time", "weight", "largest_set", "scores", "fingerprint"])
    unknown |= {"person": None, "entry": None}
    return {
        "fields": fields,
        "ticks": {"boxes": [], "lists": {}},
        "answers": {},
        "others": [],
        "rows": rows,
        "cases": cases,
        "design_effect": 1,
        "unit_rows": 1,
    } | unknown


def _option_fit(fit: dict[str, Any]) -> dict[str, Any]:
    """Version 2 derived these on opening. Only a fit that has its held-out rows tells them."""
    measured = dict(fit["evaluation"])
    if "weighted_mean" in measured:
        measured["baseline"] = measured.pop("logit", measured.pop("weighted_mean"))
    if not (folds := fit["folds"]):
        return {"evaluation": measured, "size": None, "chance_margin": None}
    return {
        "evaluation": measured,
        "size": sum(len(fold["grades"]) for fold in folds),
        "chance_margin": 2.2 * math.hypot(*map(_chance_deviation, folds)) / len(folds),
    }


def _option_study(study: dict[str, Any]) -> dict[str, Any]:
    """Its groups of criteria are now a setting."""
    themes: dict[str, list[str]] = {}
    for criterion, group in study.pop("groups").items():
        themes.setdefault(group, []).append(criterion)
    asked: dict[str, Any] = {"top": None, "letters": False, "money": None, "scenarios": {}}
    return {"settings": study["settings"] | {"themes": themes or None}, "asked": asked}


def _chance_deviation(fold: dict[str, Any]) -> float:
    """The standard deviation of the C-index of scores in a random order (Kendall, 1970)."""
    weights, totals = fold["weights"] or [1.0] * len(fold["grades"]), defaultdict[int, float](float)
    for grade, weight in zip(fold["grades"], weights, strict=True):
        totals[grade] += weight
    kish = sum(weights) / sum(weight**2 for weight in weights)
    sizes = [kish * total for total in totals.values()]
    rows = sum(sizes)
    variance = (rows**2 * (2 * rows + 3) - sum(n**2 * (2 * n + 3) for n in sizes)) / 18
    return math.sqrt(variance) / (rows**2 - sum(n**2 for n in sizes))


#: The fields that version 3 adds to a kind of part, or holds otherwise, wherever that part occurs.
_CHANGES: dict[type[Part], Callable[[dict[str, Any]], dict[str, Any]]] = {
    _ReadOptions: lambda _: {"stack": None, "option_order": None},
    _Settings: lambda _: dict.fromkeys(["codes", "themes", "agreed", "agreed_margin", "curves"]),
    _Scale: lambda _: {"codes": []},
    _ChoquetModel: _choquet_model,
    _LabelModel: _label_model,
    _Feature: lambda _: {"codes": []},
    _Choice: lambda _: {"codes": None, "weight": None},
    _Column: lambda _: {"codes": [], "marks_unit": False},
    _OptionDescription: lambda _: {"independent": False},
    _Accuracy: lambda _: {"pieces": None},
    _OptionFit: lambda fit: _option_fit(fit) | {"question": None, "sides": {}},
    _OptionStudy: _option_study,
    _LabelDescription: lambda _: {"marks": [], "codes": {}},
    LabelAccuracy: lambda _: {"pieces": None, "loss_pieces": None},
}
