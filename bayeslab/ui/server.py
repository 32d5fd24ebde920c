"""The web application: Streamlit, plus /ready, the browser's scripts, and a warm-up in the background."""

import os
import tomllib
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from streamlit import config, net_util
from streamlit.web import bootstrap

from bayeslab.ui import assets, studies, warmup
from bayeslab.ui.screen import main

_PACKAGE = Path(__file__).parents[1]


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        yield from (
            _flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]
        )


def create_app(options: Mapping[str, Any] | None = None) -> st.App:
    """The app for any ASGI server, run from any folder. `options` are Streamlit's, such as "server.port".

    They outrank Streamlit's environment variables, which outrank the project's config.toml.
    """
    files = (folder / ".streamlit" / "config.toml" for folder in (_PACKAGE, _PACKAGE.parent))
    chosen = dict(_flattened(tomllib.loads(next(filter(Path.exists, files)).read_text(encoding="utf-8"))))
    for key, option in config._config_options_template.items():
        if option.env_var in os.environ and not option.sensitive:
            text = os.environ[option.env_var]
            chosen[key] = (
                text.lower() in ("1", "true")
                if option.type is bool
                else int(text)
                if option.type is int
                else text
            )
    bootstrap.load_config_options(
        {key.replace(".", "_"): value for key, value in {**chosen, **(options or {})}.items()}
    )
    return st.App(main, **parts())


def parts() -> dict[str, Any]:
    """The arguments of `st.App`. Streamlit does not put routes under its base path, so this does."""
    # To judge a websocket from a foreign origin, Streamlit would ask the internet for this machine's address.
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
    base = assets.base_path()
    routes = [
        Route(f"{base}/ready", _ready),
        Route(f"{base}/{assets.FOLDER}/{{version}}/{{name}}", assets.serve),
    ]
    return {"lifespan": _lifespan, "routes": routes, "on_script_error": _apologise}


@asynccontextmanager
async def _lifespan(app: st.App) -> AsyncIterator[None]:
    with warmup.in_background():
        yield
    studies.close()


async def _ready(request: Request) -> Response:
    ready = warmup.done.is_set()
    return PlainTextResponse(
        "ready" if ready else "warming up", 200 if ready else 503, {"Cache-Control": "no-store"}
    )


def _apologise(error: Exception) -> bool:
    """Streamlit has logged the traceback. The visitor gets a sentence in its place."""
    st.error(
        "Something went wrong in this view, and the server's log has the details. Change a setting, or "
        "press Reset."
    )
    return True
