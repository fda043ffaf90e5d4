"""The entry point. Commands import the library only when they run, so help comes at once."""

import gc
import io
import os
import sys
from contextlib import suppress

import click

from capacitas import __version__
from capacitas._util.errors import InputError, SolverError
from capacitas.cli.check import check
from capacitas.cli.compare import compare
from capacitas.cli.export import export
from capacitas.cli.fit import fit
from capacitas.cli.inspect import inspect
from capacitas.cli.launcher import launch_app
from capacitas.cli.score import score
from capacitas.cli.shared import fault_message


@click.group(
    commands=[check, compare, export, fit, inspect, score],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="capacitas")
def commands() -> None:
    """Learn how people rank things, and see why.

    With no command, this opens the app; further flags, such as --server.port 8600, go to Streamlit.
    """


def main() -> None:
    """Run the command line."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name must not fail on a narrow encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    gc.set_threshold(20_000)  # Imports make many objects, and little garbage.
    status = run(sys.argv[1:])
    gc.freeze()  # Nor need they be searched for it at the end.
    sys.exit(status)


def run(arguments: list[str]) -> int:
    """The exit status: 2 for a fault in the input, 1 for a failed check or any other failure."""
    first = arguments[0] if arguments else "--"
    if first.startswith("--") and first not in ("--help", "--version"):
        launch_app(arguments)
        return 0
    try:
        return int(commands.main(arguments, prog_name="capacitas", standalone_mode=False) or 0)
    except InputError as error:
        return _fail(fault_message(error), 2)
    except click.ClickException as error:
        return _fail(f"{error.format_message()} See --help.", 2)
    except SolverError as error:
        return _fail(str(error), 1)
    except click.Abort:
        return _fail("Interrupted.", 130)
    except BrokenPipeError:  # The reader, such as head, has all it wants.
        _discard_output()
    except OSError as error:
        if error.filename is None:
            _discard_output()
        place = error.filename or "The output"
        return _fail(f"{place} cannot be used ({error.strerror}). Choose another place or name.", 2)
    return 0


def _discard_output() -> None:
    """Or Python would try to write what is left once more, on its way out."""
    with suppress(io.UnsupportedOperation):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str, status: int) -> int:
    click.echo(f"Error: {' '.join(message.split())}", err=True)
    return status
