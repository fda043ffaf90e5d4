import numpy as np
import pytest

from capacitas.choquet.data.pairs import higher_in_prefix


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("rows", "count"), [(50, 1), (50, 40), (900, 5), (900, 70), (900, 900)])
def test_the_counts_are_those_of_a_loop(rows, count, weighted):
    rng = np.random.default_rng(0)
    grades, ends = rng.integers(count, size=rows), rng.integers(rows + 1, size=rows)
    weights = rng.random(rows) if weighted else np.ones(rows)
    expected = [weights[:end] @ (grades[:end] > own) for own, end in zip(grades, ends, strict=True)]
    found = higher_in_prefix(grades, ends, weights if weighted else None)
    np.testing.assert_allclose(found, expected, atol=1e-9)
