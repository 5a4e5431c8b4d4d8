import pytest
from tokenizers import processors

from activelearn.errors import UserError
from activelearn.models.encoding import Encoder
from activelearn.models.loading import load_tokenizer
from activelearn.reward import Layout
from tests.support.tiny_model import END


@pytest.fixture
def tokenizer(tiny_model):
    return load_tokenizer(tiny_model)


def test_steps_end_by_position_whatever_they_hold(tokenizer):
    [encoded] = Encoder(tokenizer, Layout()).encode([("Q?", ["a\n\nb", "", "c"])])
    assert tokenizer.decode(encoded.tokens) == "Q?\na\n\nb\n\nc\n"
    assert encoded.ends == [2, 7, 8, 10]


def test_a_special_token_is_text_in_a_step_and_special_in_the_layout(tokenizer):
    [encoded] = Encoder(tokenizer, Layout(separator=END)).encode([(END, [f"a{END}", "b"])])
    assert [at for at, token in enumerate(encoded.tokens) if token == tokenizer.eos_token_id] == encoded.ends[
        1:
    ]


@pytest.mark.parametrize("prompt", ["{problem}\n", END + "{problem}\n"])
def test_a_model_that_wants_a_start_token_gets_one(tokenizer, prompt):
    tokenizer.backend_tokenizer.post_processor = processors.TemplateProcessing(
        f"{END} $A", special_tokens=[(END, 0)]
    )
    [encoded] = Encoder(tokenizer, Layout(prompt=prompt)).encode([("Q", ["a"])])
    assert tokenizer.decode(encoded.tokens) == f"{END}Q\na\n"


@pytest.mark.parametrize(
    ("layout", "cause"),
    [(Layout(prompt="Solve:"), "lacks {problem}"), (Layout(separator=""), "no token for")],
)
def test_a_layout_that_cannot_work_is_refused(tokenizer, layout, cause):
    with pytest.raises(UserError, match=cause):
        Encoder(tokenizer, layout)
