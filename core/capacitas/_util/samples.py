"""Where the files are that come with the package."""

from pathlib import Path

from capacitas._util.errors import InputError
from capacitas._util.wording import listed, quoted


def app_folder() -> Path:
    """That of app.py: inside the package in a wheel, and above it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "_app" if (package / "_app").is_dir() else package.parents[1]


def sample_path(name: str) -> Path:
    """A file of the app's samples. Their README.md, in the same folder, credits them.

    Parameters
    ----------
    name : str
        Such as "car_evaluation.csv".

    Returns
    -------
    Path
    """
    files = {file.name: file for file in sorted((app_folder() / "sample_data").glob("*.csv"))}
    if name not in files:
        raise InputError(f"There is no sample {quoted(name)}. Use one of {listed(files, most=20)}.")
    return files[name]
