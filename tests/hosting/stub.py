"""A worker that starts at once and says who it is, for testing nginx and the supervisor.

Run: python stub.py SOCKET_OR_PORT BASE_PATH. It is warming up while the file $STUB_COLD/NAME exists.
"""

import os
import sys
import uuid
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, WebSocketRoute

from bayeslab.hosting.middleware import for_pool

where, base = sys.argv[1:]
name = Path(where).stem
received = 0
boards = []


async def ready(request):
    return Response(status_code=503 if Path(os.environ["STUB_COLD"], name).exists() else 200)


async def script(request):
    return Response(uuid.uuid4().hex, headers={"Cache-Control": "public, max-age=31536000"})


async def board(request):
    """Every reply differs, sets a cookie, and has the status and Cache-Control that the query names."""
    asked = request.query_params
    headers = {"Cache-Control": asked.get("keep", "public, max-age=31536000, immutable"), "Set-Cookie": "a=b"}
    boards.append(len(await request.body()))
    body = {"name": name, "id": uuid.uuid4().hex, "boards": len(boards), "length": boards[-1]}
    return JSONResponse(body, int(asked.get("status", 200)), headers | {"Vary": "Accept-Encoding"})


async def page(request):
    global received
    async for chunk in request.stream():
        received += len(chunk)
    passed_on = {"host": request.headers["host"], "scheme": request.headers.get("x-forwarded-proto")}
    return JSONResponse({"name": name, "pid": os.getpid(), "received": received, **passed_on})


async def stream(websocket):
    await websocket.accept()
    await websocket.send_text(name)
    await websocket.receive()


routes = [
    Route(f"{base}/ready", ready),
    Route(f"{base}/static/app.js", script),
    Route(base + "/lab-board/{release}/{page}", board, methods=["GET", "POST"]),
    WebSocketRoute(f"{base}/_stcore/stream", stream),
    Route(base + "/{rest:path}", page, methods=["GET", "PUT", "POST"]),
]
address = {"host": "127.0.0.1", "port": int(where)} if where.isdecimal() else {"uds": where}
uvicorn.run(
    for_pool(Starlette(routes=routes), base), log_level="critical", timeout_graceful_shutdown=1, **address
)
