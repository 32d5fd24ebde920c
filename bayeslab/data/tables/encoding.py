"""From bytes to text."""

import codecs
import re

from bayeslab.errors import InputError

_FORMATS = "Save the table as CSV or xlsx."
_OTHER_FILES = {
    b"\xd0\xcf\x11\xe0": "an old Excel (.xls) or password-protected workbook",
    b"%PDF-": "a PDF document",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"\x1f\x8b": "a compressed archive",
    b"PAR1\x15": "a Parquet file",
    b"\x93NUMPY": "a NumPy array",
    b"{\\rtf": "a rich-text document",
}
# The mark of UTF-32 LE starts with that of UTF-16 LE, so it is tried first.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_LEGACY = [
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "mac_roman", "cp850"),
    *("cp932", "gb18030", "cp949", "big5"),
]
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19\x1c-\x1f]")
# What other encodings look like when read as Windows-1252: runs of accents, or symbols inside words.
_NOT_WESTERN = re.compile(r"[^\x00-\x7f]{4}|[A-Za-z][\xa1-\xb3\xb6\xb8-\xbf‚ƒ„†‡ˆ‰‹˜›ŽŸ][a-z]|[a-z][ŠŒŽŸ]")
_SAMPLE = 65_536


def decode(data: bytes) -> tuple[str, str, list[str]]:
    """The text, the name of its encoding, and a note if that was a guess."""
    for start, kind in _OTHER_FILES.items():
        if data.startswith(start):
            raise InputError(f"The file is {kind}, which cannot be read. {_FORMATS}")
    notes = []
    encoding = _wide_encoding(data)
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        if encoding:
            raise InputError(f"The file starts as {encoding.upper()} text, but is damaged.") from None
        encoding = _guess_encoding(data)
        text = data.decode(encoding, errors="replace")
        notes.append(f"The text was read as {encoding}. If names look wrong, save the file as UTF-8.")
    start_of_text = text[:_SAMPLE]
    if len(_CONTROL.findall(start_of_text)) > 0.02 * len(start_of_text):
        raise InputError(f"The file is neither text nor an xlsx workbook. {_FORMATS}")
    if re.match(r'\s*(?:<(?:\?xml|!doctype|html|table)|[\[{]\s*[\[{"])', start_of_text, re.IGNORECASE):
        raise InputError(f"The file holds HTML, XML or JSON, which cannot be read. {_FORMATS}")
    return text.lstrip("\ufeff"), encoding or "utf-8", notes


def _wide_encoding(data: bytes) -> str | None:
    """UTF-16 or UTF-32, from a byte-order mark or from the zero bytes beside each digit."""
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return encoding
    sample = data[:4096]
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) / 4 and min(even, odd) < len(sample) / 20:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _guess_encoding(data: bytes) -> str:
    """Windows-1252 wherever it reads well: a table has too few words for statistics to overrule it."""
    start = re.search(rb"[\x80-\xff]", data)
    offset = max(0, start.start() - 100) if start else 0
    pieces = re.split(rb"[\r\n\t,;]", data[offset : offset + _SAMPLE])
    words = b" ".join(dict.fromkeys(piece for piece in pieces if not piece.isascii()))
    western = words.decode("cp1252", errors="replace")
    if "\ufffd" not in western and not _NOT_WESTERN.search(western):
        return "cp1252"

    from charset_normalizer import from_bytes

    best = from_bytes(words, cp_isolation=_LEGACY, preemptive_behaviour=False).best()
    return best.encoding if best else "cp1252"
