"""The `leafly` command: however it ends, the user gets one message and an exit code.

Little is imported at the top, so that Ctrl-C during start-up ends as quietly as it does later.
"""

import io
import os
import signal
import sys

from leafly_crawler.errors import INTERRUPTED, LeaflyError


class _Output(io.FileIO):
    """A reader that leaves early, as `head` does, must not stop the work or change its exit code."""

    def write(self, content: bytes) -> int:  # type: ignore[override]
        try:
            return super().write(content)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())
            return len(content)


def _outliving_its_reader(descriptor: int) -> io.TextIOWrapper:
    written = io.BufferedWriter(_Output(descriptor, "w", closefd=False))
    return io.TextIOWrapper(written, errors="backslashreplace", line_buffering=True)


def main() -> None:
    signals: list[int] = []

    def interrupt(number: int, _: object) -> None:
        signals.append(number)
        raise KeyboardInterrupt

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, interrupt)
    try:
        sys.stdout, sys.stderr = _outliving_its_reader(1), _outliving_its_reader(2)
        from leafly_crawler.cli.app import build_app

        build_app(sys.argv[1:])(prog_name="leafly")
    except BaseException as error:
        if signals:  # libraries turn an interruption into errors of their own
            print("Interrupted. Run the same command again to go on.", file=sys.stderr)
            sys.exit(INTERRUPTED)
        if not isinstance(error, LeaflyError | OSError | MemoryError):
            raise
        print(f"Error: {str(error) or 'There is not enough memory.'}", file=sys.stderr)
        sys.exit(error.exit_code if isinstance(error, LeaflyError) else 1)


if __name__ == "__main__":
    main()
