"""The guided tour: a list of links, each with a few words. It is tour.toml, or else $BAYESLAB_TOUR."""

import os
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from bayeslab.app import lecture
from bayeslab.app.controls import Number, PointList, Slug
from bayeslab.app.links import read_link
from bayeslab.app.settings import CONTROLS, Settings
from bayeslab.errors import InputError

_LARGEST_FILE = 2**20
_NOT_SLIDERS = ("across", "up", "projector")
_FIELDS = {"name": str, "title": str, "link": str, "see": str, "section": str, "move": list}


@dataclass(frozen=True)
class Stop:
    name: str
    title: str
    page: str
    query: dict[str, str]
    see: str
    section: str
    move: tuple[str, ...]  # The controls that stand by the board.

    @property
    def settings(self) -> Settings:
        return read_link(self.query)[0]


def _stop(entry: Any) -> Stop:
    if not isinstance(entry, dict):
        raise ValueError("it must be a [[stop]] table")
    for key, value in entry.items():
        if key not in _FIELDS:
            raise ValueError(f"{key!r} is not one of {', '.join(_FIELDS)}")
        if not isinstance(value, _FIELDS[key]):
            raise ValueError(f"{key} must be {'a list' if key == 'move' else 'text in quotes'}")
    if missing := [key for key in ("name", "title", "link") if not entry.get(key)]:
        raise ValueError(f"it has no {missing[0]}")
    try:
        name = CONTROLS["stop"].read(entry["name"])
    except ValueError:
        raise ValueError(f"its name must be {CONTROLS['stop'].expects}") from None
    pages = lecture.pages()
    link = urlsplit(entry["link"].strip())
    page, query = (
        link.path.rsplit("/", 1)[-1],
        dict(parse_qsl(link.query, keep_blank_values=True)) | {"stop": name},
    )
    settings, problems = read_link(query)
    if page not in pages:
        raise ValueError(f"there is no page {page!r}")
    if problems:
        raise ValueError(
            problems[0].removesuffix(" Its default is used.").removesuffix(" It is ignored.").rstrip(".")
        )
    if settings.view not in ("", *(view.slug for view in pages[page].views)):
        raise ValueError(f"the page has no view {settings.view!r}")
    for key in entry.get("move", []):
        control = CONTROLS.get(key) if isinstance(key, str) else None
        if control is None or type(control) in (Number, PointList, Slug) or key in _NOT_SLIDERS:
            raise ValueError(f"move lists {key!r}, which is not a control")
    move = tuple(dict.fromkeys(entry.get("move", pages[page].view(settings.view).controls)))
    return Stop(
        name,
        entry["title"],
        page,
        query,
        " ".join(entry.get("see", "").split()),
        entry.get("section", ""),
        move,
    )


def read_tour(path: Path) -> tuple[Stop, ...]:
    """The stops of a tour file. Any fault in it is an InputError that names the stop."""
    try:
        with path.open("rb") as file:
            raw = file.read(_LARGEST_FILE + 1)
        if len(raw) > _LARGEST_FILE:
            raise ValueError("it is over 1 MB")
        encoding = "utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
        entries = tomllib.loads(raw.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")).get("stop")
    except UnicodeError:
        raise InputError(f"The tour {path.name} is not UTF-8 text. Save it as UTF-8.") from None
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(
            f"The tour {path.name} cannot be read: {getattr(error, 'strerror', None) or error}."
        ) from None
    if not entries or not isinstance(entries, list):
        raise InputError(f"The tour {path.name} has no [[stop]].")
    stops: dict[str, Stop] = {}
    for number, entry in enumerate(entries, 1):
        try:
            stop = _stop(entry)
            if stops.setdefault(stop.name, stop) is not stop:
                raise ValueError(f"an earlier stop is also named {stop.name!r}")
        except ValueError as error:
            raise InputError(f"Stop {number} of the tour {path.name}: {error}.") from None
    return tuple(stops.values())


@cache
def stops() -> tuple[Stop, ...]:
    return read_tour(Path(os.environ.get("BAYESLAB_TOUR") or lecture.current().tours["full"]))


def find(name: str) -> Stop | None:
    return next((stop for stop in stops() if stop.name == name), None)
