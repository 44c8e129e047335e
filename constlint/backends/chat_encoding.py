"""Turn prompts into token ids with a model's own chat template."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from jinja2 import TemplateError

from constlint.backends.chat_messages import SYSTEM_OVERRIDE, Messages, messages
from constlint.records.prompt import Prompt


def load_tokenizer(folder: Path) -> Any:
    import transformers

    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    if not tokenizer.chat_template:
        raise ValueError("it has no chat template; choose an instruction-tuned model")
    return tokenizer


class ChatEncoder:
    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        markers = [token for token in tokenizer.get_added_vocab() if token.startswith(("<", "["))]
        self._marker = re.compile("|".join(map(re.escape, markers)) or "(?!)")
        overridable = "/system_override" in tokenizer.get_chat_template()
        self._system_suffix = SYSTEM_OVERRIDE if overridable else ""

    def encode(self, prompts: Iterable[Prompt]) -> list[list[int]]:
        """In one call, which the tokenizer spreads over the processor's cores."""
        texts = list(map(self._chat, prompts))
        encoded = self._tokenizer(texts, add_special_tokens=False, return_attention_mask=False)
        return list(encoded["input_ids"])

    def first_tokens(self, word: str) -> set[int]:
        """The single tokens that spell the word, in any usual case and spacing."""
        spellings = [
            space + case for space in ("", " ") for case in (word, word.title(), word.upper())
        ]
        encodings = [self._tokenizer.encode(each, add_special_tokens=False) for each in spellings]
        return {tokens[0] for tokens in encodings if len(tokens) == 1}

    def answer_tokens(self) -> tuple[list[int], list[int]]:
        """Those for yes, and those for no."""
        yes, no = (sorted(self.first_tokens(word)) for word in ("yes", "no"))
        if not (yes and no):
            raise ValueError("its vocabulary has no single token for yes or for no")
        return yes, no

    def decode(self, tokens: list[int]) -> str:
        return str(self._tokenizer.decode(tokens, skip_special_tokens=True))

    def chat(self, prompt: Prompt) -> Messages:
        """For a library that applies the template itself."""
        chat = messages(prompt, self._marker, self._system_suffix, has_system=True)
        try:
            self._render(chat)
        except TemplateError:
            return messages(prompt, self._marker, "", has_system=False)
        return chat

    def _chat(self, prompt: Prompt) -> str:
        try:
            return self._render(
                messages(prompt, self._marker, self._system_suffix, has_system=True)
            )
        except TemplateError:
            return self._render(messages(prompt, self._marker, "", has_system=False))

    def _render(self, chat: Messages) -> str:
        return str(
            self._tokenizer.apply_chat_template(
                chat, tokenize=False, add_generation_prompt=True, enable_thinking=False
            )
        )
