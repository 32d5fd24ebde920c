"""A browser's side of the board route: asking for boards, and dragging a slider as `static/live.js` does."""

import asyncio
import re
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bayeslab.app import assets
from benchmarks.client import PATIENCE, PRIOR_SDS, NoPictureError

FRAME = 1 / 60
FIRST_BACK_OFF = 0.06  # Seconds after a declined preview. Each further one doubles it.


class Hand:
    """One HTTP connection to this machine, kept open."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    async def get(self, path: str, header: str = "") -> tuple[int, bytes]:
        self._writer.write(f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n{header}\r\n".encode())
        try:
            async with asyncio.timeout(PATIENCE):
                head = await self._reader.readuntil(b"\r\n\r\n")
                length = re.search(rb"(?i)content-length: (\d+)", head)
                return int(head[9:12]), await self._reader.readexactly(int(length[1]))
        except asyncio.IncompleteReadError:
            raise ConnectionError("The server closed the connection.") from None

    async def board(self, link: str, preview: bool = False) -> bytes | None:
        """None is a declined preview."""
        path = f"/lab-board/{assets.release()}/{link}"
        status, body = await self.get(path, "Lab-Preview: 1\r\n" * preview)
        if status != 200 and not (preview and status == 503):
            raise NoPictureError(f"{status} {body[:100]!r}")
        return body if status == 200 else None

    async def drag(self, link: str, to: float, seconds: float) -> int:
        """Slide the prior sd over 60 steps to just short of `to`. Returns the previews that came in time."""
        end, back_off, shown, last = time.perf_counter() + seconds, FIRST_BACK_OFF, 0, PRIOR_SDS.index(to)
        while (left := end - time.perf_counter()) > 0:
            steps = 1 + int(60 * left / seconds)
            value = PRIOR_SDS[last - steps if last > 60 else last + steps]
            began = time.perf_counter()
            if await self.board(f"{link}&prior_sd={value}", preview=True):
                shown, back_off, pause = shown + 1, FIRST_BACK_OFF, began + FRAME - time.perf_counter()
            else:
                back_off, pause = 2 * back_off, back_off
            await asyncio.sleep(min(pause, end - time.perf_counter()))
        return shown


@asynccontextmanager
async def reach(port: int) -> AsyncIterator[Hand]:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    try:
        yield Hand(reader, writer)
    finally:
        writer.close()
