"""Turn prompts into chat messages, and those into token ids with a model's own template."""

import re
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Any

from jinja2 import TemplateError

from constlint.records.prompt import Prompt

Messages = list[dict[str, str]]
# SmolLM3's own system prompt holds today's date, which would change verdicts daily.
SYSTEM_OVERRIDE = " /no_think /system_override"
# What any other template is told that today is. Llama 3.1's has this date built in.
TEMPLATE_DATE = date(2024, 7, 26)
_CLOCK_CALL = re.compile(r"""strftime_now\(\s*(["'])(?P<format>.*?)\1\s*\)""")
_ZERO_WIDTH_SPACE = "\u200b"


def messages(prompt: Prompt, markers: re.Pattern[str], suffix: str) -> Messages:
    """Lay a prompt out as messages. Control tokens are broken up, so no text can end its turn."""
    texts = [markers.sub(_broken_up, turn) for turn in prompt.turns]
    chat = [
        {"role": "assistant" if index % 2 else "user", "content": text}
        for index, text in enumerate(texts)
    ]
    return [{"role": "system", "content": prompt.system + suffix}, *chat]


def without_system(chat: Messages) -> Messages:
    """Fold the system turn into the user's first, as Gemma 2 needs."""
    system, first, *rest = chat
    return [first | {"content": f"{system['content']}\n\n{first['content']}"}, *rest]


def _broken_up(marker: re.Match[str]) -> str:
    return marker[0][0] + _ZERO_WIDTH_SPACE + marker[0][1:]


def first_line(answer: str, *, has_ended: bool) -> str | None:
    """Return the answer's first line, or None if that line may go on."""
    line, newline, _ = answer.lstrip().partition("\n")
    return line.strip() if newline or has_ended else None


def load_tokenizer(folder: Path) -> Any:
    """Load a model's tokenizer, with a fixed date wherever its template asks for today's."""
    import transformers

    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    if not tokenizer.chat_template:
        raise ValueError("it has no chat template; choose an instruction-tuned model")
    tokenizer.chat_template = _CLOCK_CALL.sub(
        lambda call: repr(TEMPLATE_DATE.strftime(call["format"])), tokenizer.get_chat_template()
    )
    return tokenizer


class ChatEncoder:
    """Converts between prompts and one model's tokens."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        added = tokenizer.get_added_vocab()
        markers = [token for token in added if token.startswith(("<", "["))]
        self.control_tokens: list[int] = sorted(map(added.get, markers))
        self._marker = re.compile("|".join(map(re.escape, markers)) or "(?!)")
        overridable = "/system_override" in tokenizer.get_chat_template()
        self._system_suffix = SYSTEM_OVERRIDE if overridable else ""

    def encode(self, prompts: Iterable[Prompt]) -> list[list[int]]:
        """Encode the prompts in one call, which the tokenizer spreads over the cores."""
        texts = list(map(self._text, prompts))
        encoded = self._tokenizer(texts, add_special_tokens=False, return_attention_mask=False)
        return list(encoded["input_ids"])

    def encode_bare(self, texts: Iterable[str]) -> list[list[int]]:
        """Encode texts with no chat template, as a tuned judge reads them."""
        broken = [self._marker.sub(_broken_up, text) for text in texts]
        return list(self._tokenizer(broken, add_special_tokens=False)["input_ids"])

    def encode_answer(self, text: str) -> list[int]:
        return [*self.encode_bare([text])[0], self._tokenizer.eos_token_id]

    def first_tokens(self, word: str) -> set[int]:
        """Return the single tokens that spell the word, in any usual case and spacing."""
        spellings = [
            space + case for space in ("", " ") for case in (word, word.title(), word.upper())
        ]
        encodings = [self._tokenizer.encode(text, add_special_tokens=False) for text in spellings]
        return {tokens[0] for tokens in encodings if len(tokens) == 1}

    def answer_tokens(self) -> tuple[list[int], list[int]]:
        """Return the tokens for yes, and those for no."""
        yes, no = (sorted(self.first_tokens(word)) for word in ("yes", "no"))
        if not (yes and no):
            raise ValueError("its vocabulary has no single token for yes or for no")
        return yes, no

    def decode(self, tokens: list[int]) -> str:
        return str(self._tokenizer.decode(tokens, skip_special_tokens=True))

    def chat(self, prompt: Prompt) -> Messages:
        """Return the messages, without a system turn if the template refuses one."""
        chat = messages(prompt, self._marker, self._system_suffix)
        try:
            self._render(chat)
        except TemplateError:
            return without_system(chat)
        return chat

    def _text(self, prompt: Prompt) -> str:
        chat = messages(prompt, self._marker, self._system_suffix)
        try:
            return self._render(chat)
        except TemplateError:
            return self._render(without_system(chat))

    def _render(self, chat: Messages) -> str:
        return str(
            self._tokenizer.apply_chat_template(
                chat, tokenize=False, add_generation_prompt=True, enable_thinking=False
            )
        )
