"""Reading in another process. A damaged file can crash a library, and the app with it."""

import io
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from typing import TypeVar

from python_calamine import CalamineWorkbook

Result = TypeVar("Result")
_CALL = "import pickle, sys; pickle.dump(pickle.load(sys.stdin.buffer)(), sys.stdout.buffer)"


def isolated(work: Callable[[], Result], seconds: float | None = None) -> Result:
    """Raises `subprocess.SubprocessError` if the work fails in any way, or takes longer."""
    done = subprocess.run(
        [sys.executable, "-P", "-c", _CALL],
        input=pickle.dumps(work),
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
        check=True,
        timeout=seconds,
    )
    result: Result = pickle.loads(done.stdout)
    return result


def open_workbook(content: bytes) -> None:
    """For an .xls workbook, calamine reads every sheet on opening it."""
    CalamineWorkbook.from_filelike(io.BytesIO(content))
