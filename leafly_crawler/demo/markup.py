"""The HTML around a page's data, and the scripts and pictures that it loads."""

import struct
import zlib
from functools import cache
from html import escape
from random import Random
from typing import Any

import orjson

from leafly_crawler.demo import vocabulary
from leafly_crawler.sources.reply import SYNTHETIC_MARK

SCRIPTS = 70
# In bytes. The directory's and the missing page's are as captured; the rest are estimates.
PAGE_SIZES = {"directory": 450_000, "menu": 198_000, "store": 198_000, "product": 150_000, "strain": 150_000}
OTHER_PAGE_SIZE = 70_000

AGE_GATE = """<div id="age-gate" style="position:fixed;inset:0;z-index:9;background:#fff;padding:20vh">
<p>This is a practice site, and all on it is invented. Are you 21 or older?</p>
<button data-testid="age-gate-yes-button">Yes</button></div>"""

_LAST_SCRIPT = f"""
if (window.chunks === {SCRIPTS - 1}) {{
  const gate = document.getElementById("age-gate"), opener = document.getElementById("strain-opener");
  gate.querySelector("button").onclick = () => gate.remove();
  if (opener) opener.onclick = async () => {{
    const answer = await (await fetch(opener.dataset.source)).json();
    opener.after(answer.data.strain.name);
  }};
}}"""


def page(title: str, props: dict[str, Any], content: str, assets_url: str, size: int) -> bytes:
    """A page that is filled with markup up to about `size` bytes."""
    head = f"<title>{escape(title)} | Practice site</title>{_assets(assets_url)}</head><body>"
    top = f"{head}{AGE_GATE}<h1>{escape(title)}</h1>{content}".encode()
    data = script_json({"props": {"pageProps": props}, "buildId": "practice"})
    filler = _filler()
    filler = filler[: filler.rfind(b"\n", 0, max(0, size - len(top) - len(data))) + 1]
    return b"".join(
        [
            b'<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">' + SYNTHETIC_MARK,
            top,
            filler,
            b'<script id="__NEXT_DATA__" type="application/json">',
            data,
            b"</script></body></html>",
        ]
    )


def script_json(data: object) -> bytes:
    return orjson.dumps(data).replace(b"<", b"\\u003c")


def strain_section(source: str) -> str:
    return f'<button id="strain-opener" data-source="{escape(source)}">About this strain</button>'


def script(number: int) -> bytes:
    return (_LAST_SCRIPT if number == SCRIPTS - 1 else "window.chunks = (window.chunks || 0) + 1;").encode()


def picture(number: int) -> bytes:
    """A PNG of one pixel, in a colour of its own."""

    def chunk(content: bytes) -> bytes:
        return struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))

    header = b"IHDR" + struct.pack(">IIBBBBB", 1, 1, 8, 2, 0, 0, 0)
    pixel = b"IDAT" + zlib.compress(b"\0" + (number % 2**24).to_bytes(3))
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(pixel) + chunk(b"IEND")


@cache
def _assets(url: str) -> str:
    return "".join(
        [
            *(f'<script defer src="{url}/_next/static/chunks/{number}.js"></script>' for number in range(SCRIPTS)),
            f'<script async src="{url}/analytics.js"></script>',
            f'<link rel="preload" as="image" href="{url}/images/logo.png">',
            f"<style>@font-face{{font-family:Shop;src:url({url}/fonts/shop.woff2)}}h1{{font-family:Shop}}</style>",
        ]
    )


@cache
def _filler() -> bytes:
    """Cards, a line each, with about as many tags to the kilobyte as the captured directory has."""
    rng = Random(0)

    def style() -> str:
        return " ".join(f"{rng.choice(['mt', 'px', 'gap', 'text', 'col'])}-{rng.randrange(9)}" for _ in range(12))

    return "".join(
        f'<div class="{style()}" data-card="{rng.getrandbits(64):x}"><span class="{style()}">'
        f'{rng.choice(vocabulary.STRAIN_NAMES)}</span><p class="{style()}">{rng.choice(vocabulary.PITCHES)}</p></div>\n'
        for _ in range(1400)
    ).encode()
