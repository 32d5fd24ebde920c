"""A scene: a page, all its settings and the table in use, as one JSON file.

Settings are spelled as in a link and checked by the same controls. Unlike a link, a scene names every one of
them, so it does not depend on any default. Numbers are written in full, and read back bit for bit.
"""

import json
import re
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from bayeslab.app.settings import CONTROLS, Settings, defaults
from bayeslab.arrays import Floats
from bayeslab.data.tables import Table, limits
from bayeslab.data.tables.cells import LONGEST_NAME, listing, quote, shorten
from bayeslab.errors import InputError

FORMAT, VERSION = "bayeslab-scene", 1
_MOST_NOTES, _LONGEST_NOTE = 30, 1000
_LONGEST_NAME = LONGEST_NAME + 10  # The reader numbers a repeated name after it has shortened it.
_MOST_VALUES = 3 * limits.MAX_ROWS + 50_000  # Two features and a label for each row, and all the rest.
_SURROGATE = re.compile("[\ud800-\udfff]")  # JSON can spell half a character, which no page can show.


class Scene(NamedTuple):
    page: str
    settings: Settings
    notes: tuple[str, ...] = ()  # What could not be used.


def write_scene(page: str, settings: Settings) -> bytes:
    """A table that is not in use is left out, so that sharing a scene never gives one away by accident."""
    values = {key: getattr(settings, key) for key in CONTROLS}
    spelled = {key: None if value is None else CONTROLS[key].write(value) for key, value in values.items()}
    table = settings.table if settings.dataset == "upload" else None
    scene = {"format": FORMAT, "version": VERSION, "page": page, "settings": spelled}
    return (_laid_out(scene | {"table": table and _table_parts(table)}) + "\n").encode()


def _table_parts(table: Table) -> dict[str, Any]:
    return {
        "columns": table.columns[:2],
        "label": table.label,
        "classes": table.classes,
        "notes": [shorten(note, _LONGEST_NOTE) for note in table.notes[:_MOST_NOTES]],
        "dropped": table.dropped,
        "x": table.X.T[:2].tolist(),
        "y": table.y.tolist(),
    }


def _laid_out(value: Any, indent: str = "") -> str:
    """JSON with a line for each key. A line for each number, as `indent` gives, could pass the size limit."""
    if not isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    lines = (f'{indent}  "{key}": {_laid_out(item, indent + "  ")}' for key, item in value.items())
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


def looks_like_scene(data: bytes) -> bool:
    """Whether a file starts as a JSON object does, which no table does."""
    start = data[:1000].decode(json.detect_encoding(data), errors="ignore")
    return bool(re.match(r'\s*\{\s*"', start))


def read_scene(data: bytes, pages: Collection[str]) -> Scene:
    """Open a scene of one of these pages, or raise `InputError`."""
    scene = _parse(data)
    if not isinstance(scene, dict) or scene.get("format") != FORMAT:
        raise InputError("The file is JSON, but not a BayesLab scene. A table must be CSV, text or xlsx.")
    version, page = scene.get("version"), scene.get("page")
    if not (isinstance(version, float) and version.is_integer() and version >= 1):
        raise _damaged("version", "a whole number from 1")
    if version > VERSION:
        raise InputError(
            f"The scene is in format {version:g}, and this BayesLab reads up to format {VERSION}. "
            "Open it in a newer release."
        )
    if not isinstance(page, str):
        raise _damaged("page", "the name of a page")
    if page not in pages:
        raise InputError(f"The scene is of the page {_quoted(page)}, which this BayesLab does not have.")
    settings, notes = _read_settings(scene.get("settings"))
    table = None if scene.get("table") is None else _read_table(scene["table"])
    return Scene(page, settings.but(table=table), notes)


def _parse(data: bytes) -> Any:
    limits.check_bytes(len(data))
    if sum(map(data.count, (b",", b"[", b"{"))) > _MOST_VALUES:
        raise InputError(f"The file holds more than a scene can: the limit is {limits.MAX_ROWS:,} rows.")
    try:
        return json.loads(data, parse_int=float)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise InputError(f"The file is not a scene, or is damaged: it is not JSON at {where}.") from None
    except (ValueError, RecursionError):
        raise InputError("The file is not a scene, or is damaged: it is not JSON in UTF-8.") from None


def _damaged(part: str, expects: str) -> InputError:
    return InputError(f"The scene is damaged: “{part}” must be {expects}.")


def _quoted(value: Any) -> str:
    text = "…" if isinstance(value, list | dict) else value if isinstance(value, str) else json.dumps(value)
    return quote(_SURROGATE.sub("\ufffd", text[:100]))


def _read_settings(given: Any) -> tuple[Settings, tuple[str, ...]]:
    """A setting that the scene lacks takes its default. One that this release lacks is left out."""
    if not isinstance(given, dict):
        raise _damaged("settings", "an object")
    values = {key: _read_setting(key, value) for key, value in given.items() if key in CONTROLS}
    settings = defaults(values.get("dataset", Settings().dataset)).but(**values)
    if unknown := [_quoted(key) for key in given if key not in CONTROLS]:
        names = listing(unknown, most=5)
        return settings, (f"The scene also sets {names}, which this BayesLab does not have and ignores.",)
    return settings, ()


def _read_setting(key: str, value: Any) -> Any:
    if value is None and CONTROLS[key].default is None:
        return None
    try:
        if not isinstance(value, str | float | bool):
            raise ValueError(key)
        return CONTROLS[key].read(value if isinstance(value, str) else json.dumps(value))
    except ValueError:
        expects = CONTROLS[key].expects
        raise InputError(f"The scene sets {key} to {_quoted(value)}, but it must be {expects}.") from None


def _read_table(parts: Any) -> Table:
    if not isinstance(parts, dict):
        raise _damaged("table", "an object")
    columns = _texts(parts.get("columns"), "columns", range(1, 3), _LONGEST_NAME)
    (label,) = _texts([parts.get("label")], "label", range(1, 2), _LONGEST_NAME)
    zero, one = _texts(parts.get("classes"), "classes", range(2, 3), _LONGEST_NAME)
    notes = _texts(parts.get("notes", []), "notes", range(_MOST_NOTES + 1), _LONGEST_NOTE)
    y, x = _numbers(parts.get("y"), "y"), parts.get("x")
    if not len(y) or y.min() < 0 or y.max() > 1:
        raise _damaged("y", "a list of labels from 0 to 1")
    features = [_numbers(part, "x") for part in x] if isinstance(x, list) and len(x) == len(columns) else []
    if {len(feature) for feature in features} != {len(y)}:
        raise _damaged("x", "a list for each column, each as long as “y”")
    dropped = _numbers(parts.get("dropped", []), "dropped")
    if np.any(dropped != dropped.round().clip(1, 1e9)):
        raise _damaged("dropped", "a list of row numbers")
    X = np.column_stack(features)
    limits.check_drawable(X, columns)
    X.flags.writeable = y.flags.writeable = False
    return Table(X, y, columns, label, (zero, one), tuple(dropped.astype(int).tolist()), notes)


def _texts(items: Any, part: str, count: range, longest: int) -> tuple[str, ...]:
    if not (isinstance(items, list) and len(items) in count):
        size = count[0] if len(count) == 1 else f"{count[0]} to {count[-1]}"
        raise _damaged(part, f"a list of {size} texts")
    if not all(isinstance(item, str) and len(item) <= longest for item in items):
        raise _damaged(part, f"text of at most {longest:,} characters")
    return tuple(_SURROGATE.sub("\ufffd", item) for item in items)


def _numbers(items: Any, part: str) -> Floats:
    if isinstance(items, list) and len(items) > limits.MAX_ROWS:
        raise limits.too_many_rows()
    if not isinstance(items, list) or set(map(type, items)) - {float} or not np.isfinite(items).all():
        raise _damaged(part, "made of finite numbers")
    return np.array(items, dtype=float)
