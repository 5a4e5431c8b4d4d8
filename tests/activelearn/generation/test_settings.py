import pytest

from activelearn.errors import UserError
from activelearn.generation import GeneratorSettings, open_generator


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"url": "localhost:8001"}, "must look like"),
        ({"url": "http://localhost:port/v1"}, "must look like"),
        ({"url": "http://local host/v1"}, "must look like"),
        ({"url": "http://localhost/v1/chat/completions"}, "must end before"),
        ({"url": "http://me:secret@localhost/v1"}, "may not hold a password"),
        ({"url": "http://localhost/v1?key=secret"}, "may not hold a password"),
        ({"prompt": "Solve {question}"}, "must hold {problem}"),
        ({"temperature": -0.1}, "from 0 to 2"),
        ({"temperature": float("nan")}, "from 0 to 2"),
        ({"max_tokens": 0}, "from 1 to 32,768"),
    ],
)
def test_a_bad_setting_is_refused_without_repeating_a_secret(settings, message):
    with pytest.raises(UserError, match=message) as raised:
        GeneratorSettings("tiny", **settings)
    assert "secret" not in str(raised.value)


def test_no_samples_at_once_is_refused():
    with pytest.raises(UserError, match="from 1 to 512"):
        open_generator(GeneratorSettings("tiny"), at_once=0)
