"""The banner of a tour stop, and of projector mode."""

from typing import Any

import streamlit as st

from bayeslab.app import tour
from bayeslab.app.page import Page, View
from bayeslab.app.shell import components, state, widgets


def _step(label: str, icon: str, to: int, **style: Any) -> None:
    """`static/tour.js` presses these buttons for Page Up and Page Down."""
    stops = tour.stops()
    there = stops[to : to + 1] if to >= 0 else ()
    st.button(label, label, on_click=state.visit, args=there, disabled=not there, icon=icon, **style)


def _contents(at: int) -> None:
    stops = tour.stops()
    fold = st.popover(f"{at + 1} of {len(stops)}", key=f"contents at {at}", on_change="rerun")
    if not fold.open:
        return
    with fold, st.container(key="stops", gap=None, width=360):
        for i, stop in enumerate(stops):
            if stop.section and (i == 0 or stop.section != stops[i - 1].section):
                st.markdown(f"**{widgets.plain(stop.section)}**")
            label = widgets.plain(f"{i + 1}. {stop.title}")
            st.button(
                label, f"stop {i}", on_click=state.visit, args=(stop,), type="tertiary", disabled=i == at
            )


def show(page: Page, view: View, stop: tour.Stop | None) -> None:
    projector = state.settings().projector
    with st.container(key="banner", horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.title(widgets.plain(stop.title if stop else f"{page.title}: {view.title}"), anchor=False)
        if stop:
            at = tour.stops().index(stop)
            _step("Previous", ":material/chevron_left:", at - 1)
            _contents(at)
            _step("Next", ":material/chevron_right:", at + 1, type="primary", icon_position="right")
        if projector:
            components.copy_link(projector=True)
            st.button("Reset", icon=":material/restart_alt:", on_click=state.reset)
        leave = {"projector": False} if projector else {"stop": ""}
        st.button("Leave", icon=":material/close:", on_click=state.update, kwargs=leave, type="tertiary")


def instruction(stop: tour.Stop) -> None:
    if stop.see:
        st.markdown(widgets.plain(stop.see))
