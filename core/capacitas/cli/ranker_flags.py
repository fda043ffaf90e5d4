"""The flags that set a Choquet ranker, and where its folds run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from capacitas._util.errors import InputError
from capacitas.choquet.settings.arguments import SETTINGS, Arguments
from capacitas.choquet.settings.methods import AUTOMATIC, CLASSIC
from capacitas.cli.shared import Command, Flags, flag, flag_group

if TYPE_CHECKING:
    from capacitas.choquet.settings.params import Params

FLAGGED = [name for name, setting in SETTINGS.items() if setting.flag]


_METHODS = {
    "classic": flag("The paper's model: each criterion is a straight line.", is_flag=True),
    "auto": flag(
        "The automatic model, the default. It learns directions, peaks, levels and gaps.",
        is_flag=True,
    ),
}


def _flag(name: str) -> Any:
    setting, default = SETTINGS[name], getattr(Arguments, name)
    how: dict[str, Any] = {"type": setting.read, "metavar": "NUMBER"}
    if setting.choices:
        how = {"type": click.Choice(list(setting.choices))}
    how |= {} if default is None else {"default": default}
    return flag(setting.help, **how)


def takes_settings(*but: str) -> Callable[[Command], Command]:
    """Gives a command a flag for each of the ranker's settings, as the dict ``settings``."""
    flags = {name: _flag(name) for name in FLAGGED if name not in but}
    return flag_group("settings", dict, _METHODS | flags)


def params_of(settings: dict[str, Any], seed: int) -> "Params":
    """From the flags of `takes_settings`. Another scaling or solver selects the classic model."""
    from capacitas.choquet.settings.params import Params

    settings, source = dict(settings), click.get_current_context().get_parameter_source
    is_auto, is_classic = settings.pop("auto"), settings.pop("classic")
    if is_auto and is_classic:
        raise InputError("--auto and --classic are two different models. Drop one.")
    if is_classic and source("scaling") is not ParameterSource.COMMANDLINE:
        settings["scaling"] = CLASSIC.scaling
    params = Params.of(random_state=seed, **settings)
    if is_classic and params.chosen_method == AUTOMATIC:
        raise InputError("--classic learns no shapes. Drop it, or drop --scaling.")
    if is_auto and params.chosen_method != AUTOMATIC:
        raise InputError("--auto learns each criterion's scale. Drop it, or drop --scaling.")
    if is_auto and not params.solving.takes_shapes:
        raise InputError("Shapes are learned with cutting planes only. Drop --auto, or --solver.")
    return params.for_data()


class Workers(Flags):
    """The seed of folds and splits, and where they run."""

    seed: int = flag("Seeds the folds and splits.", type=click.IntRange(0), default=0)
    jobs: int | None = flag("Folds or splits to fit at once; -1 for every core.", type=int)
    scheduler: str | None = flag("Run them on this Dask cluster.", "ADDRESS")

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
