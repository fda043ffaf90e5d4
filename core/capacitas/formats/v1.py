"""Format version 1, frozen: the schema of its files, and their upgrade to version 2.

It uses none of the package's classes, so no change to them can change what such a file means.
"""

from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BaseModel, Field, NonNegativeInt, StrictBool, StrictFloat, StrictInt, StrictStr

_Direction: TypeAlias = Literal["benefit", "cost"]
_Role: TypeAlias = Literal["name", "criterion", "grade", "group", "ignored"]
_CaseRole: TypeAlias = Literal["feature", "name", "weight", "ignored"]
_Layout: TypeAlias = Literal["positions", "points", "orderings", "cell", "long", "sets"]
Cell: TypeAlias = StrictBool | StrictInt | StrictFloat | StrictStr | None
_SETTINGS = (
    "k|C|gamma|solver|scaling|max_interactions|missing|bins|binning|tol|max_iter|knowledge|margin"
    "|reference|random_state|directions|best_grade|n_jobs"
)
_LEARNER_SETTINGS = (
    "unranked|alpha|classifier|candidates|n_neighbors|weights|max_leaves|min_samples_leaf"
    "|n_estimators|random_state|n_jobs"
)
_Settings: TypeAlias = dict[Annotated[str, Field(pattern=f"^({_SETTINGS})$")], Any]
_LearnerSettings: TypeAlias = dict[Annotated[str, Field(pattern=f"^({_LEARNER_SETTINGS})$")], Any]


class Part(BaseModel, extra="forbid", allow_inf_nan=False, defer_build=True):
    """Unknown fields and non-finite numbers are damage."""


class _Criterion(Part):
    name: str
    direction: _Direction
    levels: list[str] | None
    knots: list[float]
    utilities: list[float]
    fill: float | None


class Term(Part):
    criteria: list[str]
    value: float


class _Grades(Part):
    name: str
    classes: list[StrictBool] | list[StrictInt] | list[StrictFloat] | list[StrictStr]
    levels: list[str] | None
    edges: list[float] | None
    best: Literal["highest", "lowest"]


class Link(Part):
    slope: float
    thresholds: list[float]


class Candidate(Part):
    scaling: str
    k: int
    value: float
    c_index: float


class _Training(Part):
    solver: str
    rows: int
    statements: int
    scaling: str
    k: int
    C: float | None
    gamma: float | None
    objective: float
    gap: float
    objectives: list[float]
    bounds: list[float]
    candidates: list[Candidate]


class _ChoquetModel(Part):
    settings: _Settings
    named: bool
    criteria: list[_Criterion]
    mobius: list[Term]
    grades: _Grades | None
    link: Link | None
    training: _Training


class Array(Part):
    """A NumPy array: its bytes in C order, compressed by zlib, in base 64."""

    dtype: Literal["<f8", "<i4", "|b1"]
    shape: list[NonNegativeInt]
    data: str


class _Feature(Part):
    name: str
    kind: Literal["number", "ordered", "unordered"]
    levels: list[str]
    low: float
    high: float
    median: float
    mean: float
    spread: float


class _Learner(Part):
    learner: str
    settings: _LearnerSettings


class _Selection(Part):
    scores: dict[str, float]
    candidates: list[_Learner] | None
    settings: _LearnerSettings


class _LabelModel(_Learner):
    training_data: str
    labels: list[str]
    rows: int
    named: bool
    features: list[_Feature]
    selection: _Selection | None
    arrays: dict[str, Array]


class _Series(Part):
    """A categorical has ``categories``. Missing cells are null, and infinite ones "inf"."""

    name: str | None
    dtype: Annotated[str, Field(pattern="^((u?int|float)(8|16|32|64)|bool|str|category|ordered)$")]
    categories: list[Cell]
    values: list[Cell]


class Frame(Part):
    """A DataFrame with text as column names."""

    index: _Series
    columns: list[_Series]


class _ReadOptions(Part):
    sheet: str | None
    header_row: int | None
    separator: str | None
    decimal: str | None
    encoding: str | None


class _Table(Part):
    source: str
    frame: Frame
    directions: dict[str, _Direction]
    notes: list[str]
    warnings: list[str]
    options: _ReadOptions


class _Choice(Part):
    role: _Role | None
    direction: _Direction | None
    levels: list[str] | None


class _Column(Part):
    name: str
    role: _Role
    direction: _Direction
    levels: list[str] | None
    reason: str
    direction_suggested: bool
    order_suggested: bool


class _Accuracy(Part):
    c_indices: list[float]
    grade_curve: Frame | None
    pair_curve: Frame


class _Bootstrap(Part):
    criteria: list[_Criterion]
    columns: list[int]
    curves: list[list[tuple[list[float], list[float]]]]
    sets: list[list[list[int]]]
    mobius: list[list[float]]


class _Comparison(Part):
    by_method: dict[str, list[float]]
    by_k: list[list[float]]
    chosen_k: list[int]
    columns: list[_Column]
    settings: _Settings
    warnings: list[str]


class _OptionAnalysis(Part):
    table: _Table
    choices: dict[str, _Choice]
    columns: list[_Column]
    graded: bool
    judgements: list[tuple[int, int, bool]]
    settings: _Settings
    groups: dict[str, str]
    model: _ChoquetModel
    warnings: list[str]
    accuracies: list[_Accuracy]
    evaluation: dict[Literal["model", "additive", "weighted_mean", "unconstrained"], int]
    bootstrap: _Bootstrap | None
    comparison: _Comparison | None


class _RankingChoices(Part):
    ranking: str | list[str] | None
    layout: _Layout | None
    zero: str | None
    unranked: str | None
    roles: dict[str, _CaseRole]
    levels: dict[str, list[str]]


class _Rankings(Part):
    title: str
    layout: _Layout
    columns: list[str]
    cases: Frame | None
    positions: Frame | None
    chains: list[list[list[list[str]]]] | None
    notes: list[str]
    warnings: list[str]


class LabelAccuracy(Part):
    taus: list[float]
    rejection: Frame
    partial_orders: Frame
    sets: Frame | None


class _LabelAnalysis(Part):
    table: _Table
    choices: _RankingChoices
    rankings: _Rankings
    roles: dict[str, tuple[_CaseRole, str]]
    learners: list[str]
    models: dict[str, _LabelModel]
    picked: str | None
    warnings: list[str]
    comparison: dict[str, LabelAccuracy]
    experiment: Frame | None


#: The body of each kind of file.
KINDS: dict[str, type[BaseModel]] = {
    "choquet_ranker": _ChoquetModel,
    "label_ranker": _LabelModel,
    "options": _OptionAnalysis,
    "labels": _LabelAnalysis,
}


def upgrade(kind: str, data: Any) -> dict[str, Any]:
    """The body of a version 1 file, as version 2 would hold it."""
    body = KINDS[kind].model_validate(data).model_dump()
    if kind == "options":
        return _option_study(body)
    if kind == "labels":
        return _label_study(body)
    return _choquet_model(body) if kind == "choquet_ranker" else body


def _choquet_model(model: dict[str, Any]) -> dict[str, Any]:
    return model | {"criteria": _scales(model["criteria"], model["settings"])}


def _scales(criteria: list[dict[str, Any]], settings: dict[str, Any]) -> list[dict[str, Any]]:
    numbers = "utility" if settings.get("scaling") == "none" else "number"
    return [
        c | {"kind": "constant" if len(c["knots"]) == 1 else "levels" if c["levels"] else numbers}
        for c in criteria
    ]


def _study(old: dict[str, Any], said: tuple[str, ...], settings: Any, **fit: Any) -> dict[str, Any]:
    """Version 1 kept only what made the last fit, so that is also what the user has now."""
    made = {"description": {"table": 0} | {key: old[key] for key in said}, "settings": settings}
    fit |= made | {"source": old["table"]["source"], "warnings": old["warnings"]}
    return made | {"tables": [old["table"]], "fit": fit}


def _option_study(old: dict[str, Any]) -> dict[str, Any]:
    model, refits, run = _choquet_model(old["model"]), old["bootstrap"], old["comparison"]
    model["name_column"] = next((c["name"] for c in old["columns"] if c["role"] == "name"), None)
    if refits is not None:
        refits["scales"] = _scales(refits.pop("criteria"), model["settings"])
    fit = {key: old[key] for key in ("accuracies", "evaluation")} | {
        "model": model,
        "refits": refits,
    }
    study = _study(old, ("choices", "columns", "graded", "judgements"), old["settings"], **fit)
    is_given = model["training"]["solver"] == "given"
    study["given"] = model["mobius"] if is_given else old["settings"].get("reference")
    if run is not None:
        study |= {"splits": len(run["chosen_k"]), "max_k": len(run["by_k"])}
        study["comparisons"] = [run | {"title": old["table"]["source"], "fingerprint": None}]
    return study | {"groups": old["groups"]}


def _label_study(old: dict[str, Any]) -> dict[str, Any]:
    fit = {key: old[key] for key in ("models", "comparison", "experiment")}
    for model in old["models"].values():
        model["name_column"] = next((n for n, r in old["roles"].items() if r[0] == "name"), None)
    study = _study(old, ("choices", "rankings", "roles"), {"learners": old["learners"]}, **fit)
    study["tables"][0]["records"] = {
        name: reason for name, (_, reason) in old["roles"].items() if reason == "record keeping"
    }
    return study | {"picked": old["picked"]}
