"""Finding Chromium, and starting it without a network of its own."""

import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from playwright.sync_api import sync_playwright

from leafly_crawler.errors import InputError

SETTING = "LEAFLY_CHROMIUM"

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_FLAGS = [
    # No host can be reached, so that nothing gets round the gate: not a WebSocket, a pop-up or a preconnect.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--no-first-run",
]


def find_chromium() -> str:
    if chosen := os.environ.get(SETTING):
        if path := shutil.which(chosen):
            return path
        problem = f"{SETTING} is {chosen}, which is not a program."
    elif path := next(filter(None, map(shutil.which, _PROGRAMS)), None) or _playwrights_own():
        return path
    else:
        problem = "--browser needs Chromium, and none was found."
    raise InputError(
        f"{problem} Install it with `sudo apt-get install chromium` or `{sys.executable} -m playwright install "
        f"chromium`, or set {SETTING} to the path of a Chromium or Chrome."
    )


def launch_options() -> dict[str, Any]:
    return {"executable_path": find_chromium(), "args": _FLAGS, "handle_sigint": False}


def _playwrights_own() -> str | None:
    def locate() -> str | None:
        with sync_playwright() as playwright:
            return shutil.which(playwright.chromium.executable_path)

    with ThreadPoolExecutor(1) as thread:  # this API cannot be used in a thread whose event loop is running
        return thread.submit(locate).result()
