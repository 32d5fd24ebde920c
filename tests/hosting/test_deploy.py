"""What is handed to whoever installs the app: the nginx site, the systemd unit and the wheel."""

import os
import re
import shlex
import ssl
import subprocess
import sys
import zipfile
from contextlib import ExitStack

import pytest
from websockets.exceptions import InvalidStatus

from bayeslab.hosting import cli, nginx
from tests.browser.driver import free_port
from tests.hosting.helpers import ROOT, STUB, Client, eventually, need_nginx, pool_of, running

SITE = (ROOT / "deploy" / "nginx.conf").read_text()


def test_the_site_in_deploy_is_what_the_manual_says_to_print(capsys):
    command = re.search(r"bayeslab (--print-nginx 192.*?) >", (ROOT / "docs" / "hosting.md").read_text())[1]
    cli.main(shlex.split(command))
    assert capsys.readouterr().out == SITE


def test_the_site_serves_two_machines_with_its_password_switched_on(tmp_path):
    need_nginx()
    front, *ports = free_port(), str(free_port()), str(free_port())
    (tmp_path / "passwords").write_text("student:{PLAIN}prior\n")
    site = SITE.replace("# auth_basic", "auth_basic").replace("listen 80", f"listen 127.0.0.1:{front}")
    site = site.replace("/etc/nginx/bayeslab.htpasswd", f"{tmp_path}/passwords")
    site = site.replace("/var/lib/nginx/bayeslab", f"{tmp_path}/files")
    for example, port in zip(("192.0.2.11:8501", "192.0.2.12:8501"), ports, strict=True):
        here = f"127.0.0.1:{port}"
        site = site.replace(example, here).replace(re.escape(example), re.escape(here))
    assert "192.0." not in site

    address = f"http://127.0.0.1:{front}/bayes"
    with ExitStack() as stack:
        environment = os.environ | {"STUB_COLD": str(tmp_path)}
        machines = {
            port: stack.enter_context(running([*STUB, port, "/bayes"], env=environment)) for port in ports
        }
        for port in ports:
            eventually(Client(f"http://127.0.0.1:{port}/bayes").worker)
        stack.enter_context(running(nginx.command(tmp_path, site)))
        stranger = Client(address)
        assert eventually(lambda: stranger.status("/ready")) == 200
        assert stranger.status("/") == 401
        with pytest.raises(InvalidStatus, match="401"), stranger.websocket():
            pass

        students = [Client(address, ("student", "prior")) for _ in range(4)]
        homes = [student.worker() for student in students]
        assert set(homes) == set(ports)
        assert [student.worker() for student in reversed(students)] == homes[::-1]
        for path in ("/join/ABCD", "/lab-poll/ABCD"):
            assert {student.get(path).json()["name"] for student in students} == {ports[0]}
        assert len({student.get("/lab-board/1/map").json()["id"] for student in students}) == 1
        assert stranger.status("/lab-board/1/map") == 401
        (tmp_path / ports[0]).touch()  # One machine is warming up.
        assert {stranger.status("/ready") for _ in range(4)} == {200}
        for port, machine in machines.items():
            assert all(student.worker() in ports[ports.index(port) :] for student in students)
            machine.kill()
            machine.wait()
        waiting = students[0].get("/")
        assert (waiting.status_code, waiting.headers["Refresh"]) == (503, "3")


def test_the_manuals_https_block_carries_pages_uploads_and_websockets(tmp_path):
    block = re.search(r"```nginx\n(.*?)```", (ROOT / "docs" / "hosting.md").read_text(), re.DOTALL)[1]
    key, certificate, port = tmp_path / "key", tmp_path / "certificate", free_port()
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=class -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    with pool_of(2, tmp_path, "/bayes", "prior") as pool:
        tls = f"listen 127.0.0.1:{port} ssl; ssl_certificate {certificate}; ssl_certificate_key {key};"
        with running(nginx.command(tmp_path, f"server {{ {tls} {block.replace('8501', str(pool.port))} }}")):
            student = Client(f"https://127.0.0.1:{port}/bayes", ("student", "prior"))
            student.verify = str(certificate)
            page = eventually(lambda: student.get("/").json())
            assert (page["host"], page["scheme"]) == (f"127.0.0.1:{port}", "https")
            assert [cookie.secure for cookie in student.cookies if "class" in cookie.name] == [True]
            assert student.put("/upload", data=bytes(10 * 2**20)).json()["received"] == 10 * 2**20
            with student.websocket(ssl=ssl.create_default_context(cafile=certificate)) as stream:
                assert stream.recv() == page["name"]


def test_the_unit_and_the_image_use_flags_that_exist():
    unit = (ROOT / "deploy" / "bayeslab.service").read_text()
    image = (ROOT / "deploy" / "Dockerfile").read_text()
    for words in (
        re.search(r"^ExecStart=\S+ (.*)", unit, re.MULTILINE)[1].split(),
        re.findall(r'"(.*?)"', image[image.index("ENTRYPOINT") :])[1:],
    ):
        args = cli._parser().parse_args(words)
        assert (args.host, args.port, args.workers) == ("0.0.0.0", 8501, 2)


def test_the_wheel_has_every_file_and_serves_from_another_folder(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
        names = set(wheel.namelist())
    wanted = [".streamlit/config.toml", "pages/tour.toml", "data/penguins.csv", "hosting/site.conf"]
    static = (ROOT / "bayeslab" / "app").rglob("static/*.*")
    wanted += [file.relative_to(ROOT / "bayeslab").as_posix() for file in static]
    assert {f"bayeslab/{name}" for name in wanted} <= names

    with (site / "bayeslab" / "app" / "static" / "board.css").open("a") as style:
        style.write("/* From the wheel */")
    port = free_port()
    command = [sys.executable, "-m", "bayeslab.hosting", "--port", str(port), "--base-path", "bayes/"]
    environment = os.environ | {"PYTHONPATH": str(site)}
    with running(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True) as server:
        address = f"http://127.0.0.1:{port}/bayes"
        assert server.stdout.readline() == f"BayesLab is at {address}/\n"
        visitor = Client(address)
        assert eventually(lambda: visitor.get("/lab-assets/any/board.css").text).endswith(
            "/* From the wheel */"
        )
        assert visitor.get("/ready").text in ("warming up", "ready")
        assert visitor.status("/laplace") == 200
