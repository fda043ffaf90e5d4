"""Starting the app, from an installed package or from a checkout."""

from pathlib import Path

from capacitas._util.samples import app_folder


def app_script() -> Path:
    """What Streamlit is to run."""
    return app_folder() / "app.py"


def launch_app(flags: list[str]) -> None:
    """Run Streamlit in this process. It finds ``.streamlit/config.toml`` beside the script."""
    from streamlit.web.cli import main

    main(["run", str(app_script()), *flags], prog_name="streamlit")
