import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
import requests
from websockets.sync.client import connect

from bayeslab import InputError
from bayeslab.hosting import nginx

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
    def websocket(self):
        """Like Safari, it sends cookies but no password."""
        cookies = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        url = self.address.replace("http", "ws", 1) + "/_stcore/stream"
        with connect(url, additional_headers={"Cookie": cookies}, proxy=None) as socket:
            for header in socket.response.headers.get_all("Set-Cookie"):
                name, value = header.split(";")[0].split("=", 1)
                next(cookie for cookie in self.cookies if cookie.name == name).value = value
            yield socket
