"""One answer as it is written: choosing its next token, and guessing the ones after."""

from math import log

import torch
from torch import Tensor

from constlint.records.prompt import Prompt

_LONGEST_GUESS = 12
_LEAST_SHARE = 0.05  # of the likeliest token's: the long tail below it is mostly noise
_SEARCHED = 160  # tokens at the end of the prompt, where the rule stands


class Answer:
    """The tokens written so far for one prompt."""

    def __init__(self, prompt: Prompt, asked: list[int]) -> None:
        self.prompt = prompt
        self.written: list[int] = []
        self._asked = asked[-_SEARCHED:]
        # Its own, so that an answer does not depend on its batch.
        self._chance = torch.Generator().manual_seed(prompt.seed)

    def choose(self, logits: Tensor, likeliest: int) -> int:
        if self.prompt.temperature:
            least = logits[likeliest] + self.prompt.temperature * log(_LEAST_SHARE)
            tokens = (logits >= least).nonzero()[:, 0]
            shares = (logits[tokens].float().cpu() / self.prompt.temperature).softmax(0)
            place = (shares.cumsum(0)[:-1] < torch.rand((), generator=self._chance)).sum()
            likeliest = int(tokens[int(place)])
        self.written.append(likeliest)
        return likeliest

    def guess(self, most: int) -> list[int]:
        """Guess the next tokens from the question, which answers mostly quote, to save steps."""
        if most < 1:
            return []
        text = self._asked + self.written
        length, end = 0, 0
        for place in range(len(text) - 1):
            matched = 0
            while matched <= min(place, _LONGEST_GUESS) and text[place - matched] == text[~matched]:
                matched += 1
            length, end = max((length, end), (matched, place + 1))
        room = self.prompt.answer_limit - len(self.written) - 1
        return text[end : end + max(min(2 * length - 2, _LONGEST_GUESS, most, room), 0)]
