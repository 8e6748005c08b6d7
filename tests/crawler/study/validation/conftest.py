import pytest

from tests.crawler.study.validation.support import copy_of, make_run


@pytest.fixture(scope="session")
def processed(tmp_path_factory):
    return make_run(tmp_path_factory.mktemp("processed"))


@pytest.fixture
def run(processed, tmp_path):
    return copy_of(processed, tmp_path)
