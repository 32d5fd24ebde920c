"""What a worker in a pool adds to the app, for its nginx and its supervisor."""

from starlette.middleware.gzip import GZipMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send


def for_pool(app: ASGIApp, base: str) -> ASGIApp:
    """Compress Streamlit's scripts, which nginx then keeps, and report the open websockets with `/ready`."""
    compressed, websockets = GZipMiddleware(app, compresslevel=6), 0

    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        nonlocal websockets

        async def report(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], (b"websockets", b"%d" % websockets)]
            await send(message)

        path, is_websocket = scope.get("path", ""), scope["type"] == "websocket"
        websockets += is_websocket
        try:
            chosen = compressed if path.startswith(f"{base}/static/") else app
            await chosen(scope, receive, report if path == f"{base}/ready" else send)
        finally:
            websockets -= is_websocket

    return wrapped
