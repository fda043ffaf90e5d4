"""Starting the app, from an installed package or from a checkout."""

from pathlib import Path


def app_script() -> Path:
    """``app.py``: inside the package if a wheel installed it, else at the top of the checkout."""
    package = Path(__file__).resolve().parents[1]
    installed = package / "_app" / "app.py"
    return installed if installed.exists() else package.parents[1] / "app.py"


def launch_app(flags: list[str]) -> None:
    """Run Streamlit in this process. It finds ``.streamlit/config.toml`` beside the script."""
    from streamlit.web.cli import main

    main(["run", str(app_script()), *flags], prog_name="streamlit")
