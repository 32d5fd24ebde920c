"""A first-come, first-served limit on how much work runs at once."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bayeslab.errors import InputError

_TELL_EVERY = 0.5


class Lane:
    def __init__(self, width: int, patience: float = 90.0) -> None:
        self.width, self.patience = width, patience
        self._tickets: list[threading.Event] = []  # The first `width` of them are running.
        self._lock = threading.Lock()

    @contextmanager
    def turn(self, waiting: Callable[[int], object]) -> Iterator[None]:
        """Wait for a place. `waiting` hears how many are queued ahead, and may raise to leave the queue."""
        ticket, deadline = threading.Event(), time.monotonic() + self.patience
        with self._lock:
            self._tickets.append(ticket)
            self._admit()
        try:
            while not ticket.wait(_TELL_EVERY):
                if time.monotonic() > deadline:
                    raise InputError(
                        "The server is too busy to draw this now. Your settings are safe in the link: "
                        "reload in a minute."
                    )
                with self._lock:
                    ahead = max(self._tickets.index(ticket) - self.width, 0)
                waiting(ahead)
            yield
        finally:
            with self._lock:
                self._tickets.remove(ticket)
                self._admit()

    def _admit(self) -> None:
        for ticket in self._tickets[: self.width]:
            ticket.set()
