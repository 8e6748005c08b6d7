from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


def pytest_make_parametrize_id(val, argname):
    """A file's content makes a poor name, and a packed one holds the time, which differs between test processes."""
    return argname if isinstance(val, bytes) or (isinstance(val, str) and len(val) > 120) else None
