"""What folds away under a view: questions, the engine's source, and things to take home."""

import inspect
import textwrap
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from bayeslab.errors import InputError
from bayeslab.lab.lab import Lab
from bayeslab.pages.page import Page, Question, View
from bayeslab.ui import downloads, drawing, state, widgets

_EFFORT_OF_AN_ANSWER = 25_000


def source(function: Callable[..., Any]) -> str:
    """A function's real source, under the name of its file."""
    plain = inspect.unwrap(function)
    return f"# {plain.__module__.replace('.', '/')}.py\n{textwrap.dedent(inspect.getsource(plain))}"


def _lab(page: Page) -> Lab:
    s = state.settings()
    return drawing.lab_for(s if page.uses_shared_data else s.with_dataset("overlap"))


def _ask(page: Page, question: Question, key: str) -> None:
    guess = st.radio(widgets.plain(question.ask), question.options, index=None, key=key, horizontal=True)
    if guess is None:
        return
    lab, place = _lab(page), st.empty()
    try:
        compute = partial(
            drawing.in_turn, lab, key, _EFFORT_OF_AN_ANSWER, partial(question.answer, lab), place.caption
        )
        right, why = lab.cache.get((key, lab.settings), compute)
    except InputError as error:
        place.info(widgets.plain(str(error)))
        return
    if guess == question.options[right]:
        place.success(f"**Right.** {widgets.plain(why)}")
    else:
        place.warning(
            f"**With these settings: {widgets.plain(question.options[right])}.** {widgets.plain(why)}"
        )


def _questions(page: Page, view: View) -> None:
    st.caption("Predict first. The answer is then computed from your current data and settings.")
    for i, question in enumerate(page.questions):
        _ask(page, question, f"question {i} of {page.slug}")


def _code(page: Page, view: View) -> None:
    st.code("\n\n".join(map(source, view.code)), "python")


def _script(page: Page) -> None:
    try:
        text = page.script(_lab(page))
    except InputError as error:
        st.info(widgets.plain(str(error)))
        return
    name = f"bayeslab_{page.slug.replace('-', '_') or 'start'}.py"
    st.download_button(
        "Download as script", text, name, "text/x-python", on_click="ignore", icon=":material/code:"
    )


def _take_away(page: Page, view: View) -> None:
    _script(page)
    downloads.show(page, view)


_FOLDS = (
    ("Test yourself", ":material/quiz:", _questions),
    ("Show the code", ":material/code:", _code),
    ("Download and save", ":material/download:", _take_away),
)


def is_open() -> bool:
    return any(st.session_state.get(label) for label, _, _ in _FOLDS)


def show(page: Page, view: View) -> None:
    for label, icon, body in _FOLDS:
        fold = st.expander(label, icon=icon, key=label, on_change="rerun")
        if fold.open:
            with fold:
                body(page, view)
