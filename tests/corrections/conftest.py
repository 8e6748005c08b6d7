from tests.validate.conftest import processed, run

__all__ = ["processed", "run"]
