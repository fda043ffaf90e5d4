"""Objects that print as a line and some tables, as text and in Jupyter."""

from html import escape
from typing import Any

import pandas as pd

_LOOK: dict[str, Any] = {
    "max_rows": 30,
    "max_cols": 12,
    "na_rep": "",
    "float_format": "{:z.3f}".format,
}


class Shown:
    """A subclass gives `_display`. Until that has anything, it prints as it would without."""

    def _display(self) -> tuple[str, list[pd.DataFrame]] | None:
        raise NotImplementedError

    def __str__(self) -> str:
        if (shown := self._display()) is None:
            return repr(self)
        tables = (table.to_string(**_LOOK) for table in shown[1])
        return "\n\n".join([shown[0], *tables])

    def _repr_html_(self) -> str | None:
        if (shown := self._display()) is None:
            return getattr(super(), "_repr_html_", lambda: None)()
        tables = (table.to_html(**_LOOK, border=0) for table in shown[1])
        # The classes keep Jupyter from taking a user's dollar signs for mathematics.
        body = f"<p style='white-space: pre-line'>{escape(shown[0])}</p>{''.join(tables)}"
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        html = self._repr_html_()
        return {"text/plain": str(self)} | ({"text/html": html} if html else {})
