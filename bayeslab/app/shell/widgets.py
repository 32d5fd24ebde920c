"""A widget for any setting. The settings are the truth, and a widget only shows and changes them."""

import re
from collections.abc import Iterable
from typing import Any

import streamlit as st

from bayeslab.app import tour
from bayeslab.app.controls import Choice, Counter, Ladder, Number, Slider, Switch
from bayeslab.app.settings import CONTROLS
from bayeslab.app.shell import state

_MOST_BUTTONS = 3


def plain(text: str) -> str:
    """Text that Markdown will show as it is, with no links, formulas, icons or colours made from it."""
    # Streamlit finds addresses, :icons: and arrows after it has read the escapes. A word joiner hides them.
    joined = re.sub(r"(:(?=\S)|@|[<>~-](?=[>=-])|www(?=\.))", "\\1\u2060", " ".join(text.split()), flags=re.I)
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", joined)


def _changed(key: str) -> None:
    control = CONTROLS[key]
    try:
        value = control.read(control.write(st.session_state[key]))
    except (TypeError, ValueError):  # An emptied box. The setting stays, and the box shows it again.
        return
    if key == "dataset":
        state.adopt(state.settings().with_dataset(value))
    elif control.implies:
        state.update(**{key: value}, **control.implies)
    elif isinstance(control, Number):
        state.update_board(**{key: value})
    else:
        state.update(**{key: value})


def hold(key: str, value: Any) -> None:
    """Make a widget show this value. Setting it needlessly would pull a slider out of a visitor's hand."""
    if st.session_state.get(key) != value:
        st.session_state[key] = value


def featured() -> tuple[str, ...]:
    """The controls that the current tour stop is about. They leave their usual places."""
    stop = tour.find(state.settings().stop)
    return stop.move if stop else ()


def control(key: str, **style: Any) -> None:
    """A control in its usual place."""
    if key not in featured():
        widget(key, **style)


def widget(key: str, **style: Any) -> None:
    s, kind = state.settings(), CONTROLS[key]
    value, label = getattr(s, key), style.pop("label", kind.label)
    hold(key, value)
    common = {
        "key": key,
        "help": kind.help,
        "on_change": _changed,
        "args": (key,),
        "disabled": bool(kind.off(s)),
        **style,
    }
    if isinstance(kind, Slider):
        st.slider(label, kind.low, kind.high, step=kind.step, format="%g", **common)
    elif isinstance(kind, Ladder):
        st.select_slider(label, sorted({*kind.rungs, value}), format_func="{:,g}".format, **common)
    elif isinstance(kind, Counter):
        st.number_input(label, int(kind.low), int(kind.high), **common)
    elif isinstance(kind, Switch):
        st.toggle(label, **common)
    elif isinstance(kind, Choice):
        options = list(kind.options)
        if len(kind.options) <= _MOST_BUTTONS:
            st.segmented_control(
                label, options, required=True, format_func=kind.options.__getitem__, **common
            )
        else:
            st.selectbox(label, options, format_func=kind.options.__getitem__, filter_mode=None, **common)


def row(keys: Iterable[str], more: Iterable[str] = ()) -> None:
    """Controls side by side, which wrap on a narrow screen. `more` fold away."""
    with st.container(key="controls", horizontal=True, vertical_alignment="center", gap="medium"):
        for key in keys:
            widget(key)
        if more:
            fold = st.popover("More", icon=":material/tune:", key="more", on_change="rerun")
            if fold.open:
                with fold:
                    for key in more:
                        control(key, width=280)
