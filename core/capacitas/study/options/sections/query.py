"""The model as a query for a database."""

from collections.abc import Sequence

from capacitas.choquet.fitted.sql import RUN_DIALECTS, sql_query
from capacitas.study.options.sections.worked import Worked
from capacitas.study.section import Section

#: Unless the user names another.
USUAL_TABLE = "options"


def sql(
    results: Worked,
    *,
    table: str = USUAL_TABLE,
    dialect: str = RUN_DIALECTS[0],
    keep: Sequence[str] | None = None,
) -> Section:
    """With what the table must be like."""
    untried = f"The query is untested in {dialect}. Compare its scores with the ranking's."
    return Section(
        "sql",
        "The model in SQL",
        "One SELECT gives each row's score, and any grade, chances and decision.",
        note="Numbers must be plain numbers in the fitted units, and a gap NULL. A row that the "
        "model cannot score gets NULL.",
        cautions=[] if dialect in RUN_DIALECTS else [untried],
        code=sql_query(results.model, table, dialect, keep),
    )
