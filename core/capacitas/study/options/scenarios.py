"""The simulator's products: from a table, as a table, and what of them was never tested."""

from dataclasses import replace

import numpy as np
import pandas as pd

from capacitas._util.errors import InputError, blame, collect_warnings
from capacitas._util.wording import listed
from capacitas.choquet.analysis.simulation import MOST_PRODUCTS
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.scales.kinds import Scale
from capacitas.roles.names import is_called
from capacitas.study.options.asked import Product, Scenario
from capacitas.study.options.problem import Problem
from capacitas.study.scoring import rows_to_score
from capacitas.tables.reader import Table
from capacitas.values.names import as_text, find
from capacitas.values.schema import READ_BY

#: The name of the scenario that stands in until the user has one, and of the row for taking none.
EXAMPLE, NONE_OF_THESE = "Example", "(none of these)"


def scenario_of(
    model: ChoquetModel, rows: pd.DataFrame, names: pd.Series | None = None
) -> Scenario:
    """A product for each row that has values. Taking none is left to `Scenario.with_none`."""
    if len(rows) > MOST_PRODUCTS:
        raise InputError(
            f"There are {len(rows):,} products, and a scenario takes {MOST_PRODUCTS}. Give fewer."
        )
    with collect_warnings():  # The scenario marks what was not tested.
        values, products = model.columns_of(rows), list[Product]()
    for i in np.flatnonzero(values.notna().any(axis=1)):
        cells = zip(model.scales, values.astype(object).iloc[i], strict=True)
        name = (
            f"Product {len(products) + 1}"
            if names is None or pd.isna(names.iloc[i])
            else as_text(names.iloc[i])
        )
        products.append(
            Product(
                name=name,
                values={
                    s.name: None if pd.isna(c) else as_text(c) if s.levels else float(c)
                    for s, c in cells
                },
            )
        )
    if not products:
        raise InputError("No row has a product's values. Fill some in.")
    return Scenario(products=tuple(products))


def scenario_in(model: ChoquetModel, table: Table) -> Scenario:
    """The same for a file, all of whose rows compete."""
    with blame(table.source), collect_warnings():
        # A product has no place in a set, which then counts as average.
        names = [n for n in model.inputs if is_called(n, "option_number")]
        places = {n: np.nan for n in names if find(n, list(table.frame.columns)) is None}
        frame = table.frame.assign(**places, **dict.fromkeys(model.outcome.keys, 1))
        table = replace(table, frame=frame)
        return scenario_of(model, *rows_to_score(model, table))


def example(model: ChoquetModel, problem: Problem | None) -> Scenario:
    """The first set of the fitted table; without one, two products to start from."""
    if problem is not None and problem.sets is not None:
        rows = problem.rows.head(MOST_PRODUCTS)
        return scenario_of(model, rows[model.outcome.sets_in(rows).numbers == 0])
    ends = (
        {s.name: s.span[end] if s.varies else s.example() for s in model.scales} for end in (0, 1)
    )
    return scenario_of(model, pd.DataFrame(ends))


def products_of(model: ChoquetModel, scenario: Scenario) -> pd.DataFrame:
    """A row each, by name, and one for taking none. A criterion that is new to it is middling."""
    rows = [
        {s.name: one.values.get(s.name, s.example()) for s in model.scales}
        for one in scenario.products
    ]
    names = pd.Series([one.name for one in scenario.products])
    names = names.mask(
        names.duplicated(keep=False), names + " (" + (names.index + 1).astype("str") + ")"
    )
    index = pd.Index(
        [
            *names,
            *([NONE_OF_THESE] if scenario.with_none and model.outcome.none is not None else []),
        ],
        name="product",
    )
    table = pd.DataFrame(rows, pd.Index(names)).reindex(index)
    for scale in (scale for scale in model.scales if scale.levels is None):
        table[scale.name] = pd.to_numeric(table[scale.name], errors="coerce").astype(float)
    table.attrs = (
        {READ_BY: model.table_schema.mark} if model.table_schema else {}
    )  # As they are typed.
    return table


def untested(model: ChoquetModel, products: pd.DataFrame) -> pd.Series:
    """For each product, the criteria in which it has a value that no one was shown."""
    outside = pd.DataFrame(
        {s.name: _is_untested(s, products[s.name]) for s in model.scales if s.varies}
    )
    outside[model.is_none(products)] = False
    return pd.Series(
        [listed(row.index[row], quote=False) for _, row in outside.iterrows()], products.index
    )


def _is_untested(scale: Scale, cells: pd.Series) -> np.ndarray:
    with collect_warnings():
        places = scale.positions(cells)
    is_inside = (places >= scale.knots[0]) & (places <= scale.knots[-1]) | scale.are_codes(places)
    return np.asarray(~(is_inside | (cells.isna().to_numpy() & scale.knows_gaps)))
