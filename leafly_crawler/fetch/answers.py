"""What an answer means."""

import re
import time
from collections.abc import Callable
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import TypeVar

from leafly_crawler.fetch.failures import Blocked, Disallowed, Drifted, Forbidden, Missing, PageFailed, Transient
from leafly_crawler.sources.pages import Drift, TooDeep, Unreadable, is_challenge
from leafly_crawler.storage.archive import HOST_CLOSED, NO_ANSWER, NOT_SENT, OVER_LIMIT, Answer

T = TypeVar("T")

_FAILURES = {401: Forbidden, 403: Forbidden, 404: Missing, 410: Missing, 408: Transient, 429: Transient}


def shows_challenge(answer: Answer) -> bool:
    return is_challenge(answer.body, answer.headers.get("cf-mitigated", "").encode())


def parsed(answer: Answer, parse: Callable[[Answer], T], is_block: Callable[[Answer], bool] = shows_challenge) -> T:
    url, status = answer.url, answer.status
    if status in (NOT_SENT, HOST_CLOSED):
        raise (Disallowed if status == NOT_SENT else Blocked)(answer.body.decode())
    if status in (NO_ANSWER, OVER_LIMIT):
        raise (Transient if status == NO_ANSWER else PageFailed)(f"{answer.body.decode()} at {url}", status)
    if is_block(answer):
        raise Blocked(f"a challenge page at {url}")
    if not 200 <= status < 300:
        kind = _FAILURES.get(status, Transient if status >= 500 else PageFailed)
        raise kind(f"HTTP {status} at {url}", status)
    try:
        return parse(answer)
    except Drift as error:
        raise Drifted(f"{error} in {url}") from None
    except Unreadable as error:
        raise (PageFailed if isinstance(error, TooDeep) else Transient)(f"{error} at {url}") from None


def unsent(url: str, refusal: Disallowed) -> Answer:
    """What stands in the archive for a request that the gate held back."""
    return Answer(url, HOST_CLOSED if isinstance(refusal, Blocked) else NOT_SENT, str(refusal).encode(errors="replace"))


def retry_after(answer: Answer) -> float:
    """Seconds. A date is counted from the host's own clock where that can be read, as ours may differ."""
    value = answer.headers.get("retry-after", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]*)?", value):
        return float(value)
    if not value or (until := _timestamp(value)) is None:
        return 0.0
    return max(0.0, until - (_timestamp(answer.headers.get("date", "")) or time.time()))


def _timestamp(http_date: str) -> float | None:
    try:
        moment = parsedate_to_datetime(http_date)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None
