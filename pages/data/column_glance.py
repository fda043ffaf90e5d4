"""A column's name, gaps and two small pictures, as one piece of HTML."""

from base64 import b64encode
from collections.abc import Sequence
from html import escape

import pandas as pd

from capacitas._util.arrays import Floats
from capacitas._util.wording import per_cent
from capacitas.roles.columns import contents_of
from capacitas.study.figures.thumbnails import trend_picture, values_picture
from capacitas.study.profiles import profile

STYLE = """<style>
.glance { display: flex; flex-wrap: wrap; gap: .25rem 1.25rem; align-items: center; }
.glance .name { flex: 1 1 9rem; min-width: 0; overflow-wrap: anywhere; line-height: 1.3; }
.glance small { display: block; opacity: .7; font-size: .8rem; }
.glance figure { flex: none; width: 120px; margin: 0; }
.glance img { display: block; width: 120px; height: 36px; }
.glance figcaption { display: flex; justify-content: space-between; gap: .4rem; }
.glance figcaption { font-size: .7rem; opacity: .7; }
.glance figcaption span { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.glance.titles { font-size: .875rem; opacity: .6; }
.glance.ignored { opacity: .55; }
[class*="st-key-column_row_"] { border-top: 1px solid rgba(128, 128, 128, .2); padding-top: .5rem; }
@media (max-width: 640px) {
  .st-key-column_titles { display: none; }
  .glance .name { flex-basis: 100%; }
  .glance figure:empty { display: none; }
  .st-key-columns [data-testid="stHorizontalBlock"] { gap: .4rem; }
}
</style>"""


def titles(*, has_grades: bool) -> str:
    """What stands above the columns' glances."""
    figures = "<figure>Values</figure>" + ("<figure>Grade by value</figure>" if has_grades else "")
    return f'<div class="glance titles"><div class="name">Column</div>{figures}</div>'


def pictures(cells: pd.Series, levels: Sequence[str], merit: Floats | None) -> tuple[str, str]:
    """The insides of the figures of its values and of the grade, where there is any to draw."""
    if (spread := profile(cells, levels, merit)) is None:
        return "", ""
    low, high = (escape(end) for end in spread.ends)
    ends = f"<figcaption><span>{low}</span><span>{'' if high == low else high}</span></figcaption>"
    name = escape(str(cells.name))
    values = _image(values_picture(spread), f"The values of {name}, from {low} to {high}")
    trend = _image(trend_picture(spread), f"The grade along {name}: higher is better")
    return values + ends, trend + ends if len(spread.trend) > 1 else ""


def about(cells: pd.Series) -> str:
    """Its contents and gaps, in words."""
    if not cells.hasnans or not cells.count():
        return contents_of(cells)
    share = cells.isna().mean()
    return f"{contents_of(cells)} ({per_cent(share) if share >= 0.01 else 'under 1%'})"


def glance(name: str, words: str, figures: Sequence[str], *, is_ignored: bool) -> str:
    """The whole of it."""
    label = f'<div class="name"><b>{escape(name)}</b><small>{escape(words)}</small></div>'
    drawn = "".join(f"<figure>{figure}</figure>" for figure in figures)
    return f'<div class="glance{" ignored" if is_ignored else ""}">{label}{drawn}</div>'


def _image(svg: str, title: str) -> str:
    source = f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
    return f'<img src="{source}" alt="{title}" title="{title}">'
