"""What programs may rely on, a line each in fixtures/public.txt.

A released line stays.
"""

import doctest
import inspect
import re
from importlib import import_module

import click
import pytest

from capacitas import ChoquetRanker, load_model, robust_analysis
from capacitas.choquet.settings.arguments import Arguments
from capacitas.cli.main import commands
from capacitas.label_ranking import Mallows, PlackettLuce
from pages.components.navigation import PAGES
from tests.helpers import FIXTURES, ROOT

MODULES = "capacitas", "capacitas.label_ranking", "capacitas.plots", "capacitas.policy_iteration"
# Only the library makes these, so their constructors are not public.
RESULTS = (
    "Bootstrap",
    "Capacity",
    "Check",
    "Evaluation",
    "Policy",
    "Report",
    "RobustAnalysis",
    "Standings",
)


def signature(function):
    found = inspect.signature(function)
    bare = [p.replace(annotation=p.empty) for p in found.parameters.values() if p.name != "self"]
    text = str(found.replace(parameters=bare, return_annotation=found.empty))
    return re.sub(r"<function (\w+) at \w+>", r"\1", text)


def library():
    for module in map(import_module, MODULES):
        for name in module.__all__:
            thing, path = getattr(module, name), f"{module.__name__}.{name}"
            if inspect.ismodule(thing):
                continue
            if isinstance(thing, type) and issubclass(thing, BaseException):
                yield f"{path} is a {thing.__base__.__name__}"
                continue
            is_made = name not in RESULTS and not getattr(thing, "_is_protocol", False)
            yield path + (signature(thing) if is_made else "")
            if isinstance(thing, type):
                yield from members(thing)


def owners(kind):
    """The arguments are in the constructor's line."""
    return [o for o in kind.__mro__ if o.__module__.startswith("capacitas") and o is not Arguments]


def members(kind):
    for owner in owners(kind):
        for name in {*vars(owner), *inspect.get_annotations(owner)}:
            member = getattr(owner, name, None)
            is_argument = name in getattr(owner, "__dataclass_fields__", ()) and hasattr(
                owner, "fit"
            )
            if not (re.fullmatch(r"_.*|set_.*_request|labels_", name) or is_argument):
                is_method = inspect.isfunction(member) or inspect.ismethod(member)
                yield f"{owner.__name__}.{name}{signature(member) if is_method else ''}"


def fitted_attributes():
    found = robust_analysis(ChoquetRanker.classic(), [[0, 1], [1, 0]], [(0, 1)])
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


def test_the_manual_names_all_that_is_public_as_code():
    manual = " ".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    code = set(
        re.findall(r"--[\w-]+|\w+", " ".join(re.findall(r"```.*?```|`.*?`", manual, re.DOTALL)))
    )
    lines = [line.partition("(")[0] for line in public_lines()]
    names = {name for line in lines for name in re.findall(r"--[\w-]+|(?<=\.)\w+|\w+_\b", line)}
    assert sorted(names - code) == []


def documented():
    for module in map(import_module, MODULES):
        for name in module.__all__:
            if not inspect.ismodule(thing := getattr(module, name)):
                yield name, thing
            for owner in owners(thing) if isinstance(thing, type) else ():
                for own in (own for own in vars(owner) if not re.match("_|set_.*_request", own)):
                    if callable(member := getattr(owner, own)):
                        yield f"{owner.__name__}.{own}", member


@pytest.mark.parametrize(("name", "thing"), dict(documented()).items(), ids=dict(documented()))
def test_a_docstring_lists_the_parameters_and_what_is_returned(name, thing):
    sections = re.split(r"\n(\w+)\n-+\n", inspect.getdoc(thing))
    parts = dict(zip(sections[1::2], sections[2::2], strict=True))
    listed = " ".join(re.findall(r"^(\w[\w, ]*) :", parts.get("Parameters", ""), re.MULTILINE))
    if isinstance(thing, type) and (
        name in RESULTS or name == "Simulator" or issubclass(thing, Exception)
    ):
        assert sections[0] and not listed
        return
    found = inspect.signature(thing)
    assert re.findall(r"\w+", listed) == [p for p in found.parameters if p != "self"]
    assert ("Returns" in parts) == (
        not isinstance(thing, type) and found.return_annotation is not None
    )


EXAMPLES = {name: thing for name, thing in documented() if ">>>" in (thing.__doc__ or "")}


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_docstrings_example_gives_what_it_shows(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(EXAMPLES[name].__doc__, {}, name, None, 0)
    assert doctest.DocTestRunner().run(example).failed == 0


def test_the_main_names_have_an_example():
    main = "ChoquetRanker Capacity bootstrap robust_analysis read_table load_model LabelRanker"
    assert {*main.split(), "PlackettLuce"} <= EXAMPLES.keys()
