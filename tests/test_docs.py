import re
import shlex
import shutil

import pytest

from capacitas.cli.main import run
from tests.helpers import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if re.search(r"```python|^capacitas \w", p.read_text("utf-8"), re.MULTILINE)],
    ids=lambda p: p.name,
)
@pytest.mark.xdist_group("workers")
def test_the_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text("utf-8"), {}
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, names)
    commands = re.findall(r"^capacitas (\w.*)", text, re.MULTILINE)
    assert [run(shlex.split(command)) for command in commands] == [0] * len(commands)
    assert commands or len(names) > 1


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_walk_throughs_name_labels_that_the_app_has():
    files = [*ROOT.glob("pages/**/*.py"), *ROOT.glob("core/capacitas/formats/exports.py")]
    source = "".join(f.read_text("utf-8") for f in [*files, ROOT / "sample_data/samples.toml"])
    for page in (ROOT / "docs" / "start").glob("*.md"):
        for label in re.findall(r"\*\*(.+?)\*\*", page.read_text("utf-8")):
            assert f'"{label.removesuffix(" (CSV)")}' in source, f"{page.name}: {label}"
