"""Many boards in little room, and without loss. `static/export/unpacking.js` reads this.

Most of a board is arrays, and many are the same from one board to the next, so each is kept once. Its bytes
are sorted by their place in a number and then differenced, which leaves smooth data as runs of small values.
"""

import re
import zlib
from base64 import b64decode, b64encode

import msgspec
import numpy as np

_ARRAY = re.compile(rb'("dtype":"[a-z](\d)","bdata":")([^"]*)')


class Pack:
    def __init__(self) -> None:
        self._places: dict[bytes, int] = {}  # Of each array, by its text.
        self._arrays: list[tuple[int, int]] = []  # The length of each in bytes, and the width of its numbers.
        self._zipper, self._zipped = zlib.compressobj(), bytearray()
        self._boards: dict[str, str] = {}

    @property
    def size(self) -> int:
        """About how many characters the arrays take."""
        return len(self._zipped) * 4 // 3

    def _shared(self, array: re.Match[bytes]) -> bytes:
        if array[0] not in self._places:
            raw, width = np.frombuffer(b64decode(array[3]), "u1"), int(array[2])
            planes = raw.reshape(-1, width).T.ravel()
            self._zipped += self._zipper.compress(np.diff(planes, prepend=np.uint8(0)).tobytes())
            self._places[array[0]] = len(self._arrays)
            self._arrays.append((len(raw), width))
        return b"%b%d" % (array[1], self._places[array[0]])

    def add(self, name: str, board: bytes) -> None:
        self._boards[name] = _ARRAY.sub(self._shared, board).decode()

    def finish(self) -> dict[str, str]:
        index = zlib.compress(msgspec.json.encode({"arrays": self._arrays, "boards": self._boards}))
        parts = {"index": index, "bytes": bytes(self._zipped) + self._zipper.copy().flush()}
        return {name: b64encode(part).decode() for name, part in parts.items()}
