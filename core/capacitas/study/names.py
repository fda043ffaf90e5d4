"""What rows are called in results."""

import pandas as pd

from capacitas.values.names import as_text


def with_names(table: pd.DataFrame, names: pd.Series | None) -> pd.DataFrame:
    """The table with the rows' names first, if there are any."""
    if names is None:
        return table
    return pd.concat([names.rename("name") if names.name in table else names, table], axis=1)


def option_labels(rows: pd.Index, names: pd.Series | None) -> pd.Index:
    """Each row's name, with its number in the file where the name is lacking or shared."""
    numbers = "row " + pd.Series(rows, rows).astype("str")
    if names is None:
        return pd.Index(numbers)
    texts = names.astype(object).map(as_text, na_action="ignore").astype("str")
    return pd.Index(
        texts.mask(texts.duplicated(keep=False), texts + " (" + numbers + ")").fillna(numbers)
    )


def names_in(results: pd.DataFrame) -> pd.Series | None:
    """The names that `with_names` put before a `ranking_table`."""
    return None if results.columns[0] == "score" else results.iloc[:, 0]
