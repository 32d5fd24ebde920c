"""Counting work as it is done, so that whoever asked for a fit can stop it between two chunks.

Work is counted in rows visited: gradients × points × weights.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_listener: ContextVar[Callable[[float], object] | None] = ContextVar("listener", default=None)


def spend(work: float) -> None:
    """Report a chunk that has just been done. The listener may raise."""
    if listener := _listener.get():
        listener(work)


@contextmanager
def metered(listener: Callable[[float], object]) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
