"""The `bayeslab` command."""

import argparse

import uvicorn

from bayeslab.ui.server import create_app


def main() -> None:
    parser = argparse.ArgumentParser(prog="bayeslab", description="Serve the BayesLab lecture.")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8501)
    args = parser.parse_args()
    app = create_app({"server.address": args.host, "server.port": args.port})
    uvicorn.run(app, host=args.host, port=args.port, log_level="warning")
