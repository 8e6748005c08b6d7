"""The `leafly` command: however it ends, the user gets one message and an exit code.

Little is imported at the top, so that Ctrl-C during start-up ends as quietly as it does later.
"""

import gc
import os
import signal
import sys

from leafly_crawler.errors import INTERRUPTED, InputError, LeaflyError
from leafly_crawler.streams import outlive_readers

YOUNG_OBJECTS = 100_000  # commands keep many small objects, which the usual threshold has scanned again and again


def main() -> None:
    signals: list[int] = []

    def interrupt(number: int, _: object) -> None:
        signals.append(number)
        raise KeyboardInterrupt

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, interrupt)
    try:
        outlive_readers()
        for argument in sys.argv[1:]:
            if not os.path.lexists(argument):  # a file that is only read may have any name
                argument.encode()
        _run(sys.argv[1:])
    except BaseException as error:
        if signals:  # libraries turn an interruption into errors of their own
            print("Interrupted. Run the same command again to go on.", file=sys.stderr)
            sys.exit(INTERRUPTED)
        if isinstance(error, UnicodeEncodeError) and error.encoding == "utf-8":
            error = InputError(f"{error.object[:200]!a} is not UTF-8 text. Type it again, or rename the folder.")
        if not isinstance(error, LeaflyError | OSError | MemoryError):
            raise
        print(f"Error: {str(error) or 'There is not enough memory.'}", file=sys.stderr)
        sys.exit(error.exit_code if isinstance(error, LeaflyError) else 1)


def _run(arguments: list[str]) -> None:
    gc.set_threshold(YOUNG_OBJECTS)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy would start threads that only spin
    from leafly_crawler.cli.app import build_app
    from leafly_crawler.storage.without_pandas import spare_pandas_import

    spare_pandas_import()
    build_app(arguments)(prog_name="leafly")


if __name__ == "__main__":
    main()
