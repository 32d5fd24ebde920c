"""The “Your data” panel: take a table, show what was understood, and let the visitor choose otherwise.

The session holds the `Choices` behind the table in use ("chosen"), and any that give no table yet ("draft").
A draft changes no setting, so the charts keep their data until it does give one.
"""

import re
from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from bayeslab.app.boards import turns
from bayeslab.app.scene import looks_like_scene
from bayeslab.app.shell import files, preview, state, visitor, widgets
from bayeslab.data import penguins
from bayeslab.data.tables import Table, read_sheet
from bayeslab.data.tables.cells import quote
from bayeslab.data.tables.choices import Choices

_PLACE = "table"
_EXAMPLE = "Palmer penguins"
_NOTHING = ""  # The option for no second feature, or for all other classes. No column or class is so named.
_WORTH_A_GLANCE = re.compile("^(Dropped|Rows of other|Skipped|Too few)|” (is read as|cannot be a feature)")
_MARKS = {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}


def _chosen() -> Choices | None:
    """The choices behind the visitor's table. A table from a scene has none."""
    chosen = st.session_state.get("chosen")
    return chosen if chosen and chosen.outcome is state.settings().table else None


def _choose(new: Choices) -> None:
    if not isinstance(new.outcome, Table):
        st.session_state["draft"] = new
        return
    s, old = state.settings(), _chosen()
    if s.dataset != "upload" or old is None or old.sheet is not new.sheet:
        s = s.with_dataset("upload").but(standardise=True)
    elif old.columns != new.columns or old.decimal != new.decimal:
        s = s.but(query_x=None, query_y=None, pick_x=None, pick_y=None)
    state.adopt(s.but(table=new.outcome))
    st.session_state["chosen"] = new
    _discard_draft()


def _discard_draft() -> None:
    st.session_state.pop("draft", None)


def _receive(name: str, data: bytes) -> None:
    if looks_like_scene(data):
        files.open_scene(name, data)
        return
    with turns.taking(visitor.turn(lambda words: None)):
        sheet = read_sheet(data)
    _choose(Choices.usual(name, sheet))


def _pasted() -> None:
    if files.offer(_PLACE, _receive, "Pasted text", st.session_state.get("pasted", "").encode()):
        st.session_state["pasted"] = ""
    st.session_state["paste"] = False


def _sources(invite: bool) -> None:
    files.uploader(_PLACE, "Upload a table or a scene", _receive)
    paste = st.popover("Paste", icon=":material/content_paste:", key="paste", on_change="rerun")
    with paste, st.form("pasting", border=False, width=420):
        st.text_area(
            "Cells copied from a spreadsheet, or any table as text",
            key="pasted",
            height=180,
            placeholder="hours, sleep, passed\n2.5, 6, no\n7, 8, yes",
        )
        st.form_submit_button("Read it", type="primary", on_click=_pasted)
    if invite:
        st.button(
            "Try an example",
            icon=":material/science:",
            on_click=lambda: _receive(_EXAMPLE, penguins.file()),
        )


def _pick(
    label: str,
    options: Sequence[str],
    value: str | None,
    change: Callable[[str], Choices],
    spell: Callable[[str], str] = str,
) -> None:
    key = f"pick {label}"

    def changed() -> None:
        if st.session_state[key] in options:
            _choose(change(st.session_state[key]))

    widgets.hold(key, value)
    unchosen = None if value is None else 0  # Only a box that starts empty can be emptied.
    st.selectbox(label, options, unchosen, spell, key=key, on_change=changed, placeholder="Choose")


def _pickers(now: Choices) -> None:
    (first, second), (zero, one) = (*now.columns, None, None)[:2], now.pair
    _pick("Feature across", now.features, first, partial(now.with_feature, 0))
    _pick(
        "Feature up",
        [*now.features, _NOTHING],
        second or _NOTHING,
        lambda name: now.with_feature(1, name or None),
        lambda name: name or "(none)",
    )
    _pick("Label", now.labels, now.label, now.with_label)
    if now.classes and (one is not None or len(now.classes) != 2):
        _pick("Class 1", now.classes, one, partial(now.with_class, 1))
    if len(now.classes) > 2:
        _pick(
            "Class 0",
            [_NOTHING, *now.classes],
            zero or _NOTHING,
            lambda name: now.with_class(0, name or None),
            lambda name: name or "(all the rest)",
        )
    if now.doubtful:
        _pick("Decimal mark", list(_MARKS), now.mark, now.with_decimal, _MARKS.__getitem__)
    if zero is not None and one is not None:
        swap = partial(now.with_class, 1, zero)
        st.button("Swap classes", icon=":material/swap_horiz:", on_click=lambda: _choose(swap()))


def _summary(name: str, table: Table) -> str:
    soft = ((table.y > 0) & (table.y < 1)).any()
    zero, one = map(quote, table.classes)
    words = f"{name}: {len(table.y):,} rows. "
    words += "The labels are probabilities." if soft else f"Class 1 is {one}, and class 0 is {zero}."
    return " ".join([words, *filter(_WORTH_A_GLANCE.search, table.notes)])


def _status(now: Choices | None, table: Table | None) -> None:
    s = state.settings()
    if now and isinstance(now.outcome, str):
        waiting = f"{now.outcome} Until then, the charts keep their data."
        st.warning(widgets.plain(waiting), icon=":material/rule:")
        st.button("Cancel", on_click=_discard_draft)
    elif table:
        credit = f" {penguins.CREDIT}" if now and now.name == _EXAMPLE else ""
        summary = _summary(now.name if now else "From a scene", table) + credit
        st.markdown(f":small[{widgets.plain(summary)}]", width="stretch")
        if s.dataset != "upload":
            st.button(
                "Use this table", type="primary", on_click=state.adopt, args=(s.with_dataset("upload"),)
            )


def panel() -> None:
    now, table = st.session_state.get("draft") or _chosen(), state.settings().table
    if _chosen() is None:
        st.session_state.pop("chosen", None)
    empty = now is None and table is None
    with st.container(key="upload", gap="xsmall"):
        invitation = st.empty()
        if empty:
            invitation.markdown(
                "**Run the whole lecture on your own data.** Drop in a CSV, text or Excel file as it is, "
                "with a column or two of numbers and a column of classes. A saved scene opens here too. "
                "Nothing is stored on the server's disk, or shown to anyone else."
            )
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            _sources(invite=empty)
            if not empty:
                preview.show(now, table)
        files.refusal(_PLACE)
        if now:
            with st.container(key="pickers", horizontal=True, vertical_alignment="bottom", gap="xsmall"):
                _pickers(now)
        if not empty:
            with st.container(key="understood", horizontal=True, vertical_alignment="center", gap="xsmall"):
                _status(now, table)
