import pytest

from activelearn.answers import Grader


@pytest.fixture(scope="package")
def grader():
    with Grader(workers=1) as shared:
        yield shared
