"""Which page a run is of, and what a link opens."""

import streamlit as st

from bayeslab.app import lecture, streamlit_internals, tour
from bayeslab.app.links import read_link, too_long
from bayeslab.app.page import Page
from bayeslab.app.settings import Settings
from bayeslab.app.shell import bridge, state, widgets


def _drawn_by_main() -> None:
    """Every page is drawn by `screen.main`, so that widgets keep their place from one page to the next."""


def _on_tour(query: dict[str, str]) -> tuple[Settings, tour.Stop | None, list[str]]:
    """A link's settings and stop. A stop that its tour lacks is looked for in the others."""
    (new, problems), tours = read_link(query), lecture.current().tours
    if new.tour not in ("", *tours):
        words = f"The link sets tour to “{new.tour}”, but it must be one of {', '.join(tours)}."
        new, _, problems = _on_tour(query | {"tour": ""})
        return new, tour.at(new), [*problems, words]
    if new.tour and not new.stop:
        first = tour.stops(new.tour)[0]
        return _on_tour({"dataset": first.settings.dataset} | first.query | query | {"stop": first.name})
    if not new.stop:
        return new, None, problems
    for name in (new.tour, "", *tours):
        if stop := tour.find(new.stop, name):
            if "dataset" not in query:  # The short form, ?stop=name. Other keys beside it still count.
                new, problems = read_link(stop.query | query)
            return new.but(tour=name), stop, problems
    words = f"The link sets stop to “{new.stop}”, but the tour has no such stop."
    return new.but(stop=""), None, [*problems, words]


def _open_link(page: str, query: dict[str, str]) -> None:
    mine, old, kept = state.session(), state.settings(), query.get("kept", "")[:40]
    new, stop, problems = _on_tour(query)
    page = stop.page if stop else page
    if new.view not in ("", *(view.slug for view in lecture.pages()[page].views)):
        problems.append(f"The link sets view to “{new.view}”, but this page has no such view.")
        new = new.but(view="")
    if kept and kept == state.long_lists(old)[0]:
        new, kept = new.but(**{key: getattr(old, key) for key in too_long(old)}), ""
    state.place(new.but(table=old.table), page, problems)
    mine.awaited_points = kept


def page() -> Page:
    """Take in all that the browser has said, and move it to the session's page.

    The path that comes with a run may be out of date, for the browser does not wait to be told of a new one.
    So it counts only on a first visit, on Back or Forward, and from the menu, whose links have no query.
    """
    links = {
        slug: st.Page(_drawn_by_main, title=each.title, url_path=slug or "start", default=not slug)
        for slug, each in lecture.pages().items()
    }
    asked, query = st.navigation(list(links.values()), position="top").url_path, st.query_params.to_dict()
    mine = state.session()
    mine.still_shows = None
    widgets.catch_up()
    if mine.page is None or streamlit_internals.went_back():
        _open_link(asked, query)
    elif asked != mine.page and not query:
        state.adopt(state.settings().but(view="", stop=""), asked)
    bridge.catch_up()
    if asked != mine.page:
        st.switch_page(links[mine.page or ""], query_params=state.link())
    state.mirror_in_link()
    return lecture.pages()[asked]
