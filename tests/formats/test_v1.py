"""Version 1's schema describes its files whole, and owes nothing to today's classes."""

import ast
import gzip
import json
from pathlib import Path

import pytest

from capacitas.formats import v1
from tests.helpers import FIXTURES

FILES = [
    f for f in sorted((FIXTURES / "saved" / "1").iterdir()) if f.suffix not in (".csv", ".jsonl")
]


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.name)
def test_the_schema_holds_all_of_a_file(file):
    content = file.read_bytes()
    saved = json.loads(content if file.suffix == ".json" else gzip.decompress(content))
    body = saved[saved["format"].removeprefix("capacitas-")]
    assert v1.KINDS[saved["kind"]].model_validate(body).model_dump(mode="json") == body


def test_the_schema_imports_nothing_of_the_package():
    nodes = ast.walk(ast.parse(Path(v1.__file__).read_text("utf-8")))
    imports = [ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
    assert [line.split()[1] for line in imports] == ["typing", "pydantic"]
