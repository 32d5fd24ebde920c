"""The browser's scripts and Plotly, served from this process so that the app needs no internet."""

import gzip
import hashlib
import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response
from streamlit import config

from bayeslab.figures import palette

FOLDER = "lab-assets"
_TYPES = {".js": "text/javascript", ".css": "text/css"}


def base_path() -> str:
    """The sub-path that the app is served under, such as "/bayes", or else ""."""
    return f"/{config.get_option('server.baseUrlPath').strip('/')}".rstrip("/")


@cache
def _files() -> dict[str, bytes]:
    plotly = Path(find_spec("plotly").origin).parent / "package_data" / ("plotly.min.js")  # type: ignore[arg-type, union-attr]
    paths = [*sorted((Path(__file__).parent / "static").iterdir()), plotly]
    colours = f"export const DARK = {json.dumps(palette.DARK)};"
    return {path.name: path.read_bytes() for path in paths if path.suffix in _TYPES} | {
        "palette.js": colours.encode()
    }


@cache
def version() -> str:
    """Part of every asset's address. It changes with their content, so browsers can keep them for good."""
    return hashlib.sha256(b"".join(_files().values())).hexdigest()[:12]


@cache
def compressed(name: str) -> bytes:
    return gzip.compress(_files()[name], 6)


def serve(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in _files():
        return Response(status_code=404)
    current = request.path_params["version"] == version()
    headers = {
        "Cache-Control": "public, max-age=31536000, immutable" if current else "no-store",
        "Vary": "Accept-Encoding",
    }
    if "gzip" in request.headers.get("accept-encoding", ""):
        return Response(
            compressed(name), 200, headers | {"Content-Encoding": "gzip"}, _TYPES[Path(name).suffix]
        )
    return Response(_files()[name], 200, headers, _TYPES[Path(name).suffix])


def loader(module: str) -> str:
    """A component's whole script: it hands over to a module in `static`, which the browser has cached."""
    base = json.dumps(f"{base_path()}/") if base_path() else '"."'
    return (
        f'const url = new URL("{FOLDER}/{version()}/{module}.js", new URL({base}, location.href));\n'
        "export default (component) => { import(url.href).then((module) => module.default(component)); };"
    )
