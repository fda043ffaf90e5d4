"""``--json``: one object for programs, in place of the prose."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from capacitas._util.errors import Finding, InputError

if TYPE_CHECKING:
    from capacitas.study.contract import Description

takes_json = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON object in place of the prose."
)


def print_json(
    description: Description, findings: Iterable[str], figures: Mapping[str, Any]
) -> None:
    """``figures`` are as `Study.figures` gives them, as far as they are known."""
    roles = dict.fromkeys(description.table.frame.columns, "ranking")
    with suppress(InputError):  # A finding says so.
        roles |= {view.name: view.role for view in description.column_views()}
    print_object(roles, findings, figures)


def print_object(
    roles: Mapping[str, str], findings: Iterable[str], figures: Mapping[str, Any]
) -> None:
    """The keys that every command gives, and any more ``figures``."""
    said = [Finding.of(one).as_data() for one in dict.fromkeys(findings)]
    whole = {"rows": None, "sets": None, "roles": roles, "findings": said, "held_out": {}}
    click.echo(json.dumps(whole | dict(figures), indent=2))
