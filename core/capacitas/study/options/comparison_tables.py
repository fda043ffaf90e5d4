"""Comparisons, by data set, as the paper's Tables 2, 3 and 4; and one's verdict."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from capacitas.choquet.settings.arguments import SCALINGS
from capacitas.study.options.comparison import BOOSTING, CHOQUET, WEIGHTED_MEAN, Comparison
from capacitas.study.options.figures.curves import k_plot
from capacitas.study.options.fits import Compared
from capacitas.study.section import Section
from capacitas.study.significance import noise_margin

Comparisons: TypeAlias = Mapping[str, Comparison]

TITLES = {
    "table2_methods": "All methods",
    "table3_wins": "Wins over the data sets",
    "table4_by_k": "By k",
}
_ABOUT = {
    "table2_methods": (
        "Held-out C-index, mean ± sd, with the rank in brackets (the paper's Table 2). The Choquet "
        "ranker picks its k, up to the largest, on each training half. RankSVM and boosting are "
        "black boxes."
    ),
    "table3_wins": (
        "How often the row's method beats the column's, with the sign test (Table 3). It takes at "
        "least six data sets to reach p < 0.05."
    ),
    "table4_by_k": "The Choquet ranker at each fixed k; a star marks the best (Table 4).",
}
# Differences of the C-index: too slight to speak of, and too large to leave in doubt.
_SLIGHT, _LARGE = 0.002, 0.03
# What pandas leaves unescaped, though LaTeX would misprint it or take it for an argument.
_LATEX = {"±": r"$\pm$", "<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "*": "{*}"}


def all_tables(comparisons: Comparisons) -> dict[str, pd.DataFrame]:
    """By file name. Wins are counted only over several data sets."""
    tables = {"table2_methods": methods_table(comparisons)}
    if len(comparisons) > 1:
        tables["table3_wins"] = wins_table(comparisons)
    return tables | {"table4_by_k": k_table(comparisons)}


def paper_sections(comparisons: Comparisons) -> list[Section]:
    """`all_tables`, each with how to read it."""
    tables = all_tables(comparisons).items()
    return [Section(name, TITLES[name], _ABOUT[name], table=table) for name, table in tables]


def verdict_section(title: str, run: Compared) -> Section:
    """One data set's verdict, and its C-index by k."""
    comparison = run.comparison
    return Section(
        "c_index_by_k",
        title,
        verdict(comparison),
        f"{len(comparison.by_k)} splits; the Choquet ranker has {SCALINGS[comparison.scaling]}.",
        table=comparison.by_k.add_prefix("k=").join(comparison.by_method).rename_axis("split"),
        draw=partial(k_plot, comparison),
        cautions=run.warnings,
    )


def methods_table(comparisons: Comparisons) -> pd.DataFrame:
    """Mean ± sd of the C-index, with each method's rank in brackets."""
    means = _means(comparisons)
    ranks = means.rank(axis=1, ascending=False)
    cells = {
        name: {m: f"{_spread(c.by_method[m])} ({ranks[m][name]:g})" for m in c.by_method.columns}
        for name, c in comparisons.items()
    }
    if len(comparisons) > 1:
        # Only methods that ran on every data set can be averaged over them.
        averages = means.dropna(axis=1).rank(axis=1, ascending=False).mean()
        cells["average rank"] = {str(method): f"{rank:.2f}" for method, rank in averages.items()}
    return _by_data_set(cells)


def wins_table(comparisons: Comparisons) -> pd.DataFrame:
    """On how many data sets the row's method beats the column's, with the two-sided sign test."""
    means = _means(comparisons)

    def cell(first: str, second: str) -> str:
        wins = int((means[first] > means[second]).sum())
        losses = int((means[first] < means[second]).sum())
        return f"{wins} (p = {binomtest(wins, wins + losses).pvalue if wins + losses else 1:.2g})"

    cells = {a: {b: "" if a == b else cell(a, b) for b in means.columns} for a in means.columns}
    return pd.DataFrame.from_dict(cells, orient="index").rename_axis("method").reset_index()


def k_table(comparisons: Comparisons) -> pd.DataFrame:
    """Mean ± sd of the C-index for each k; a star marks the best, and any that prints the same."""

    def cells(by_k: pd.DataFrame) -> dict[str, str]:
        means = by_k.mean().round(4)
        is_best = (means == means.max()) & (len(means) > 1)
        return {f"k={k}": _spread(by_k[k]) + (" *" if is_best[k] else "") for k in by_k.columns}

    return _by_data_set({name: cells(c.by_k) for name, c in comparisons.items()})


def verdict(comparison: Comparison) -> str:
    """Whether interactions pay, and how the model stands beside the black box."""
    results = comparison.by_method
    choquet, additive = results[CHOQUET], comparison.by_k[1]
    lead = _clear_difference(choquet, results[BOOSTING])
    standing = {1: "ahead of", 0: "within noise of", -1: "behind"}[lead]
    is_repeat = additive.equals(results[WEIGHTED_MEAN]) or comparison.by_k.shape[1] == 1
    k_one = "" if is_repeat else f"{additive.mean():.3f} at k = 1 and "
    return (
        f"{_on_interactions(comparison)}: the Choquet ranker's C-index is {choquet.mean():.3f}, "
        f"against {k_one}{results[WEIGHTED_MEAN].mean():.3f} for a weighted mean, and it is "
        f"{standing} gradient boosting ({results[BOOSTING].mean():.3f})."
    )


def _on_interactions(comparison: Comparison) -> str:
    results, by_k = comparison.by_method, comparison.by_k
    choquet, additive = results[CHOQUET], by_k[1]
    if by_k.shape[1] == 1:
        return "With 1 as the largest k, interactions were not tried"
    larger = [k for k in comparison.chosen_k if k > 1]
    if larger and _clear_difference(choquet, additive) > 0:
        return f"Interactions help here, most often at k = {np.bincount(larger).argmax()}"
    if all(_clear_difference(column, 0.5) <= 0 for _, column in results.items()):
        return "No method is clearly better than chance (0.5) on these splits"
    # The choice of k is cautious, so a fixed k may show a gain that it passed over.
    best = by_k[by_k.iloc[:, 1:].mean().idxmax()]
    if _clear_difference(best, additive) > 0:
        return f"Interactions help at a fixed k = {best.name}, but not clearly when k is chosen"
    if max(choquet.mean(), best.mean()) - additive.mean() > _SLIGHT:
        return "Interactions may help, but the difference is within noise"
    gains = (best - additive).to_numpy()
    if gains.mean() + noise_margin(gains, 0.5) > _LARGE:
        return "The splits differ too much to tell whether interactions help"
    return "Interactions do not help here"


def splits_table(comparisons: Comparisons) -> pd.DataFrame:
    """Every C-index, for tests of one's own: a row a split, and a column a method or fixed k."""
    tables = {name: c.by_method.join(c.by_k.add_prefix("k=")) for name, c in comparisons.items()}
    return pd.concat(tables, names=["data set", "split"]).reset_index()


def latex_text(table: pd.DataFrame) -> str:
    """A ``tabular`` that needs no package, and in which names stay text."""
    styled = table.style.hide().format(escape="latex").format_index(escape="latex", axis=1)
    text = styled.to_latex(column_format="l" + "c" * (table.shape[1] - 1), hrules=True)
    return re.sub(r"\\(top|mid|bottom)rule", r"\\hline", text).translate(str.maketrans(_LATEX))


def _clear_difference(first: pd.Series, second: pd.Series | float) -> int:
    differences = (first - second).to_numpy()
    is_clear = abs(differences.mean()) > max(noise_margin(differences, 0.5), _SLIGHT)
    return int(np.sign(differences.mean())) if is_clear else 0


def _means(comparisons: Comparisons) -> pd.DataFrame:
    """Rounded as they are printed, so that equal figures share a rank."""
    means = [c.by_method.mean().rename(name) for name, c in comparisons.items()]
    return pd.DataFrame(means).round(4)


def _spread(values: pd.Series) -> str:
    return f"{values.mean():.4f} ± {values.std():.4f}"


def _by_data_set(cells: Mapping[str, Mapping[str, str]]) -> pd.DataFrame:
    table = pd.DataFrame(list(cells.values()), index=pd.Index(list(cells), name="data set"))
    return table.fillna("").reset_index()


def by_title(runs: Sequence[Compared]) -> dict[str, Compared]:
    """Each data set under its file's name; a second of that name is "name (2)"."""
    counts, titled = Counter[str](), {}
    for run in runs:
        counts[run.title] += 1
        titled[f"{run.title} ({counts[run.title]})" if counts[run.title] > 1 else run.title] = run
    return titled
