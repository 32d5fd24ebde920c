"""The two pieces of the page that the browser draws: the board of charts, and the link button."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from bayeslab.app import assets
from bayeslab.app.controls import Number
from bayeslab.app.page import WayBack
from bayeslab.app.settings import CONTROLS
from bayeslab.app.shell import state, widgets
from bayeslab.errors import InputError


@st.cache_resource(show_spinner=False)
def _component(name: str) -> Callable[..., Any]:
    return st.components.v2.component(f"bayeslab_{name}", js=assets.loader(name), isolate_styles=False)


def _touched() -> None:
    """Apply a click or a drag. Its values are text, and are checked just as a link's are."""
    touch = st.session_state["board"].get("touch")
    try:
        st.session_state["touches"] = int(touch["id"])
        changes = {
            key: None if text is None and key == "points" else CONTROLS[key].read(text)
            for key, text in touch["set"].items()
        }
    except (AttributeError, KeyError, TypeError, ValueError):
        return
    only_markers = all(type(CONTROLS[key]) is Number for key in changes)  # They have no widget to update.
    (state.update_board if only_markers else state.update)(**changes)


def board(draw: Callable[[Callable[[str], object]], bytes]) -> bytes | None:
    """Show what `draw` makes, or say why it cannot. It is given a way to tell the visitor why they wait."""
    status = st.container(key="status").empty()
    try:
        drawn = draw(status.markdown)
    except InputError as error:
        status.empty()
        st.warning(widgets.plain(str(error)), icon=":material/info:")
        if isinstance(error, WayBack):
            st.button(error.label, type="primary", on_click=state.update, kwargs=error.changes)
        return None
    status.empty()
    # `ack` tells the browser which of its touches this board includes.
    data = b'{"ack":%d,"board":%b}' % (st.session_state.get("touches", 0), drawn)
    _component("board")(key="board", data=data, on_touch_change=_touched)
    return drawn


def copy_link(projector: bool) -> None:
    _component("link")(key="link", data=b"projector" if projector else b"desk", width="content")
