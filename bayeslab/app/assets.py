"""The browser's scripts and Plotly, served from this process so that the app needs no internet."""

import hashlib
import json
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from streamlit import config

from bayeslab.app import lecture
from bayeslab.app.figures import palette

FOLDER = "lab-assets"
STATIC = Path(__file__).with_name("static")
PLOTLY = Path(find_spec("plotly").origin).with_name("package_data")  # type: ignore[arg-type, union-attr]
FOR_GOOD = "public, max-age=31536000, immutable"


def base_path() -> str:
    """The sub-path that the app is served under, such as "/bayes", or else ""."""
    return f"/{config.get_option('server.baseUrlPath').strip('/')}".rstrip("/")


@cache
def release() -> str:
    """Part of the address of every script and board. It changes with all that makes them."""
    folders = {Path(__file__).parents[1], *(tour.parent for tour in lecture.current().tours.values())}
    files = (
        file for folder in sorted(folders) for file in sorted(folder.rglob("*.*")) if file.suffix != ".pyc"
    )
    digest = hashlib.sha256(" ".join(map(version, ("jax", "numpy", "plotly", "streamlit"))).encode())
    for file in filter(Path.is_file, files):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:12]


def address(name: str) -> str:
    return f"{base_path()}/{FOLDER}/{release()}/{name}"


def palette_module() -> str:
    return f"export const DARK = {json.dumps(palette.DARK)};"


def _kept(request: Request, response: Response) -> Response:
    current = request.path_params["release"] == release()
    response.headers["Cache-Control"] = FOR_GOOD if current else "no-store"
    return response


class _Files(StaticFiles):
    def get_directories(self, *_: Any) -> list[Any]:
        return [STATIC, PLOTLY]

    async def get_response(self, path: str, scope: Any) -> Response:
        return _kept(Request(scope), await super().get_response(path, scope))


def routes(base: str) -> list[BaseRoute]:
    folder = f"{base}/{FOLDER}/{{release}}"
    return [
        Route(
            f"{folder}/palette.js",
            lambda r: _kept(r, Response(palette_module(), media_type="text/javascript")),
        ),
        Mount(folder, _Files(), middleware=[Middleware(GZipMiddleware, compresslevel=3)]),
    ]


def loader(module: str) -> str:
    """A component's whole script: it hands over to a module in `static`, which the browser has cached."""
    base = json.dumps(f"{base_path()}/") if base_path() else '"."'
    return (
        f'const url = new URL("{FOLDER}/{release()}/{module}.js", new URL({base}, location.href));\n'
        "export default (component) => { import(url.href).then((module) => module.default(component)); };"
    )
