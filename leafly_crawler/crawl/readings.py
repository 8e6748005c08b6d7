"""A reading is one go at a task, named by when it began. Its answers are archived under both."""

from datetime import UTC, datetime

DIRECTORY_TASK = "listing"  # as every archive has it


def store_task(slug: str) -> str:
    return f"store/{slug}"


def menu_task(slug: str) -> str:
    return f"menu/{slug}"


def new_reading() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")
