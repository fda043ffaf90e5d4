import pytest
from streamlit.runtime.scriptrunner.script_cache import ScriptCache
from streamlit.testing.v1 import AppTest

from pages.components import routes
from pages.components.text import literal
from tests.helpers import ROOT

SCRIPTS = ScriptCache()  # A server compiles each page once, and AppTest would for each run.
FITS = {}


class Visitor:
    """Drives the app as a person would, waiting for background work after each step."""

    def __init__(self):
        self.app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120).run()
        self.finished = None

    @property
    def space(self):
        return self.app.session_state["workspace"]

    def settle(self):
        self.app.run()
        if self.space.job not in (None, self.finished):
            self.finished = self.space.job
            self.finished.wait(120)
            self.app.run()
        assert not self.app.exception
        return self

    def go(self, page):
        self.app.switch_page(page)
        return self.settle()

    def shapes(self):
        self.app.session_state["importance"] = "How each criterion counts"
        return self.go(routes.IMPORTANCE)

    def find(self, kind, label):
        return next(widget for widget in getattr(self.app, kind) if label in widget.label)

    def click(self, label):
        next(button for button in self.app.button if button.label == label).click()
        return self.settle()

    def set(self, kind, label, value):
        self.find(kind, label).set_value(value)
        return self.settle()

    def edit(self, column, **changes):
        for field, value in changes.items():
            self.set("selectbox", literal(f"{field.capitalize()} of {column}"), value)
        return self

    def levels(self, column=None):
        """As a column's popover shows them; without a column, as the question about them does."""
        if column is not None:
            self.app.session_state[self.space.key(f"order_{column}")] = True
            self.app.run()
        return [level.replace("\\", "") for level in self.find("pills", "Pick a level").options]

    def order(self, levels, column=None):
        """Move each level to the best end in turn."""
        for level in levels:
            self.levels(column)
            self.find("pills", "Pick a level").set_value(level)
            self.click("Best")
        return self

    def upload(self, path, content=None, label="Upload"):
        content = path.read_bytes() if content is None else content.encode()
        return self.set("file_uploader", label, (getattr(path, "name", path), content, "text/csv"))

    def with_a_fit(self, path, content=None, **settings):
        """A fit never changes, so tests that only start from one share it."""
        study = self.upload(path, content).space.options
        study.change_settings(**settings)
        key = study.described.table.fingerprint, study.described.table.source, repr(settings)
        if key not in FITS:
            FITS[key] = study.fitting().run()
        study.describe(FITS[key].description)
        study.adopt(FITS[key])
        return self.settle()

    def says(self, *kinds):
        kinds = kinds or ("markdown", "caption", "info", "warning", "error")
        texts = (element.value for kind in kinds for element in getattr(self.app, kind))
        return "\n".join(texts).replace("\\", "").replace("\u2060", "")

    @property
    def figures(self):
        return len(self.app.get("plotly_chart"))


@pytest.fixture
def visitor(monkeypatch):
    # The app has no custom components, and looking for them reads every installed package.
    monkeypatch.setattr("streamlit.components.v2.manifest_scanner.scan_component_manifests", list)
    monkeypatch.setattr("streamlit.testing.v1.local_script_runner.ScriptCache", lambda: SCRIPTS)
    return Visitor()
