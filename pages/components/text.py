"""Showing text that holds a user's words. Streamlit reads most strings as Markdown."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import streamlit as st

from capacitas import InputError

# Within a word an underscore is no markup, and a screen reader would read its escape aloud.
_MARKUP = re.compile(r"[\\`*\[\]<>#|~$&]|(?<![^\W_])_|_(?![^\W_])|^[-+]|(?<=\d)[.)](?= )")
# Links, emoji and arrows are found after escapes are undone, so an invisible joiner splits them.
_SHORTCUT = re.compile(r":(?=\S)|@|www(?=\.)|-(?=[->])|<(?=[-=])|[>~](?==)", re.IGNORECASE)


def literal(text: object) -> str:
    """Markdown that shows exactly this text."""
    split = _SHORTCUT.sub("\\g<0>\u2060", " ".join(str(text).split()))
    return _MARKUP.sub(r"\\\g<0>", split)


def finding(sentence: str) -> None:
    """The sentence that states what a figure shows."""
    st.markdown(literal(sentence))


def error(message: object) -> None:
    """A fault, with its cause and cure."""
    st.error(literal(message), icon=":material/error:")


def info(message: str) -> None:
    """What comes first, or what to keep in mind."""
    st.info(literal(message), icon=":material/info:")


def bullets(messages: Iterable[str]) -> str:
    """Markdown for one message, or a list of several."""
    lines = [literal(message) for message in messages]
    return lines[0] if len(lines) == 1 else "\n".join(f"- {line}" for line in lines)


def warnings(messages: Sequence[str]) -> None:
    """All the messages in one box, if there are any."""
    if messages:
        st.warning(bullets(messages), icon=":material/warning:")


@contextmanager
def stopping_at_faults() -> Iterator[None]:
    """Show an `InputError` from inside, and end the page there."""
    try:
        yield
    except InputError as fault:
        error(fault)
        st.stop()
