"""`python -m leafly_crawler.importing OUT PATH...`: a plain import, for the jobs, which may not import this package."""

import sys
from pathlib import Path

from leafly_crawler.errors import InputError, LeaflyError
from leafly_crawler.importing.importer import import_tables
from leafly_crawler.storage.run import EXIT_CODES, Run


def main(arguments: list[str]) -> int:
    """Notes go to the standard error, since a job's results may be on the standard output."""
    try:
        if len(arguments) < 2:
            raise InputError("Usage: python -m leafly_crawler.importing OUT PATH...")
        run = Run(Path(arguments[0]))
        import_tables([Path(name) for name in arguments[1:]], run, {})
    except (LeaflyError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return error.exit_code if isinstance(error, LeaflyError) else 1
    except KeyboardInterrupt:
        return EXIT_CODES["interrupted"]
    for warning in run.read_manifest().warnings:
        print(f"Note: {warning}", file=sys.stderr)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
