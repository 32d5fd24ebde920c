"""A line that is slow, cut, or comes back to another server. Nothing is lost, and no press is swallowed."""

import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from bayeslab.app import tour
from tests.browser.driver import PATIENCE, serving
from tests.browser.relay import Relay

TABLE = "mass,span,kind\n" + "".join(f"{i % 7 + i % 2},{i % 5 - i % 2},{'ab'[i % 2]}\n" for i in range(60))
MANY = "~".join(f"{i % 50 / 10 - 2:g}_{i // 50 - 2 + i % 2}_{i % 2}" for i in range(250))


@pytest.fixture
def relay(server):
    line = Relay(server)
    yield line
    line.close()


@contextmanager
def cut(tab, relay, then):
    """The line is down inside. After it, the page has been run by the server `then`, with nothing pressed."""
    relay.cut()
    tab.page.wait_for_selector("[data-test-connection-state]:not([data-test-connection-state=CONNECTED])")
    yield
    slider = tab.page.locator(".st-key-prior_sd").element_handle()
    relay.server = then
    tab.page.wait_for_selector("[data-test-connection-state=CONNECTED]")
    slider.wait_for_element_state("hidden")  # A new session has new widgets.
    tab.page.locator(".lab-caption").wait_for()
    tab.settle()


def upload(tab):
    with tab.repaint():
        tab.page.locator("[class*=st-key-table-file] input[type=file]").set_input_files(
            {"name": "birds.csv", "mimeType": "text/csv", "buffer": TABLE.encode()}
        )


def scene(tab):
    save = tab.page.get_by_text("Save the scene", exact=True)
    if not save.count():
        tab.page.get_by_text("Download and save").click()
    reply = tab.page.request.get(save.evaluate("label => label.closest('a').href"))
    assert reply.ok, reply.text()
    return reply.json()


def test_a_table_and_many_points_outlive_a_sleep_a_worker_and_a_reload(visit, relay, server):
    forgetful = {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "1", "BAYESLAB_WARM_UP": "0"}
    with serving(env=forgetful) as relay.server:
        first, student = relay.server, visit(f"data?view=upload&dataset=drawn&points={MANY}", relay.address)
        assert "points" not in student.query
        upload(student)
        student.page.wait_for_function("sessionStorage['bayeslab table']")
        table = scene(student)["table"]
        with cut(student, relay, first):
            time.sleep(2)
        assert scene(student)["table"] == table
        with student.repaint():
            student.page.go_back()
        student.page.get_by_text("Use this table").wait_for()
    with cut(student, relay, server):
        pass
    student.nudge("prior_sd")
    assert student.query["prior_sd"] == "3.05"
    assert scene(student)["settings"]["points"] == MANY

    student.open(student.page.url.removeprefix(f"{relay.address}/"))
    assert scene(student)["settings"]["points"] == MANY
    student.press("Use this table")
    assert scene(student)["table"] == table


def test_after_a_short_cut_the_board_is_the_servers(visit, relay, server):
    student = visit("data?view=draw&n=10", relay.address)
    before = student.picture()
    relay.cut()
    for x in (-4, 4):
        student.page.mouse.click(*student.pixel(0, x, 5))
    student.page.wait_for_selector("[data-test-connection-state]:not([data-test-connection-state=CONNECTED])")
    relay.server = server
    student.page.wait_for_selector("[data-test-connection-state=CONNECTED]")
    student.nudge("prior_sd")
    shown, link = student.trace(0, "class 1"), student.page.url.removeprefix(f"{relay.address}/")
    assert student.picture() != before
    assert student.open(link).trace(0, "class 1") == shown


def test_what_cannot_be_kept_or_restored_is_told(visit):
    student = visit("data?view=upload")
    student.page.evaluate("""() => {  // Fill the storage, but for 100 characters.
        sessionStorage.room = "x".repeat(100);
        for (let n = 2 ** 23; n; n >>= 1) try { sessionStorage[n] = "x".repeat(n) } catch {}
        delete sessionStorage.room;
    }""")
    upload(student)
    expect(student.page.get_by_text("no room to keep your table")).to_be_visible()
    student.page.reload()
    student.page.get_by_text("Your table could not be restored").wait_for()
    student.open("laplace?dataset=overlap&kept=0123456789")
    expect(student.page.get_by_text("They are missing here")).to_be_visible()
    assert "kept" not in student.query


def sliders(tab):
    """Read at a moment when no run is replacing them."""
    shown = tab.page.wait_for_function("""() => {
        const all = [...document.querySelectorAll(".stSlider")];
        const key = (slider) => slider.closest("[class*=st-key-]").className.match(/st-key-(\\w+)/)[1];
        const steady = all.length && all.every((slider) => slider.closest("[data-stale=false]"));
        return steady && all.map((slider) => [key(slider), slider.querySelector("input").ariaValueText]);
    }""").json_value()
    return {key: float(text.replace(",", "")) for key, text in shown}


@pytest.mark.parametrize(("gap", "delay"), [(250, 0), (120, 0.1)])
def test_every_press_of_the_clicker_counts_and_the_sliders_show_the_stop(visit, relay, gap, delay):
    stops = tour.stops()
    plain = next(i for i in range(3, len(stops)) if not any(stop.question for stop in stops[i : i + 6]))
    teacher, goal = visit(f"?stop={stops[plain].name}&projector=true", relay.address), stops[plain + 5]
    relay.delay = delay
    for _ in range(5):
        teacher.page.keyboard.press("PageDown")
        teacher.page.wait_for_timeout(gap)
    expect(teacher.page.get_by_role("heading").first).to_have_text(goal.title, timeout=PATIENCE)
    teacher.page.locator(f".lab-board[data-name^='{goal.page}-']").wait_for()
    for key in goal.move:
        teacher.page.locator(f".st-key-{key}[data-stale=false]").wait_for()
    teacher.settle()
    assert teacher.query["stop"] == goal.name
    shown = sliders(teacher)
    assert shown.keys() >= set(goal.move)
    assert shown == {key: getattr(goal.settings, key) for key in shown}


def test_every_board_is_sent_whole_since_a_browser_may_have_dropped_its_copy(visit):
    student, frames = visit("model"), []
    student.page.on(
        "websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame))
    )
    student.open("map")
    assert max(map(len, frames)) > 20_000
    assert not any(ForwardMsg.FromString(frame).metadata.cacheable for frame in frames)


def test_quick_changes_of_view_and_of_mode_on_a_slow_line(visit, relay):
    student = visit("model?w1=2&w2=-1", relay.address)
    relay.delay, tabs = 0.1, student.page.locator(".st-key-heading button")
    for gap in (50, 200, 400):
        with student.repaint():
            tabs.nth(1).click()
        tabs.last.click()
        student.page.wait_for_timeout(gap)
        tabs.first.click()
        student.page.locator(".lab-board[data-name=model-sigmoid]").wait_for()
        assert {key: sliders(student.settle())[key] for key in ("w1", "w2")} == {"w1": 2, "w2": -1}
        student.page.get_by_role("button", name="Projector").click()
        student.page.get_by_role("button", name="Leave").click()
        student.page.get_by_role("link", name="MAP", exact=True).wait_for()
        student.settle()
    student.nudge("w1")
    assert (student.query["w1"], student.query["w2"], "n" in student.query) == ("2.05", "-1", False)
