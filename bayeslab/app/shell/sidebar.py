"""The sidebar: the data and the prior that every page shares, and the link."""

import streamlit as st

from bayeslab.app import tour
from bayeslab.app.dataset import shape_controls
from bayeslab.app.links import left_out_of_link
from bayeslab.app.page import Page, View
from bayeslab.app.shell import components, state, visitor, widgets
from bayeslab.data import penguins
from bayeslab.errors import InputError
from bayeslab.inference.exact import MOST_WEIGHTS


def _pair_changed(key: str, other: str, before: dict[str, int]) -> None:
    """Choosing the weight that is on the other axis swaps the two."""
    chosen = st.session_state[key]
    state.update(
        **{key: chosen, other: before[key] if chosen == before[other] else before[other]},
        pick_x=None,
        pick_y=None,
    )


def _weights(page: Page) -> None:
    """The controls that more than two weights call for."""
    try:
        lab = visitor.sitting(page).lab
        first = lab.weight_numbers[0]
        names = dict(enumerate(lab.weight_names, first))
    except InputError:  # The board says why.
        return
    if lab.size > 2:
        pair = {"across": lab.pair[0] + first, "up": lab.pair[1] + first}
        with st.container(horizontal=True, wrap=False, gap="xsmall"):
            for key, other in (("across", "up"), ("up", "across")):
                widgets.hold(key, pair[key])
                changed = {"on_change": _pair_changed, "args": (key, other, pair)}
                st.selectbox(
                    f"Weight {key}",
                    list(names),
                    format_func=names.__getitem__,
                    key=key,
                    width="stretch",
                    **changed,
                )  # type: ignore[call-overload]
    if lab.size > MOST_WEIGHTS:
        widgets.control("reference")


def _data_and_model(page: Page) -> None:
    s = state.settings()
    widgets.control("dataset")
    if s.dataset == "penguins":
        st.caption(penguins.CREDIT)
    if s.points is not None and s.dataset != "drawn":
        st.button(
            "Drop my edits to the points",
            icon=":material/undo:",
            on_click=state.update,
            kwargs={"points": None},
        )
    widgets.control(
        "n", **({"label": "Training points, at most"} if s.dataset in ("penguins", "upload") else {})
    )
    widgets.control("prior_sd")
    widgets.control("features")
    with st.container(horizontal=True, wrap=False, gap="xsmall", vertical_alignment="bottom"):
        widgets.control("seed", width=122)
        widgets.control("intercept")
    _weights(page)
    if keys := shape_controls(s.dataset):
        fold = st.expander("Shape of the data", key="shape", on_change="rerun")
        if fold.open:
            with fold:
                for key in keys:
                    widgets.control(key)


def show(page: Page, view: View) -> None:
    s = state.settings()
    with st.sidebar:
        with st.container():
            if page.uses_shared_data:
                _data_and_model(page)
            for key in view.side:
                widgets.control(key)
        with st.container(horizontal=True, gap="xsmall"):
            components.copy_link(projector=False)
            st.button("Reset", icon=":material/restart_alt:", on_click=state.reset)
            here = next((stop for stop in tour.stops() if stop.page == page.slug), tour.stops()[0])
            st.button("Tour", icon=":material/school:", on_click=state.visit, args=(here,))
            st.button(
                "Projector", icon=":material/co_present:", on_click=state.update, kwargs={"projector": True}
            )
        if missing := left_out_of_link(s):
            st.caption(missing)
