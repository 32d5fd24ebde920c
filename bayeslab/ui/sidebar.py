"""The sidebar: the data and the prior that every page shares, and the link."""

import streamlit as st

from bayeslab.data import penguins
from bayeslab.errors import InputError
from bayeslab.inference.exact import MOST_WEIGHTS
from bayeslab.lab.dataset import shape_controls
from bayeslab.lab.links import left_out_of_link
from bayeslab.pages import tour
from bayeslab.pages.full_bayes.common import StudyView
from bayeslab.pages.page import Page, View
from bayeslab.ui import components, drawing, state, widgets


def _pair_changed(key: str, other: str, before: dict[str, int]) -> None:
    """Choosing the weight that is on the other axis swaps the two."""
    chosen = st.session_state[key]
    state.update(
        **{key: chosen, other: before[key] if chosen == before[other] else before[other]},
        pick_x=None,
        pick_y=None,
    )


def _weights() -> None:
    """The controls that more than two weights call for."""
    try:
        lab = drawing.lab_for(state.settings())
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


def _data_and_model() -> None:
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
    _weights()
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
                _data_and_model()
            for key in view.side if isinstance(view, StudyView) else ():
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
