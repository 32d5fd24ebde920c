import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
import requests
from websockets.sync.client import connect

from bayeslab import InputError
from bayeslab.hosting import nginx
from tests.browser.driver import free_port

ROOT = Path(__file__).parents[2]
STUB = [sys.executable, str(Path(__file__).with_name("stub.py"))]


def need_nginx():
    try:
        return nginx.find()
    except InputError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(requests.ConnectionError):
            if result := condition():
                return result
        time.sleep(0.05)
    pytest.fail("It never happened.")


def ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextmanager
def running(command, **options):
    process = subprocess.Popen(command, **options)
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(30)
        finally:
            process.kill()


def supervisor(port, count, base="", password=None, worker=STUB, patience=5):
    need_nginx()
    arguments = ("127.0.0.1", port), count, base, password, worker
    script = (
        f"from bayeslab.hosting import pool; pool.children.PATIENCE = {patience}; pool.run(*{arguments!r})"
    )
    return [sys.executable, "-c", script]


@contextmanager
def pool_of(count, cold, base="", password=None, patience=5):
    port = free_port()
    command = supervisor(port, count, base, password, patience=patience)
    with running(command, env=os.environ | {"STUB_COLD": str(cold)}) as process:
        address = f"http://127.0.0.1:{port}{base}"
        eventually(lambda: Client(address).status("/ready") == 200)
        family = psutil.Process(process.pid).children(recursive=True)
        folder = next(
            Path(word).parent for each in family for word in each.cmdline() if word.endswith(".sock")
        )
        yield SimpleNamespace(
            address=address, port=port, process=process, cold=cold, family=family, folder=folder
        )


class Client(requests.Session):
    """One browser's cookies, over HTTP and websockets."""

    def __init__(self, address, auth=None):
        super().__init__()
        self.address, self.auth, self.trust_env = address, auth, False

    def request(self, method, url, **options):
        return super().request(method, self.address + url, timeout=30, **options)

    def status(self, path):
        return self.get(path).status_code

    def worker(self):
        return self.get("/laplace").json()["name"]

    @contextmanager
    def websocket(self, **options):
        """Like Safari, it sends cookies but no password."""
        cookies = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        url = self.address.replace("http", "ws", 1) + "/_stcore/stream"
        with connect(url, additional_headers={"Cookie": cookies}, proxy=None, **options) as socket:
            for header in socket.response.headers.get_all("Set-Cookie"):
                name, value = header.split(";")[0].split("=", 1)
                next(cookie for cookie in self.cookies if cookie.name == name).value = value
            yield socket
