"""One run of the app: find the page, read the link, and lay out the controls, the board and the text."""

import json
from collections.abc import Callable

import streamlit as st

from bayeslab.app import lecture, tour
from bayeslab.app.boards import drawing, warmup
from bayeslab.app.links import left_out_of_link, write_link
from bayeslab.app.page import Page, View
from bayeslab.app.shell import (
    banner,
    components,
    self_study,
    sidebar,
    state,
    studies,
    upload,
    visitor,
    widgets,
)

_ICON = "📈"


def _drawn_by_main() -> None:
    """Every page is drawn by `main`, so that widgets keep their place from one page to the next."""


def _navigate() -> Page:
    links = {
        slug: st.Page(_drawn_by_main, title=page.title, url_path=slug or "start", default=not slug)
        for slug, page in lecture.pages().items()
    }
    page = lecture.pages()[st.navigation(list(links.values()), position="top").url_path]
    state.arrive_at(page.slug)
    if (slug := state.next_page()) is not None:
        st.switch_page(links[slug], query_params=write_link(state.settings()))
    if state.settings().view not in ("", *(view.slug for view in page.views)):
        notes = [
            *state.notes(),
            f"The link sets view to “{state.settings().view}”, but this page has no such view.",
        ]
        state.update(view="")
        st.session_state["notes"] = notes
    state.mirror_in_link()
    return page


def _heading(page: Page, view: View) -> None:
    key = f"view of {page.slug}"
    with st.container(key="heading", horizontal=True, vertical_alignment="center"):
        st.title(page.title if page.slug else "BayesLab", anchor=False, width="content")
        if len(page.views) > 1:
            widgets.hold(key, view.slug)
            titles = {each.slug: each.title for each in page.views}
            st.segmented_control(
                "View",
                list(titles),
                required=True,
                format_func=titles.__getitem__,
                key=key,
                on_change=lambda: state.update(view=st.session_state[key], stop=""),
                label_visibility="collapsed",
            )
        else:
            st.button(
                "Start the lecture",
                type="primary",
                icon=":material/play_arrow:",
                on_click=state.visit,
                args=tour.stops()[:1],
            )
    if page.about and view is page.views[0]:
        st.markdown(page.about)


def _formulas(formulas: tuple[str, ...]) -> None:
    st.container(key="formula").markdown(" ".join(rf"$\displaystyle {each}$" for each in formulas))


@st.fragment(key=state.BOARD)
def _board(page: Page, view: View) -> None:
    """Draw the view, or say why not. A slider reruns only this."""
    if state.board_runs_alone():
        state.mirror_in_link()

    def draw(tell: Callable[[str], object]) -> bytes:
        if not warmup.done.is_set():
            tell("The engine is warming up, so a first picture may take a few seconds…")
        return drawing.board(visitor.sitting(page), visitor.turn(tell))

    if drawn := components.board(draw):
        _formulas(json.loads(drawn)["formula"])


def _pictures(page: Page, view: View) -> None:
    if studies.runs(view):
        studies.show(page, view)
    else:
        _board(page, view)
    if view.erratum:
        st.caption(f":material/edit_note: {view.erratum}")


def _show_notes() -> None:
    for note in state.notes():
        st.warning(widgets.plain(note), icon=":material/link_off:")


def _on_a_desk(page: Page, view: View, stop: tour.Stop | None) -> None:
    sidebar.show(page, view)
    with st.container(key="top"):
        _show_notes()
        if stop:
            banner.show(page, view, stop)
            banner.instruction(stop)
        else:
            _heading(page, view)
        if keys := stop.move if stop else view.controls:
            widgets.row(keys, [key for key in view.controls + view.more if key not in keys])
        if view.upload:
            upload.panel()
    _pictures(page, view)
    self_study.show(page, view)


def _on_a_projector(page: Page, view: View, stop: tour.Stop | None) -> None:
    """The few controls stand beside the pictures, which leaves those the screen's whole height."""
    with st.container(key="top"):
        _show_notes()
        banner.show(page, view, stop)
    left, right = st.columns([2, 9], gap="medium")
    with left, st.container(key="controls"):
        if stop:
            banner.instruction(stop)
        for key in stop.move if stop else view.controls or ("n", "prior_sd") * page.uses_shared_data:
            widgets.widget(key)
        if missing := left_out_of_link(state.settings()):
            st.caption(missing)
    with right:
        _pictures(page, view)


def main() -> None:
    page = _navigate()
    s = state.settings()
    st.set_page_config(f"{page.title} · BayesLab" if page.slug else "BayesLab", _ICON, "wide")
    (_on_a_projector if s.projector else _on_a_desk)(page, page.view(s.view), tour.find(s.stop))
    if not (studies.runs(page.view(s.view)) or state.notes() or self_study.is_open()):
        state.screen_is_current()
