"""The bar that follows the work under way.

Just after a button has turned the page, a busy browser's poll may still name the page that it has
left. Streamlit would go back there, and draw the bar into a place that is gone. So the bar has a
place above every page, and a poll that names another page has the present one drawn again.
"""

from collections.abc import Callable

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from capacitas._util.jobs import Job
from pages.components import text
from pages.components.departures import page_asked_for

_STYLE = """<style>
div:has(> .st-key-progress) {
  position: sticky; top: 3.75rem; z-index: 100; padding: 0.25rem 0; backdrop-filter: blur(30px);
}
div:has(> .st-key-progress:empty) { display: none; }
</style>"""


def prepare(page: StreamlitPage) -> None:
    """Call this before the page is drawn."""
    st.html(_STYLE)
    st.session_state["progress_place"] = st.container(key="progress"), page, page_asked_for()


def show(job: Job, is_drawn: Callable[[], bool]) -> None:
    """The page is drawn again when the job ends, or once ``is_drawn`` no longer holds."""
    with st.session_state["progress_place"][0]:
        _poll(job, job.preview is not None, is_drawn)


@st.fragment(run_every=0.3)
def _poll(job: Job, has_preview: bool, is_drawn: Callable[[], bool]) -> None:
    _, page, asked_for = st.session_state["progress_place"]
    if page_asked_for() != asked_for:
        st.switch_page(page)
    if not job.running or not is_drawn() or has_preview != (job.preview is not None):
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        # On the right, these would take the second half of a double click on a page's main button.
        st.button("Cancel", key="cancel", on_click=job.cancel)
        if has_preview:
            about = "Keep the new model now, without its held-out accuracy."
            st.button("Skip measuring", on_click=job.keep_preview, help=about, type="tertiary")
        st.progress(job.share, text.literal(job.activity))
