"""A widget for any setting. The settings are the truth, and a widget only shows and changes them.

The server never sets a widget's value, for that message is lost if the run is cut short, and the browser then
shows and sends back a wrong one. When a setting changes by other means, a new widget takes its place.
"""

import math
import re
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from bayeslab.app import lecture, streamlit_internals, tour
from bayeslab.app.controls import Choice, Counter, Ladder, Slider, Switch
from bayeslab.app.page import Page
from bayeslab.app.settings import CONTROLS, Settings
from bayeslab.app.shell import state

_MOST_BUTTONS = 3


def plain(text: str) -> str:
    """Text that Markdown will show as it is, with no links, formulas, icons or colours made from it."""
    # Streamlit finds addresses, :icons: and arrows after it has read the escapes. A word joiner hides them.
    joined = re.sub(r"(:(?=\S)|@|[<>~-](?=[>=-])|www(?=\.))", "\\1\u2060", " ".join(text.split()), flags=re.I)
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", joined)


@dataclass
class _Bound:
    key: str
    value: Any  # What it showed when it was last heard from.
    among: Hashable
    apply: Callable[[Any], object]

    def shows(self, value: Any) -> bool:
        floats = isinstance(value, float) and isinstance(self.value, float)
        return math.isclose(value, self.value, abs_tol=1e-12) if floats else bool(value == self.value)


def _bound() -> dict[str, _Bound]:
    return st.session_state.setdefault("widgets", {})


def catch_up() -> None:
    """Apply every widget that has moved, including any whose own callback was cut short."""
    for each in tuple(_bound().values()):
        if (value := st.session_state.get(each.key, each.value)) != each.value:
            each.apply(value)
            each.value = value


def _moved() -> None:
    catch_up()
    state.redraw()


def bind(name: str, value: Any, apply: Callable[[Any], object], among: Hashable = None) -> dict[str, Any]:
    """The key and callback of a widget whose default is `value`, one `among` these options."""
    old = (bound := _bound()).get(name)
    kept = old and old.shows(value) and old.among == among and old.key in st.session_state
    new = bound[name] = (
        _Bound(old.key, old.value, among, apply)
        if old and kept
        else _Bound(streamlit_internals.new_key(name), value, among, apply)
    )
    return {"key": new.key, "on_change": catch_up}


def all_show(s: Settings) -> bool:
    """Whether every control that can be moved shows its value in these settings."""
    controls = ((key, each) for key, each in _bound().items() if key in CONTROLS and each.among is None)
    return all(each.shows(getattr(s, key)) or each.key not in st.session_state for key, each in controls)


def _set(key: str, given: Any) -> None:
    control = CONTROLS[key]
    try:
        value = control.read(control.write(given))
    except (TypeError, ValueError):  # An emptied box. The setting stays, and the box shows it again.
        return
    if key == "dataset":
        state.adopt(state.settings().with_dataset(value))
    elif key == "keep" and value != "data" and (stop := tour.at(state.settings())):
        state.visit(stop, keep=value)
    else:
        state.update(**{key: value}, **control.implies)


def _page() -> Page:
    return lecture.pages()[state.session().page or ""]


def reasons(keys: Iterable[str], s: Settings) -> dict[str, str]:
    """Those of these controls that have no effect on the view in hand, and why."""
    views = _page().view(s.view).off(s)
    return {key: why for key in keys if (why := views.get(key) or CONTROLS[key].off(s))}


def explain(keys: Iterable[str]) -> None:
    """Say why any of these controls are disabled."""
    if why := dict.fromkeys(reasons(keys, state.settings()).values()):
        st.caption(f":material/lock: {plain(' '.join(why))}")


def featured() -> tuple[str, ...]:
    """The controls that stand by the board, away from their usual places."""
    s = state.settings()
    if stop := tour.at(s):
        return stop.move
    return _page().view(s.view).controls or ("n", "prior_sd") * (s.projector and _page().uses_shared_data)


def widget(key: str, menu: bool = False, **style: Any) -> None:
    """`menu` makes a short choice a menu too, where its buttons would not fit."""
    s, kind = state.settings(), CONTROLS[key]
    off, label = bool(reasons([key], s)), style.pop("label", kind.label)
    value = getattr(_page().view(s.view).pinned(s) if off else s, key)  # What the view really uses.
    if any(getattr(s, other) != needed for other, needed in kind.implies.items()):
        label += " (not in use)"  # `shell.css` greys it. Moving it puts it to use.
    common = bind(key, value, partial(_set, key), off or None)
    common |= {"on_change": _moved, "help": kind.help, "disabled": off, **style}
    if isinstance(kind, Slider):
        st.slider(label, kind.low, kind.high, type(kind.low)(value), kind.step, "%g", **common)
    elif isinstance(kind, Ladder):
        st.select_slider(label, sorted({*kind.rungs, value}), value, "{:,g}".format, **common)
    elif isinstance(kind, Counter):
        st.number_input(label, int(kind.low), int(kind.high), value, **common)
    elif isinstance(kind, Switch):
        st.toggle(label, value, **common)
    elif isinstance(kind, Choice):
        options, common["format_func"] = list(kind.options), kind.options.__getitem__
        if len(options) <= _MOST_BUTTONS and not menu:
            st.segmented_control(label, options, default=value, required=True, **common)
        else:
            st.selectbox(label, options, options.index(value), filter_mode=None, **common)


def more(keys: Iterable[str]) -> None:
    """Controls that fold away."""
    if keys := [key for key in keys if key not in featured()]:
        fold = st.popover("More", icon=":material/tune:", key="more", on_change="rerun")
        if fold.open:
            with fold, st.container(width=280):
                for key in keys:
                    widget(key)
                explain(keys)
