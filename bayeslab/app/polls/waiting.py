"""Phones wait here for the presenter. For all of a room's phones, a worker looks four times a second."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from bayeslab.app.polls.store import Refused

HOLD = 15.0  # Seconds. Proxies and phones give up on a request that is silent for much longer.
MOST_WAITING = 5000
_LOOK_EVERY = 0.25
_BETWEEN_PHONES = 0.007  # They are woken one by one, so that the presenter's slider gets its turns.


class Lobby:
    def __init__(self, version: Callable[[str], Awaitable[str]]) -> None:
        self._version = version
        self._waiting: dict[str, dict[asyncio.Event, str]] = {}  # By room: what each phone has seen.
        self._watchers: set[asyncio.Task[None]] = set()

    async def _watch(self, code: str) -> None:
        waiting = self._waiting[code]
        try:
            while waiting:
                asked = list(waiting.items())  # A phone that comes later may know more than this look finds.
                try:
                    now = await self._version(code)
                except Refused:
                    now = ""  # Each phone then hears why.
                for woken, seen in asked:
                    if seen != now:
                        woken.set()
                        await asyncio.sleep(_BETWEEN_PHONES)
                await asyncio.sleep(_LOOK_EVERY)
        finally:
            del self._waiting[code]

    async def changed(self, code: str, seen: str) -> bool:
        """True as soon as the room's version is not `seen`. False if nothing happens for a while."""
        if sum(map(len, self._waiting.values())) >= MOST_WAITING:
            raise Refused(503, "The server has too many phones just now.")
        if code not in self._waiting:
            self._waiting[code] = {}
            self._watchers.add(watcher := asyncio.create_task(self._watch(code)))
            watcher.add_done_callback(self._watchers.discard)
        waiting, woken = self._waiting[code], asyncio.Event()
        waiting[woken] = seen
        # A server that is stopping cancels its requests, and would log a traceback for every phone.
        with suppress(TimeoutError, asyncio.CancelledError):
            async with asyncio.timeout(HOLD):
                await woken.wait()
        del waiting[woken]
        return woken.is_set()
