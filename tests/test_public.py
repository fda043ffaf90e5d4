"""What programs may rely on, a line each in fixtures/public.txt.

A line there may only change in a way that keeps every earlier call working.
"""

import inspect
import re
from importlib import import_module

import click

from capacitas import ChoquetRanker, load_model, robust_analysis
from capacitas.cli.main import commands
from capacitas.label_ranking import Mallows, PlackettLuce
from pages.components.navigation import PAGES
from tests.helpers import FIXTURES, ROOT

MODULES = "capacitas", "capacitas.label_ranking", "capacitas.policy_iteration"
# Only the library makes these, so their constructors are not public.
RESULTS = "Bootstrap", "Capacity", "Policy", "RobustAnalysis"


def signature(function):
    found = inspect.signature(function)
    bare = [p.replace(annotation=p.empty) for p in found.parameters.values() if p.name != "self"]
    text = str(found.replace(parameters=bare, return_annotation=found.empty))
    return re.sub(r"<function (\w+) at \w+>", r"\1", text)


def library():
    for module in map(import_module, MODULES):
        for name in module.__all__:
            thing, path = getattr(module, name), f"{module.__name__}.{name}"
            if isinstance(thing, type) and issubclass(thing, BaseException):
                yield f"{path} is a {thing.__base__.__name__}"
                continue
            is_made = name not in RESULTS and not getattr(thing, "_is_protocol", False)
            yield path + (signature(thing) if is_made else "")
            if isinstance(thing, type):
                yield from members(thing)


def members(kind):
    for owner in (owner for owner in kind.__mro__ if owner.__module__.startswith("capacitas")):
        for name in {*vars(owner), *inspect.get_annotations(owner)}:
            if not re.fullmatch(r"_.*|set_.*_request|labels_", name):
                member = getattr(owner, name, None)
                is_method = inspect.isfunction(member) or inspect.ismethod(member)
                yield f"{owner.__name__}.{name}{signature(member) if is_method else ''}"


def fitted_attributes():
    found = robust_analysis(ChoquetRanker(), [[0, 1], [1, 0]], [(0, 1)])
    for thing in (found, PlackettLuce([1, 2]), Mallows([1, 2], 1.0)):
        yield from (f"{type(thing).__name__}.{name}" for name in vars(thing) if name[0] != "_")
    for file in (FIXTURES / "saved" / "1").glob("*.json"):
        model = load_model(file)
        names = sorted(name for name in vars(model) if re.fullmatch(r"[^_].*_", name))
        yield f"a fitted {type(model).__name__} has {', '.join(names)}"


def command_line():
    for name, command in commands.commands.items():
        for flag in command.params:
            about = flag.to_info_dict()
            words = [f"$ capacitas {name}", "/".join(flag.opts + flag.secondary_opts)]
            words += ["|".join(flag.type.choices)] if isinstance(flag.type, click.Choice) else []
            words += [f"(default {about['default']})"] * (about["default"] is not None)
            yield " ".join(words + ["required"] * flag.required + ["repeats"] * flag.multiple)


def public_lines():
    pages = (f"page /{address or ''}" for *_, address in PAGES.values())
    return sorted({*library(), *fitted_attributes(), *command_line(), *pages})


def test_the_public_interface_is_as_pinned():
    assert public_lines() == (FIXTURES / "public.txt").read_text("utf-8").splitlines()


def test_the_manual_names_all_that_is_public():
    manual = " ".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    lines = [line.partition("(")[0] for line in public_lines()]
    names = {name for line in lines for name in re.findall(r"--[\w-]+|(?<=\.)\w+|\w+_\b", line)}
    assert [name for name in sorted(names) if not re.search(rf"{name}\b", manual)] == []
