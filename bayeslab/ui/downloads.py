"""The files to take away: CSV tables and the scene. Each is made only when its button is pressed."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from bayeslab.errors import InputError
from bayeslab.lab import exports
from bayeslab.lab.lab import Lab
from bayeslab.lab.scene import write_scene
from bayeslab.pages.compare import all_methods_effort
from bayeslab.pages.page import Page, View
from bayeslab.ui import drawing, files, state, widgets

_OF_THE_FITS = {
    "Posterior draws": ("draws", exports.draws_csv),
    "Test predictions": ("predictions", exports.predictions_csv),
    "Metrics": ("metrics", exports.metrics_csv),
}


def _csv_button(label: str, name: str, make: Callable[[], bytes]) -> None:
    st.download_button(
        label, make, f"bayeslab_{name}.csv", "text/csv", on_click="ignore", icon=":material/table:"
    )


def _about(lab: Lab, shown: list[exports.Result]) -> str:
    words = f"CSV files, for this page's fit{'s' * (len(shown) > 1)}: {', '.join(r.name for r in shown)}."
    if lab.data.from_table and lab.settings.standardise:
        words += " The data are in their own units, and the weights apply to standardised features."
    return words


def _tables(page: Page, view: View) -> None:
    """The fits are found now, mostly in the cache, since a download cannot explain why it failed."""
    lab, name = drawing.lab_for(state.settings()), page.slug or "start"
    about, buttons = st.empty(), st.container(horizontal=True, gap="xsmall")
    try:
        if len(lab.data.train.y):
            with buttons:
                _csv_button("Data", "data", partial(exports.data_csv, lab))
        effort = max(view.effort(lab), all_methods_effort(lab) * (page.slug in ("evaluation", "calibration")))
        in_turn = partial(drawing.in_turn, lab, f"downloads of {name}", effort)
        shown = in_turn(partial(exports.results, lab, page.slug), about.caption)
    except InputError as error:
        about.caption(widgets.plain(str(error)))
        return
    about.caption(_about(lab, shown))
    with buttons:
        for label, (kind, make) in _OF_THE_FITS.items():
            _csv_button(label, f"{name}_{kind}", partial(in_turn, partial(make, lab, shown), lambda _: None))


def _scene(page: Page) -> None:
    s = state.settings()
    holds = (
        ", with your table" if s.dataset == "upload" and s.table else ", with your points" * bool(s.points)
    )
    st.caption(f"A scene is this page and every setting{holds}, in one file. Save it, or open one here.")
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.download_button(
            "Save the scene",
            partial(write_scene, page.slug, s),
            f"bayeslab_{page.slug or 'start'}_scene.json",
            "application/json",
            on_click="ignore",
            icon=":material/save:",
        )
        files.uploader("scene", "Open a scene", files.open_scene)
    files.refusal("scene")


def show(page: Page, view: View) -> None:
    if page.uses_shared_data:
        _tables(page, view)
    _scene(page)
