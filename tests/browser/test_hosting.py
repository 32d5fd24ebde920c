"""A class as it is really hosted: nginx, two workers, a sub-path and a password."""

import re

import psutil
import pytest
from websockets.exceptions import InvalidStatus

from tests.browser.driver import BIN, free_port
from tests.hosting.helpers import Client, ended, eventually, need_nginx, running

PASSWORD = "wide prior"
ROWS = "".join(f"{i % 17},{i % 5},{'yes' if i % 17 + i % 3 > 9 else 'no'}\n" for i in range(73))


@pytest.fixture
def hosted(browser, tmp_path):
    need_nginx()
    (tmp_path / "password").write_text(PASSWORD + "\n")
    port = free_port()
    command = [BIN / "bayeslab", "--port", str(port), "--workers", "2", "--base-path", "/bayes/"]
    command += ["--password-file", "password"]
    with running(command, cwd=tmp_path) as process:
        address = f"http://127.0.0.1:{port}/bayes"
        student = Client(address, ("student", PASSWORD))
        eventually(lambda: student.status("/_stcore/health") == 200, 120)  # Pages do not wait for /ready.
        yield address, psutil.Process(process.pid)


def worker_number(visitor):
    (number,) = (each["value"] for each in visitor.page.context.cookies() if "worker" in each["name"])
    return number


def upload(visitor, name, rows):
    file = {"name": name, "mimeType": "text/csv", "buffer": f"hours,sleep,passed\n{rows}".encode()}
    with visitor.repaint():
        visitor.page.locator(".st-key-upload input[type=file]").set_input_files(file)
    visitor.page.get_by_text(f"{len(rows.splitlines())} rows").first.wait_for()


def test_a_student_uploads_loses_their_worker_and_carries_on(hosted, visit):
    address, supervisor = hosted
    stranger = Client(address)
    assert {stranger.status(path) for path in ("/", "/laplace", "/_stcore/health")} == {401}
    with pytest.raises(InvalidStatus, match="401"), stranger.websocket():
        pass
    student = Client(address, ("student", PASSWORD))
    script = re.search(r'src="\.(/static/js/.*?)"', student.get("/").text)[1]
    assert student.get(script).headers["Content-Encoding"] == "gzip"
    refused = student.put("/_stcore/upload_file/any/1", files={"file": b"x"})
    assert (refused.status_code, "XSRF" in refused.text) == (403, True)

    visitor = visit(
        "data?view=upload", address, http_credentials={"username": "student", "password": PASSWORD}
    )
    upload(visitor, "marks.csv", ROWS)
    visitor.go_to("Laplace")
    before = visitor.picture()
    visitor.nudge("prior_sd")
    assert visitor.picture() != before
    assert (visitor.query["dataset"], visitor.query["prior_sd"]) == ("upload", "3.05")

    visitor.open("laplace?dataset=moons&seed=7")
    visitor.nudge("prior_sd")
    link, picture, old = visitor.query, visitor.picture(), worker_number(visitor)
    (victim,) = (each for each in supervisor.children() if f"/{old}.sock" in " ".join(each.cmdline()))
    victim.kill()
    eventually(lambda: ended(victim))
    visitor.page.reload()
    visitor.page.wait_for_function("window.paints > 0")
    assert (visitor.settle().query, visitor.picture()) == (link, picture)
    assert visitor.page.locator(".st-key-prior_sd").get_by_role("slider").input_value() == "3.05"

    # The other worker accepts the XSRF token that the dead one issued.
    assert worker_number(visitor) != old
    visitor.open("data?view=upload")
    upload(visitor, "more.csv", ROWS * 2)
