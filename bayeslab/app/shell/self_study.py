"""What folds away under a view: questions, the engine's source, and things to take home."""

import inspect
import textwrap
from collections.abc import Callable
from typing import Any

import streamlit as st

from bayeslab.app.boards import drawing
from bayeslab.app.page import Page, Question, View
from bayeslab.app.shell import downloads, visitor, widgets
from bayeslab.errors import InputError


def source(function: Callable[..., Any]) -> str:
    """A function's real source, under the name of its file."""
    plain = inspect.unwrap(function)
    return f"# {plain.__module__.replace('.', '/')}.py\n{textwrap.dedent(inspect.getsource(plain))}"


def _ask(page: Page, question: Question, key: str) -> None:
    guess = st.radio(widgets.plain(question.ask), question.options, index=None, key=key, horizontal=True)
    if guess is None:
        return
    place = st.empty()
    try:
        right, why = drawing.answer(visitor.sitting(page), question, visitor.turn(place.caption))  # type: ignore[arg-type]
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


def _take_away(page: Page, view: View) -> None:
    downloads.show(page)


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
