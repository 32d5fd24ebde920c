"""One process of the app. A pool runs it as `python -m bayeslab.hosting.worker SOCKET BASE_PATH`."""

import socket
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from bayeslab import runtime
from bayeslab.hosting import process

if TYPE_CHECKING:
    from starlette.types import ASGIApp, Receive, Scope, Send

_PING_SECONDS = 30  # Keeps proxies from closing a quiet websocket, and finds laptops that were shut.


def check_tour() -> None:
    """Raises InputError if $BAYESLAB_TOUR names a faulty file."""
    from bayeslab.app import tour

    tour.stops()


def fill_cache() -> bool:
    """Compile what a server's warm-up compiles. Returns whether it could be kept."""
    from bayeslab.app.boards import warmup

    if kept := runtime.keep_compiled_code():
        warmup.warm(threading.Event())
    return kept


def _compressing(app: "ASGIApp", prefix: str) -> "ASGIApp":
    """Streamlit sends its scripts uncompressed, to save the work. Behind nginx's cache that is done once."""
    from starlette.middleware.gzip import GZipMiddleware

    compressed = GZipMiddleware(app, compresslevel=6)

    async def either(scope: "Scope", receive: "Receive", send: "Send") -> None:
        await (compressed if scope.get("path", "").startswith(prefix) else app)(scope, receive, send)

    return either


def serve(listener: socket.socket, base: str) -> None:
    """Serve until SIGINT or SIGTERM."""
    import uvicorn
    from streamlit import config

    from bayeslab.hosting.configure import create_app

    options: dict[str, object] = {"server.baseUrlPath": base.strip("/")}
    proxied = isinstance(address := listener.getsockname(), str)
    if not proxied:
        options |= {"server.address": address[0], "server.port": address[1]}
    app = create_app(options)
    ping = int(config.get_option("server.websocketPingInterval") or _PING_SECONDS)
    settings = uvicorn.Config(
        _compressing(app, f"{base}/static/") if proxied else app,
        log_level="warning",
        access_log=False,
        server_header=False,
        forwarded_allow_ips="*" if proxied else None,  # Only our nginx can reach a worker's socket.
        ws_per_message_deflate=config.get_option("server.enableWebsocketCompression"),
        ws_ping_interval=ping,
        ws_ping_timeout=ping,
        timeout_graceful_shutdown=3,
    )
    uvicorn.Server(settings).run([listener])


def _main(path: str, base: str) -> None:
    process.tune()
    import bayeslab.app.server  # noqa: F401  Slow, and until there is a socket nginx uses the other workers.

    Path(path).unlink(missing_ok=True)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(path)
    serve(listener, base)


if __name__ == "__main__":
    _main(*sys.argv[1:])
