"""The practice server: hosts that answer with faults on demand and keep a log, served over HTTP on loopback only."""

import math
import re
import selectors
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from random import Random
from typing import Any, Generic, Literal, TypeVar

from leafly_crawler.errors import InputError

HTML = "text/html; charset=utf-8"


@dataclass
class Response:
    """A reply before it is sent. A fault is any function that changes one."""

    kind: str = "missing"  # of page, such as robots, menu or product
    body: bytes | None = None
    headers: dict[str, str] = field(default_factory=lambda: {"Content-Type": HTML})
    status: int = 200
    delivery: Literal["whole", "dropped", "cut"] = "whole"


R = TypeVar("R", bound=Response)
Responder = Callable[[str, Mapping[str, str]], Response]  # given a request's path and headers


@dataclass(slots=True)
class Visit:
    time: float  # of arrival, by the host's clock
    path: str  # with its query
    kind: str  # as in Response
    is_asset: bool  # it went to the site's second address
    headers: Mapping[str, str]  # with names in lower case
    status: int = 0  # 0 until it is answered


@dataclass
class _Injection(Generic[R]):
    fault: Callable[[R], object]
    kind: str | None
    path: re.Pattern[str]
    after: int
    times: float
    chance: float

    def strikes(self, visit: Visit, rng: Random) -> bool:
        """Counts the request, so ask once for each."""
        if self.kind not in (None, visit.kind) or not self.path.search(visit.path):
            return False
        self.after -= 1
        is_due = self.after < 0 and self.times > 0 and rng.random() < self.chance
        if is_due:
            self.times -= 1
        return is_due


class PracticeHost(Generic[R]):
    """What the practice site and a practice shop have in common: an address, faults and a log."""

    def __init__(self, url: str, latency: float) -> None:
        self.url, self.latency = url, latency
        self.log: list[Visit] = []
        self.clock: Callable[[], float] = time.monotonic
        self._injections: list[_Injection[R]] = []
        self._rng = Random(0)
        self._lock = threading.Lock()

    def inject(
        self,
        fault: Callable[[R], object],
        *,
        kind: str | None = None,
        path: str = "",
        after: int = 0,
        times: float = math.inf,
        chance: float = 1,
    ) -> None:
        """Apply a fault to requests of a kind whose path holds a pattern: past the first `after`, `times` at most."""
        self._injections.append(_Injection(fault, kind, re.compile(path), after, times, chance))

    def heal(self) -> None:
        self._injections = []

    def visits(self, kind: str) -> list[Visit]:
        return [visit for visit in self.log if visit.kind == kind]

    def _respond(self, route: Callable[[str], R], path: str, headers: Mapping[str, str], is_asset: bool = False) -> R:
        arrival = self.clock()
        response = route(path)
        visit = Visit(arrival, path, response.kind, is_asset, headers)
        self.log.append(visit)
        with self._lock:
            due = [injection.fault for injection in self._injections if injection.strikes(visit, self._rng)]
        for fault in due:
            fault(response)
        self._finish(response)
        if self.latency:
            time.sleep(max(0, arrival + self.latency - self.clock()))
        visit.status = response.status
        return response

    def _finish(self, response: R) -> None:
        """What is left to do once the faults have struck."""


@contextmanager
def serving(responders: Sequence[tuple[int, Responder]], advice: str) -> Iterator[list[str]]:
    """Serve each at its port (0: any free one) until the block ends, and give their URLs."""
    with ExitStack() as stack:
        listening = stack.enter_context(selectors.DefaultSelector())
        urls = []
        for port, respond in responders:
            try:
                server = stack.enter_context(_Server(port, respond))
            except (OSError, OverflowError) as error:
                raise InputError(f"Cannot listen on port {port}: {error}. {advice}") from None
            listening.register(server, selectors.EVENT_READ, server)
            urls.append(f"http://127.0.0.1:{server.server_port}")
        stop = threading.Event()
        thread = threading.Thread(target=_accept, args=[listening, stop], daemon=True)
        thread.start()
        stack.callback(thread.join)
        stack.callback(stop.set)
        yield urls


def _accept(listening: selectors.BaseSelector, stop: threading.Event) -> None:
    """One thread listens at all ports, so that an idle shop costs nothing."""
    while not stop.is_set():
        for key, _ in listening.select(0.02):
            key.data.handle_request()


class _Server(ThreadingHTTPServer):
    request_queue_size = 256
    timeout = 0

    def __init__(self, port: int, respond: Responder) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.respond = respond


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def handle(self) -> None:
        with suppress(ConnectionError):  # a crawler that is killed, or refuses a large body, hangs up
            super().handle()

    def do_GET(self) -> None:
        response = self.server.respond(self.path, {name.lower(): value for name, value in self.headers.items()})
        self.close_connection |= response.delivery != "whole"
        if response.delivery == "dropped":
            return
        body = response.body or b""
        self.send_response_only(response.status)
        for name, value in {**response.headers, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if response.delivery == "cut" else body)

    def log_message(self, format: str, *args: Any) -> None:
        """Requests go to the host's own log instead."""
