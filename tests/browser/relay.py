"""A TCP relay between the browser and a server of the tests, which can cut, delay or redirect the line."""

import asyncio
import threading
from contextlib import suppress
from urllib.parse import urlsplit


class Relay:
    def __init__(self, server):
        self.server, self.delay, self._lines = server, 0.0, set()
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        listening = asyncio.start_server(self._join, "127.0.0.1", 0)
        self._listener = asyncio.run_coroutine_threadsafe(listening, self._loop).result()
        self.address = f"http://127.0.0.1:{self._listener.sockets[0].getsockname()[1]}"

    async def _copy(self, reader, writer):
        with suppress(OSError):
            while data := await reader.read(2**20):
                await asyncio.sleep(self.delay)
                writer.write(data)
        writer.close()

    async def _join(self, reader, writer):
        with suppress(OSError):
            if self.server:
                far_reader, far_writer = await asyncio.open_connection(
                    "127.0.0.1", urlsplit(self.server).port
                )
                self._lines |= {writer, far_writer}
                await asyncio.gather(self._copy(reader, far_writer), self._copy(far_reader, writer))
        writer.close()

    def cut(self):
        """Drop every connection, and take no more until `server` is set again."""
        self.server, lines, self._lines = None, self._lines, set()
        for line in lines:
            self._loop.call_soon_threadsafe(line.transport.abort)

    def close(self):
        self.cut()
        self._loop.call_soon_threadsafe(self._listener.close)
