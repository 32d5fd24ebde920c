"""The web application: Streamlit, plus /ready, the browser's scripts, and a warm-up in the background."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import streamlit as st
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from streamlit import net_util

from bayeslab.app import assets, lecture
from bayeslab.app.boards import routes as boards
from bayeslab.app.boards import warmup
from bayeslab.app.shell import studies
from bayeslab.app.shell.screen import main as main


def parts(taught: lecture.Lecture) -> dict[str, Any]:
    """The arguments of `st.App`. Streamlit does not put routes under its base path, so this does."""
    # To judge a websocket from a foreign origin, Streamlit would ask the internet for this machine's address.
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
    lecture.teach(taught)
    base = assets.base_path()
    routes = [
        Route(f"{base}/ready", _ready),
        *assets.routes(base),
        *boards.routes(base),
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
