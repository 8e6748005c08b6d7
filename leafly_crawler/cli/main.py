"""The `leafly` command: however it ends, the user gets one message and an exit code.

Little is imported at the top, so that Ctrl-C during start-up ends as quietly as it does later.
"""

import os
import signal
import sys

from leafly_crawler.errors import INTERRUPTED, InputError, LeaflyError
from leafly_crawler.streams import outlive_readers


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
        from leafly_crawler.cli.app import build_app

        build_app(sys.argv[1:])(prog_name="leafly")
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


if __name__ == "__main__":
    main()
