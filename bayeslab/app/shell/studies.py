"""The full-Bayes page on the screen: studies that run on a button and fill in as they go."""

import math
import threading
import uuid
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from bayeslab.app.boards import drawing
from bayeslab.app.lab import Lab
from bayeslab.app.page import Page, View, count
from bayeslab.app.shell import components, visitor, widgets
from bayeslab.errors import InputError
from bayeslab.study.jobs import Runner, Status
from bayeslab.study.work import Work

POLL_SECONDS = 1.0
_BUSY = ("queued", "running")
_lock = threading.Lock()
_runner: Runner | None = None


def runner() -> Runner:
    """The one that every visitor shares."""
    global _runner
    with _lock:
        _runner = _runner or Runner()
        return _runner


def close() -> None:
    global _runner
    with _lock:
        old, _runner = _runner, None
    if old:
        old.close()


def runs(view: View) -> bool:
    return view.study is not None


def _visitor() -> str:
    return st.session_state.setdefault("study visitor", uuid.uuid4().hex)


def _board(page: Page, view: View, status: Status[Any]) -> None:
    at = visitor.sitting(page)
    if status.done:
        at = at._replace(view=replace(view, draw=lambda lab: view.study.draw(lab, status.result)))

    def compute() -> bytes:
        return drawing.serialise(at.name, drawing.show(at))

    components.board(lambda tell: drawing.once(at, status.done, compute, visitor.turn(tell)))


def _start(view: View, work: Work[Any]) -> None:
    try:
        runner().submit(work, _visitor())
        st.session_state["study started"] = view.slug, work
    except InputError as error:
        st.session_state["study refused"] = str(error)


def _drop_outdated(view: View, work: Work[Any]) -> None:
    """Changing a study's settings stops it, which frees its place. Looking at another view does not."""
    slug, started = st.session_state.get("study started", (None, None))
    if slug == view.slug and started != work:
        runner().cancel(_visitor())
        del st.session_state["study started"]


def _duration(seconds: float) -> str:
    return f"{max(1, math.ceil(seconds))} s" if seconds < 100 else f"{seconds / 60:.0f} min"


def progress_words(status: Status[Any], unit: str) -> str:
    done = f"{status.done:,} of {count(status.total, unit)} done"
    if status.state not in _BUSY:
        return f"{done}."
    left = f"About {_duration(status.seconds_left or 0)} left."
    if status.state == "queued":
        return f"The server is busy: you are number {status.place} in the queue. {left}"
    return f"{done}. {left}"


def _refusal(work: Work[Any]) -> str | None:
    try:
        runner().check(work)
    except InputError as error:
        return str(error)
    return None


def _buttons(view: View, study: Any, work: Work[Any], status: Status[Any]) -> None:
    too_much = _refusal(work)
    problem = too_much or st.session_state.pop("study refused", None) or status.error
    with st.container(key="study", horizontal=True, vertical_alignment="center"):
        if status.state in _BUSY:
            st.button(
                "Cancel", icon=":material/stop:", on_click=runner().cancel, args=(_visitor(),), width=110
            )
        else:
            st.button(
                "Run",
                type="primary",
                icon=":material/play_arrow:",
                on_click=_start,
                args=(view, work),
                disabled=bool(too_much) or status.state == "done",
                width=110,
            )
        if problem:
            st.warning(widgets.plain(problem), icon=":material/info:")
        else:
            st.progress(status.done / status.total, progress_words(status, study.unit))
        if study.csv and status.done and status.state not in _BUSY:
            table, name = partial(study.csv, status.result), f"bayeslab_{view.slug}.csv"
            visitor.download("Download CSV", name, "text/csv", lambda _: table())


def _study(page: Page, view: View, study: Any, lab: Lab, polling: bool) -> None:
    work = study.work(lab)
    status = runner().status(work, _visitor())
    if (status.state in _BUSY) != polling:  # Only a run of the whole page starts or stops the timer.
        st.rerun()
    _buttons(view, study, work, status)
    _board(page, view, status)


def show(page: Page, view: View) -> None:
    lab = visitor.sitting(page).lab
    work = view.study.work(lab)
    _drop_outdated(view, work)
    polling = runner().status(work, _visitor()).state in _BUSY
    st.fragment(_study, run_every=POLL_SECONDS if polling else None)(page, view, view.study, lab, polling)
