"""Graphs in Graphviz's DOT language, in which a user's text stays text."""

import textwrap
from collections.abc import Iterable, Mapping


def digraph(
    nodes: Mapping[int, str], edges: Iterable[tuple[int, int, str]], *, sideways: bool = False
) -> str:
    """Boxes with these texts, joined by (from, to, label) arrows. It suits light and dark pages."""
    lines = [
        "digraph {",
        'bgcolor="transparent"; ranksep=0.35; nodesep=0.2' + "; rankdir=LR" * bool(sideways),
        'node [shape=box, style="rounded,filled", fillcolor="#dcebf7", color="#2b83c4", '
        'fontcolor="#1a1a1a", fontname="Helvetica", fontsize=11, margin="0.16,0.07", height=0.35]',
        'edge [color="#8a8f98", fontcolor="#8a8f98", fontname="Helvetica", fontsize=11]',
        *(f"{node} [label={_quoted(_wrapped(text))}]" for node, text in nodes.items()),
        *(f"{start} -> {end} [label={_quoted(text and ' ' + text)}]" for start, end, text in edges),
        "}",
    ]
    return "\n".join(lines)


def _wrapped(text: str) -> str:
    return "\n".join(textwrap.fill(line, 26) for line in text.splitlines())


def _quoted(text: str) -> str:
    for mark, escaped in (("\\", "\\\\"), ('"', '\\"'), ("&", "&amp;"), ("\n", "\\n")):
        text = text.replace(mark, escaped)
    return f'"{text}"'
