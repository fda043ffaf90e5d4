import pytest

from capacitas.tables.grid import ReadOptions
from capacitas.tables.reader import table_from_bytes


@pytest.fixture
def read():
    def table(content, **options):
        content = content.encode() if isinstance(content, str) else content
        return table_from_bytes(content, "file", ReadOptions(**options))

    return table
