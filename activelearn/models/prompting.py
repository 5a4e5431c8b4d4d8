"""A draw as a local model's tokens. Sampling and format fine-tuning share this, so they agree."""

from transformers import PreTrainedTokenizerBase

from activelearn.generation.interface import Draw
from activelearn.generation.settings import GeneratorSettings

# Some tokenizers give a blank line one token at the end of a text but two before a word, and a model that
# sees the one does not expect a word. So a prompt is encoded with a word after it, which is then dropped.
NEXT_WORD = "A"


def encode_prompt(tokenizer: PreTrainedTokenizerBase, draw: Draw, settings: GeneratorSettings) -> list[int]:
    """Give the tokens after which the model writes its solution, or its next step."""
    is_chat = settings.chat and bool(tokenizer.chat_template)
    if is_chat:
        question = [{"role": "user", "content": draw.instruction(settings)}]
        text = tokenizer.apply_chat_template(question, add_generation_prompt=True, tokenize=False)
        text += draw.written()
    else:
        text = draw.plain_prompt(settings)
    # A chat template writes its own start-of-text token.
    tokens: list[int] = tokenizer.encode(text + NEXT_WORD, add_special_tokens=not is_chat)
    if tokenizer.decode(tokens[-1:]) == NEXT_WORD:
        return tokens[:-1]
    return list(tokenizer.encode(text, add_special_tokens=not is_chat))
