"""Read models and tokenizers from a hub name or a folder, and say plainly why that failed."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from transformers import AutoConfig, AutoTokenizer, PreTrainedConfig, PreTrainedTokenizerBase

from activelearn.errors import UserError


def load_pretrained(
    auto_class: Any, name: str | Path, trust_remote_code: bool = False, **options: Any
) -> Any:
    """Call `auto_class.from_pretrained`. Code that comes with a model runs only if it is trusted."""
    with _explained(name):
        return auto_class.from_pretrained(str(name), trust_remote_code=trust_remote_code, **options)


def load_config(name: str | Path, trust_remote_code: bool = False) -> PreTrainedConfig:
    return load_pretrained(AutoConfig, name, trust_remote_code)


def load_tokenizer(name: str | Path, trust_remote_code: bool = False) -> PreTrainedTokenizerBase:
    return load_pretrained(AutoTokenizer, name, trust_remote_code)


def context_length(config: PreTrainedConfig) -> int:
    """Give the most tokens that a model can read. Recurrent models state no limit."""
    return getattr(config.get_text_config(), "max_position_embeddings", None) or sys.maxsize


@contextlib.contextmanager
def _explained(name: str | Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, SafetensorError) as error:
        if "trust_remote_code" in str(error):
            raise UserError(
                f"{name} needs to run code of its own. An operator who trusts it can allow that with "
                "STEPMARK_TRUST_REMOTE_CODE=true."
            ) from error
        cause = str(error).strip().partition("\n")[0]
        raise UserError(
            f"Could not load the model {name}. Give a Hugging Face hub name, or a folder that the worker "
            f"can read. ({cause})"
        ) from error
