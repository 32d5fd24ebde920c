"""One visitor's settings. They live in the session, and are mirrored in the link after every change."""

from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from bayeslab.app import tour
from bayeslab.app.links import left_out_of_link, read_link, write_link
from bayeslab.app.settings import Settings

BOARD = "pictures"  # The key of the fragment that holds the board.


def settings() -> Settings:
    return st.session_state.get("settings") or Settings()


def adopt(new: Settings, page: str | None = None) -> None:
    """Replace the settings, and go to another page if one is named."""
    st.session_state["settings"], st.session_state["notes"] = new, []
    screen_is_outdated()
    if page is not None:
        st.session_state["next page"] = page


def update(**changes: Any) -> None:
    adopt(settings().but(**changes))


def update_board(**changes: Any) -> None:
    """From a callback: a change that nothing but the board shows, so the rest of the screen need not run."""
    context = get_script_run_ctx()
    on_the_way = context is None or context.is_history_navigation
    if on_the_way or st.session_state.get("screen") != context.page_script_hash:  # type: ignore[union-attr]
        update(**changes)
        return
    st.session_state["settings"] = settings().but(**changes)
    st.rerun(BOARD)


def screen_is_outdated() -> None:
    st.session_state.pop("screen", None)


def screen_is_current() -> None:
    """The whole page has been drawn, and nothing on it but the board depends on a slider."""
    st.session_state["screen"] = getattr(get_script_run_ctx(), "page_script_hash", "")


def board_runs_alone() -> bool:
    """Whether this run is of the board only. If the rest is outdated too, the whole page runs instead."""
    if not getattr(get_script_run_ctx(), "fragment_ids_this_run", None):
        return False
    if "screen" not in st.session_state:
        st.rerun()
    return True


def reset() -> None:
    """Back to the tour stop's settings, or else to the defaults. An uploaded table stays on offer."""
    old = settings()
    if stop := tour.find(old.stop):
        visit(stop)
    else:
        adopt(Settings(view=old.view, projector=old.projector, table=old.table))


def visit(stop: tour.Stop) -> None:
    old = settings()
    adopt(stop.settings.but(projector=old.projector, table=old.table), stop.page)


def notes() -> list[str]:
    """What was wrong with the link that opened this page, until the next change."""
    return st.session_state.get("notes", [])


def _open_link(query: dict[str, str]) -> None:
    old, (new, problems) = settings(), read_link(query)
    stop = tour.find(new.stop)
    if stop and "dataset" not in query:  # The short form, ?stop=name. Other keys beside it still count.
        new, problems = read_link({**stop.query, **query})
    elif new.stop and not stop:
        new, problems = (
            new.but(stop=""),
            [*problems, f"The link sets stop to “{new.stop}”, but the tour has no such stop."],
        )
    if left_out_of_link(old) and (new.dataset, new.points) == (old.dataset, None):
        new = new.but(points=old.points)
    adopt(new.but(table=old.table), stop.page if stop else None)
    st.session_state["notes"] = problems


def arrive_at(page: str) -> None:
    """Read the link on a first visit and on Back or Forward. To another page, carry the settings."""
    context, query, last = get_script_run_ctx(), st.query_params.to_dict(), st.session_state.get("page")
    st.session_state["page"] = page
    screen_is_outdated()
    if st.session_state.get("next page") == page:
        del st.session_state["next page"]
    elif last is None or getattr(context, "is_history_navigation", False) or (last != page and query):
        _open_link(query)
    elif last != page:
        st.session_state.pop("next page", None)
        update(view="", stop="")


def next_page() -> str | None:
    """The page to switch to, if it is not this one."""
    if st.session_state.get("next page") == st.session_state["page"]:
        del st.session_state["next page"]
    return st.session_state.get("next page")


def mirror_in_link() -> None:
    if (link := write_link(settings())) != st.query_params.to_dict():
        st.query_params.from_dict(link)
