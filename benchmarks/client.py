"""A visitor without a browser. It speaks Streamlit's websocket protocol, and only to this machine."""

import asyncio
import random
import time
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import numpy as np
from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.Element_pb2 import Element
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

PATIENCE = 60.0  # Seconds for one answer.
MOST_VISITORS = 400
PRIOR_SDS = tuple(round(0.1 + 0.05 * step, 2) for step in range(199))
_FINISHED = ForwardMsg.FINISHED_SUCCESSFULLY, ForwardMsg.FINISHED_FRAGMENT_RUN_SUCCESSFULLY


class NoPictureError(Exception):
    """The server answered with an error, a refusal, or nothing new."""


FAILURES = NoPictureError, OSError, WebSocketException  # A timeout is an OSError.


class Visitor:
    connected = 0

    def __init__(self, socket: ClientConnection, link: str, seed: int) -> None:
        self._socket, self._seed = socket, seed
        self._page, _, self._query = link.partition("?")
        self._page_hash = ""
        self._values: dict[str, WidgetState] = {}  # As a browser does, it sends them all each time.
        self._untried = random.Random(seed).sample([sd for sd in PRIOR_SDS if sd != 3.0], len(PRIOR_SDS) - 1)
        self._ids: dict[str, str] = {}
        self.buttons: dict[str, str] = {}  # From label to id.
        self.fragment = ""  # The one that asked to be run again on a timer.
        self.picture = b""
        self.received = 0

    def _read(self, element: Element, charts: list[bytes]) -> None:
        kind = element.WhichOneof("type")
        if kind in ("slider", "number_input"):
            name = getattr(element, kind).id
            self._ids[name.split("-", 2)[2].strip()] = name
        elif kind == "button":
            self.buttons[element.button.label] = element.button.id
        elif kind == "bidi_component" and element.bidi_component.id.endswith("-board"):
            charts.append(element.bidi_component.bytes)
        elif kind == "plotly_chart":
            charts.append(element.plotly_chart.spec.encode())
        elif kind == "exception":
            raise NoPictureError(element.exception.message)
        elif kind == "alert" and element.alert.format in (Alert.ERROR, Alert.WARNING):
            raise NoPictureError(element.alert.body)

    async def rerun(self, *once: WidgetState, fragment: str = "") -> None:
        """Run the page, and read everything until it has finished."""
        request, charts, problem = BackMsg(), [], None
        state = request.rerun_script
        state.query_string, state.fragment_id, state.is_auto_rerun = self._query, fragment, bool(fragment)
        state.page_script_hash, state.page_name = self._page_hash, "" if self._page_hash else self._page
        state.widget_states.widgets.extend([*self._values.values(), *once])
        self.buttons = {}
        async with asyncio.timeout(PATIENCE):
            await self._socket.send(request.SerializeToString())
            while True:
                frame = await self._socket.recv(decode=False)
                self.received += len(frame)
                message = ForwardMsg.FromString(frame)
                match message.WhichOneof("type"):
                    case "delta":
                        try:
                            self._read(message.delta.new_element, charts)
                        except NoPictureError as error:  # Read on, or the next run would hear this one's end.
                            problem = error
                    case "navigation":
                        self._page_hash = message.navigation.page_script_hash
                    case "page_info_changed":
                        self._query = message.page_info_changed.query_string
                    case "page_not_found":
                        problem = NoPictureError(f"There is no page {self._page}.")
                    case "auto_rerun":
                        self.fragment = message.auto_rerun.fragment_id
                    case "script_finished" if message.script_finished in _FINISHED:
                        break
        self.picture = b"".join(charts)
        if problem or not self.picture:
            raise problem or NoPictureError("No chart came.")

    async def set(self, prior_sd: float, seed: int | None = None) -> None:
        """Release the prior's slider at a value. It succeeds only if a different picture comes back."""
        slider, before = WidgetState(id=self._ids["prior_sd"]), self.picture
        slider.double_array_value.data.append(prior_sd)
        self._values["prior_sd"] = slider
        if seed is not None:
            self._values["seed"] = WidgetState(id=self._ids["seed"], int_value=seed)
        await self.rerun()
        if self.picture == before:
            raise NoPictureError("The picture did not change.")

    @property
    def moves_left(self) -> int:
        return len(self._untried)

    @property
    def next_value(self) -> float:
        return self._untried[-1]

    async def move(self) -> None:
        """To a value not yet tried. With a seed of the visitor's own, no cache can have its answer."""
        # On the Data page the prior moves only one line, so there a move also asks for new points.
        seed = self._seed * 1000 + self.moves_left if self._page == "data" else None
        await self.set(self._untried.pop(), seed)

    async def press(self, label: str) -> None:
        await self.rerun(WidgetState(id=self.buttons[label], trigger_value=True))


@asynccontextmanager
async def visit(port: int, link: str, seed: int = 0) -> AsyncIterator[Visitor]:
    """Open a link such as "laplace?seed=5", and wait for its picture. `seed` orders the visitor's moves."""
    if Visitor.connected >= MOST_VISITORS:
        raise ValueError(f"At most {MOST_VISITORS} visitors may be connected at once.")
    Visitor.connected += 1
    try:
        options = {"proxy": None, "max_size": 2**26, "ping_interval": None, "open_timeout": PATIENCE}
        async with connect(
            f"ws://127.0.0.1:{port}/_stcore/stream", subprotocols=["streamlit"], **options
        ) as socket:
            visitor = Visitor(socket, link, seed)
            await visitor.rerun()
            yield visitor
    finally:
        Visitor.connected -= 1


@dataclass
class Tally:
    """The waits for what succeeded, in seconds, and the reasons for what did not."""

    waits: list[float] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    previews: list[int] = field(default_factory=list)  # For each drag.

    async def time(self, action: Awaitable[object]) -> None:
        began = time.perf_counter()
        try:
            await action
            self.waits.append(time.perf_counter() - began)
        except FAILURES as error:
            self.failures.append(repr(error))

    def percentile(self, share: float) -> float:
        return float(np.percentile(self.waits, share)) if self.waits else float("nan")

    def outcome(self) -> str:
        """Such as "0 of 300 failed"."""
        first = f", first with {self.failures[0][:100]}" if self.failures else ""
        return f"{len(self.failures):,} of {len(self.waits) + len(self.failures):,} failed{first}"
