"""Practice shops over HTTP, each on a loopback port of its own."""

import selectors
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from leafly_crawler.demo.shops.shop import Shop
from leafly_crawler.errors import InputError


@contextmanager
def serve_shops(shops: Sequence[Shop], first_port: int = 0) -> Iterator[Sequence[Shop]]:
    """Serve until the block ends, on the ports from `first_port` up (0: any free ones). Sets each shop's url."""
    with ExitStack() as stack:
        listening = stack.enter_context(selectors.DefaultSelector())
        for place, shop in enumerate(shops):
            port = first_port and first_port + place
            try:
                server = stack.enter_context(_Server(port, shop))
            except (OSError, OverflowError) as error:
                raise InputError(
                    f"Cannot listen on port {port}: {error}. Try another --port, or fewer shops."
                ) from None
            shop.url = f"http://127.0.0.1:{server.server_port}"
            listening.register(server, selectors.EVENT_READ, server)
        stop = threading.Event()
        thread = threading.Thread(target=_accept, args=[listening, stop], daemon=True)
        thread.start()
        stack.callback(thread.join)
        stack.callback(stop.set)
        yield shops


def _accept(listening: selectors.BaseSelector, stop: threading.Event) -> None:
    """One thread listens for all shops, so that an idle shop costs nothing."""
    while not stop.is_set():
        for key, _ in listening.select(0.02):
            key.data.handle_request()


class _Server(ThreadingHTTPServer):
    request_queue_size = 64
    timeout = 0

    def __init__(self, port: int, shop: Shop) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.shop = shop


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def handle(self) -> None:
        with suppress(ConnectionError):  # a crawler that is killed hangs up
            super().handle()

    def do_GET(self) -> None:
        answer = self.server.shop.respond(self.path, {name.lower(): value for name, value in self.headers.items()})
        self.close_connection |= answer.delivery != "whole"
        if answer.delivery != "dropped":
            self.send_response_only(answer.status)
            for name, value in {**answer.headers, "Content-Length": str(len(answer.body))}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(answer.body[: len(answer.body) // 2] if answer.delivery == "cut" else answer.body)

    def log_message(self, format: str, *args: Any) -> None:
        """Requests go to the shop's log instead."""
