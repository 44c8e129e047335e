"""Turn prompts into token ids with a model's own chat template."""

import re
from collections.abc import Iterable
from typing import Any

from jinja2 import TemplateError

from constlint.records.prompt import Prompt

_ZERO_WIDTH_SPACE = "\u200b"


class ChatEncoder:
    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        markers = [token for token in tokenizer.get_added_vocab() if token.startswith(("<", "["))]
        self._marker = re.compile("|".join(map(re.escape, markers)) or "(?!)")
        # SmolLM3's own system prompt holds today's date, which would change verdicts daily.
        overridable = "/system_override" in tokenizer.get_chat_template()
        self._system_suffix = " /no_think /system_override" if overridable else ""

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

    def decode(self, tokens: list[int]) -> str:
        return str(self._tokenizer.decode(tokens, skip_special_tokens=True))

    def _chat(self, prompt: Prompt) -> str:
        turns = [*(turn for pair in prompt.worked_examples for turn in pair), prompt.question]
        messages = [
            {"role": "assistant" if index % 2 else "user", "content": self._as_text(turn)}
            for index, turn in enumerate(turns)
        ]
        try:
            system = {"role": "system", "content": prompt.system + self._system_suffix}
            return self._render([system, *messages])
        except TemplateError:  # Gemma 2 and others have no system role
            messages[0]["content"] = f"{prompt.system}\n\n{messages[0]['content']}"
            return self._render(messages)

    def _as_text(self, content: str) -> str:
        """Break up control tokens, so that a conversation cannot end its turn and start another."""
        return self._marker.sub(lambda hit: hit[0][0] + _ZERO_WIDTH_SPACE + hit[0][1:], content)

    def _render(self, messages: list[dict[str, str]]) -> str:
        return str(
            self._tokenizer.apply_chat_template(
                messages, tokenize=False, add_generation_prompt=True, enable_thinking=False
            )
        )
