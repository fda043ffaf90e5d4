"""How large a k can be fitted, or searched for."""

from capacitas._util.bounds import Auto
from capacitas._util.errors import InputError, warn
from capacitas.capacity.subsets import count_coefficients

MOST_COEFFICIENTS = 6_000
#: Rows × coefficients: each cut passes over them, and the cvxpy solvers hold them all.
MOST_CELLS = 500_000_000
# The search for k stops before a model has more coefficients than this.
_MOST_SEARCHED = 1_000


def check_size(rows: int, n: int, k: int) -> None:
    """Refuse a k with more coefficients than can be fitted, and name the largest that can."""

    def fits(k: int) -> bool:
        return count_coefficients(n, k) <= min(MOST_COEFFICIENTS, MOST_CELLS // max(rows, 1))

    if not fits(k):
        largest = next((smaller for smaller in range(k, 0, -1) if fits(smaller)), None)
        raise InputError(
            f"k = {k} on {n} criteria means {count_coefficients(n, k):,} coefficients, too many: "
            f"the limit is {MOST_COEFFICIENTS:,}, and {MOST_CELLS:,} for rows × coefficients. Use "
            + (f"k = {largest} or less, or fewer criteria." if largest else "fewer criteria.")
        )


def ks_to_try(rows: int, n: int, k: int | Auto) -> list[int]:
    """The k that is set, or all that a search may reach."""
    if k != "auto" and k > max(n, 2):
        warn(f"k = {k} is more than the number of criteria that vary, so k is {n}.", "k_lowered")
    check_size(rows, n, first := min(1 if k == "auto" else k, n))
    most = min(_MOST_SEARCHED, MOST_CELLS // rows)
    return [first] + [
        i for i in range(2, n + 1) if k == "auto" and count_coefficients(n, i) <= most
    ]
