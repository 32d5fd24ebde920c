"""From settings to the bytes of a board, through caches and a queue that every visitor shares."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, TypeVar

import streamlit as st

from bayeslab.inference.exact import MOST_WEIGHTS
from bayeslab.lab import work
from bayeslab.lab.cache import MB, Cache
from bayeslab.lab.lab import Lab
from bayeslab.lab.lanes import Lane
from bayeslab.lab.settings import Settings
from bayeslab.pages.page import Page, Shown, View

T = TypeVar("T")
SHARED = Cache(96 * MB)
QUICK, SLOW = Lane(2), Lane(1)
_PRIVATE_CACHE = 12 * MB
_compiled: set[tuple] = set()


class Drawn(NamedTuple):
    board: bytes
    formula: tuple[str, ...]


def shared_lab(settings: Settings) -> Lab:
    """The lab for settings that hold nobody's table, without what makes no difference to a picture."""
    return Lab(replace(settings, table=None, stop="", view="", projector=False), SHARED)


def lab_for(settings: Settings) -> Lab:
    """An uploaded table, and all that follows from it, stays in its owner's session."""
    if settings.dataset != "upload":
        return shared_lab(settings)
    return Lab(settings, st.session_state.setdefault("private cache", Cache(_PRIVATE_CACHE)))


def serialise(name: str, shown: Shown, notes: tuple[str, ...] = ()) -> bytes:
    """What `static/board.js` draws. While `name` stays the same, charts are updated in place."""
    board = {key: getattr(shown, key) for key in ("panels", "caption", "grid", "rows", "frames")}
    board |= {"name": name, "warnings": list(dict.fromkeys(shown.warnings)), "notes": notes}
    return json.dumps(board, allow_nan=False, separators=(",", ":")).encode()


def in_turn(lab: Lab, name: str, effort: float, compute: Callable[[], T], tell: Callable[[str], object]) -> T:
    """Compute when there is room. Slow work has its own lane, and `tell` hears why the visitor is waiting."""
    s = lab.settings
    shape = name, lab.size, s.sampler, s.method, s.reference
    new = lab.size > MOST_WEIGHTS and shape not in _compiled
    slow = new or lab.work(effort + 80_000 * (s.reference and lab.size > MOST_WEIGHTS)) > work.HEAVY
    with (SLOW if slow else QUICK).turn(
        lambda ahead: tell(f"The server is busy. You are number {ahead + 1} in the queue…")
    ):
        if slow:
            tell(
                f"Compiling for {lab.size} weights. This is slow only once…"
                if new
                else "Working on a long run…"
            )
        result = compute()
    _compiled.add(shape)
    return result


def draw(
    page: Page, view: View, lab: Lab, tell: Callable[[str], object] = lambda words: None, queue: bool = True
) -> Drawn:
    name = f"{page.slug or 'start'}-{view.slug}"

    def compute() -> Drawn:
        shown = view.draw(lab)
        unsaid = [words for words in lab.truth_warnings if words.partition(": ")[2] not in shown.warnings]
        shown = replace(shown, warnings=[*shown.warnings, *unsaid])
        return Drawn(serialise(name, shown, lab.notes if page.uses_shared_data else ()), tuple(shown.formula))

    return lab.cache.get(
        (name, lab.settings),
        lambda: in_turn(lab, name, view.effort(lab), compute, tell) if queue else compute(),
    )
