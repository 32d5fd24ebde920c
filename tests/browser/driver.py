"""Starting a real server, and using its pages as a visitor does."""

import os
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

BIN = Path(sys.executable).parent
PATIENCE = 120_000  # Milliseconds. A cold server may have to compile first.


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(url, process, seconds=300):
    deadline = time.monotonic() + seconds
    while process.poll() is None and time.monotonic() < deadline:
        try:
            return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=5).close()
        except OSError:
            time.sleep(0.2)
    raise RuntimeError(f"{url} never answered")


@contextmanager
def serving(command=None, until="ready", env=None):
    """Run `bayeslab`, or a command that takes the port last, from an empty folder. Yields its address."""
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        command = [*(command or [BIN / "bayeslab", "--port"]), str(port)]
        process = subprocess.Popen(command, cwd=folder, env={**os.environ, **(env or {})})
        try:
            wait_for(f"http://127.0.0.1:{port}/{until}", process)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()
            try:
                process.wait(30)
            except subprocess.TimeoutExpired:
                process.kill()


class Visitor:
    """One browser tab."""

    def __init__(self, page, address):
        self.page, self.address, self.errors = page, address, []
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.add_init_script("window.paints = 0; addEventListener('lab-painted', () => window.paints++)")

    def open(self, link):
        self.page.goto(f"{self.address}/{link}")
        self.page.wait_for_function("window.paints > 0")
        return self.settle()

    def settle(self):
        self.page.wait_for_selector("[data-test-script-state=notRunning]")
        return self

    @contextmanager
    def repaint(self):
        """Wait until what is done inside has brought a new board from the server."""
        before = self.page.evaluate("window.paints")
        yield
        self.page.wait_for_function(f"window.paints > {before}", timeout=60_000)
        self.settle()

    def nudge(self, key, button="ArrowRight"):
        """Move a slider one step, by keyboard."""
        with self.repaint():
            self.page.locator(f".st-key-{key}").get_by_role("slider").press(button)

    def press(self, name):
        with self.repaint():
            self.page.get_by_role("button", name=name).click()

    def go_to(self, title):
        with self.repaint():
            self.page.get_by_role("link", name=title, exact=True).click()

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.page.url).query, keep_blank_values=True))

    @property
    def caption(self):
        return self.page.inner_text(".lab-caption")

    def picture(self, chart=None):
        """The outline of everything that is drawn, in one chart or in all."""
        charts = self.page.locator(".lab-plot")
        shapes = (charts if chart is None else charts.nth(chart)).locator(
            ".scatterlayer path, .barlayer path"
        )
        return shapes.evaluate_all(
            "shapes => shapes.map(s => [s.getAttribute('d'), s.getAttribute('transform')])"
        )

    def trace(self, chart, name):
        """The points of a named trace, as Plotly holds them."""
        script = (
            "(plot, name) => { const t = plot.data.find(t => t.name === name); return [...t.x].map((x, i) "
            "=> [x, t.y[i]]) }"
        )
        return self.page.locator(".lab-plot").nth(chart).evaluate(script, name)

    def pixel(self, chart, x, y):
        """Where a point of a chart is on the screen."""
        script = """(plot, [x, y]) => {
            const { xaxis, yaxis } = plot._fullLayout, box = plot.getBoundingClientRect();
            return [box.left + xaxis._offset + xaxis.d2p(x), box.top + yaxis._offset + yaxis.d2p(y)];
        }"""
        return self.page.locator(".lab-plot").nth(chart).evaluate(script, [x, y])

    def drag(self, chart, start, end):
        self.page.mouse.move(*self.pixel(chart, *start))
        self.page.mouse.down()
        self.page.mouse.move(*self.pixel(chart, *end), steps=5)
        self.page.mouse.up()
