"""The flags that set a Choquet ranker, and where its folds run."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import click

from capacitas._util.errors import InputError
from capacitas.cli.shared import NumberOrAuto, gathered, one_of

SETTINGS = {
    "bins": click.option("--bins", type=int, help="Cut a numeric grade into this many classes."),
    "binning": click.option(
        "--binning", **one_of("width", "count"), help="Equally wide or full classes."
    ),
    "missing": click.option(
        "--missing", **one_of("drop", "median", "worst"), help="For missing criteria."
    ),
    "scaling": click.option(
        "--scaling",
        **one_of("minmax", "quantile", "learned", "none", "auto"),
        help="How criteria are put into [0, 1].",
    ),
    "max_interactions": click.option(
        "--max-interactions", type=int, help="Keep only this many interacting sets."
    ),
    "solver": click.option(
        "--solver",
        **one_of(
            "cutting_plane", "lp", "least_squares", "max_split", "min_variance", "min_distance"
        ),
    ),
    "margin": click.option(
        "--margin", type=float, default=0.01, help="The lead that 'better' means to the last three."
    ),
    "C": click.option(
        "--C", "C", type=NumberOrAuto(float), default="auto", help="The loss's weight."
    ),
    "gamma": click.option(
        "--gamma", type=NumberOrAuto(float), default="auto", help="The same, for lp."
    ),
    "tol": click.option(
        "--tol", type=float, default=1e-3, help="The certified relative gap to stop at."
    ),
    "max_iter": click.option(
        "--max-iter", type=int, default=2000, help="The most cutting planes for one C."
    ),
}
takes_settings = gathered("settings", dict[str, Any], *SETTINGS.values())


@dataclass(frozen=True)
class Workers:
    """The seed of folds and splits, and where they run."""

    seed: int
    jobs: int | None
    scheduler: str | None

    @contextmanager
    def running(self) -> Iterator[int | None]:
        """Send joblib's work to the Dask cluster, if there is one. Gives the ``n_jobs`` to use."""
        if self.jobs == 0:
            raise InputError("--jobs must be a number of workers, or -1 for every core.")
        if self.scheduler is None:
            yield self.jobs
            return
        from joblib import parallel_config

        try:
            from distributed import Client

            client = Client(self.scheduler, timeout=10)
        except ImportError:
            raise InputError(
                "--scheduler needs Dask. Install Capacitas with its extra: [dask]."
            ) from None
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask scheduler answers at {self.scheduler} ({error}). Check the address."
            ) from None
        with client, parallel_config(backend="dask"):
            yield self.jobs or -1


takes_workers = gathered(
    "workers",
    Workers,
    click.option("--seed", type=click.IntRange(0), default=0, help="Seeds the folds and splits."),
    click.option("--jobs", type=int, help="Folds or splits to fit at once; -1 for every core."),
    click.option("--scheduler", metavar="ADDRESS", help="Run them on this Dask cluster."),
)
