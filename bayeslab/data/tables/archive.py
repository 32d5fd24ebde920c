"""Unpacking a workbook within bounds, so that the xlsx library only sees what is safe to load."""

import io
import zipfile
from contextlib import suppress
from xml.parsers import expat

from bayeslab.data.tables import limits
from bayeslab.errors import InputError

_CHUNK = 65_536
_MAX_PARTS = 2_000
# XML elements that the library would hold at once: those of one row, or all those outside rows.
_MAX_HELD = 250_000
_UNUSED_PARTS = ("xl/calcChain", "xl/pivotCache/", "xl/externalLinks/")


def _too_intricate() -> InputError:
    return InputError("The workbook holds too much besides its table. Save the table alone, or as CSV.")


class _Metered(io.BytesIO):
    """A file that can be read only a few times over, since many sheets can point at one large part."""

    spent = 0

    def read(self, size: int | None = -1, /) -> bytes:
        chunk = super().read(size)
        self.spent += len(chunk)
        if self.spent > 3 * limits.MAX_UNPACKED_BYTES:
            raise _too_intricate()
        return chunk


class _Census:
    """Counts one part's XML elements as they stream by, and refuses it at the first limit that it passes."""

    def __init__(self) -> None:
        self.filled_rows = self.rows = self.in_item = self.outside = self.depth = 0
        self.item_depth = 0  # Of the open row or shared string, which the library frees once it is read.
        self.row_is_empty = False
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self.start
        self.parser.EndElementHandler = self.end
        self.parser.StartDoctypeDeclHandler = self.doctype

    def feed(self, chunk: bytes) -> None:
        with suppress(expat.ExpatError):  # A picture, or damage that the library will meet in its turn.
            self.parser.Parse(chunk)

    def start(self, name: str, attributes: object) -> None:
        self.depth += 1
        tag = name.rpartition(":")[2]
        if self.item_depth:
            self.in_item += 1
            if self.row_is_empty and tag in ("v", "is"):
                self.row_is_empty = False
                self.filled_rows += 1
        elif tag in ("row", "si"):
            self.item_depth, self.in_item, self.row_is_empty = self.depth, 0, tag == "row"
            self.rows += 1
        else:
            self.outside += 1
        if self.filled_rows > limits.MAX_LINES:
            raise limits.too_many_rows()
        if self.in_item + self.outside > _MAX_HELD or self.rows > 2 * limits.SPREADSHEET_ROWS:
            raise _too_intricate()

    def end(self, name: str) -> None:
        if self.depth == self.item_depth:
            self.item_depth = 0
        self.depth -= 1

    def doctype(self, *declaration: object) -> None:
        raise InputError("The workbook defines XML entities, which spreadsheets never do. Save it again.")


def unpack(data: bytes) -> io.BytesIO:
    """The same archive without compression, in memory.

    Read in chunks, `zipfile` stops at each part's declared size. So a part that lies about its size either
    fails its checksum or is cut short, and the copy's sizes are true.
    """
    if data.count(b"PK\x01\x02") > _MAX_PARTS:
        raise _too_intricate()
    copy = _Metered()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(copy, "w") as target:
        parts = {part.filename: part for part in source.infolist()}
        if sum(part.file_size for part in parts.values()) > limits.MAX_UNPACKED_BYTES:
            raise InputError(
                f"The workbook unpacks to more than {limits.MAX_UNPACKED_BYTES // limits.MB} MB, "
                "which is the limit. Save fewer rows, columns or sheets."
            )
        if not any(name.startswith("xl/") and name.endswith(".xml") for name in parts):
            raise InputError(
                "The file is a zip archive, but no xlsx workbook. Save the table as CSV or xlsx."
            )
        for name, part in parts.items():
            if name.startswith(_UNUSED_PARTS):
                continue
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile("other compressions cannot be unpacked a chunk at a time")
            census = _Census()
            with source.open(part) as reader, target.open(name, "w") as writer:
                while chunk := reader.read(_CHUNK):
                    census.feed(chunk)
                    writer.write(chunk)
    return copy
