"""A bounded cache that computes each value once, however many visitors ask for it at the same moment."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from dataclasses import is_dataclass
from typing import Any, TypeVar

T = TypeVar("T")
MB = 2**20
_OVERHEAD = 4000  # Bytes for an entry's key and Python objects, roughly.


def size_of(value: Any) -> int:
    """The bytes held in arrays and strings, which is nearly all that an entry holds."""
    if isinstance(value, bytes | str):
        return len(value)
    if isinstance(value, tuple | list):
        return sum(map(size_of, value))
    if is_dataclass(value):
        return sum(map(size_of, vars(value).values()))
    return int(getattr(value, "nbytes", 0))


class Cache:
    """Drops what was used longest ago. A failure reaches everyone who was waiting, and is not kept."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.size = 0
        self._kept: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._running: dict[Hashable, Future] = {}
        self._lock = threading.Lock()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._kept

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._lock:
            if key in self._kept:
                self._kept.move_to_end(key)
                return self._kept[key][0]
            running = self._running.get(key)
            if running is None:
                mine = self._running[key] = Future()
        if running is not None:
            interrupted = not isinstance(running.exception(), Exception | None)  # Its visitor moved on.
            return self.get(key, compute) if interrupted else running.result()
        try:
            value = compute()
        except BaseException as error:
            with self._lock:
                del self._running[key]
            mine.set_exception(error)
            raise
        self._keep(key, value)
        mine.set_result(value)
        return value

    def _keep(self, key: Hashable, value: Any) -> None:
        size = size_of(value) + _OVERHEAD
        with self._lock:
            del self._running[key]
            self._kept[key] = value, size
            self.size += size
            while self.size > self.limit and len(self._kept) > 1:
                self.size -= self._kept.popitem(last=False)[1][1]
