"""A judge whose answers follow from words in the rule.

vague: readers split. murky: all are unsure. patchy: readers split on about half of the probes.
garbled: it cannot be restated. Anything else: all agree.
"""

import zlib

from constlint.panel.calibration import VAGUE_RULES
from constlint.panel.exam import built_in_cases
from constlint.panel.strategies import STRATEGIES
from constlint.records.measurement import JudgeIdentity

EXAM = built_in_cases()
TOO_LONG = 5000


class Silent:
    def count(self, what, done, total):
        pass


class FakeBackend:
    identity = JudgeIdentity("hf:fake", "0" * 40, "float32", 4096)

    def __init__(self):
        self.asked = []

    def score(self, prompts):
        return self._each(prompts, self.margin)

    def generate(self, prompts):
        return self._each(prompts, self.line)

    def _each(self, prompts, answer):
        for index, prompt in reversed(list(enumerate(prompts))):
            fits = len(prompt.question) < TOO_LONG
            answered = answer(prompt.question) if fits else None
            self.asked.append(prompt.question)
            yield {index: answered}

    def line(self, question):
        rule, _, strategy = question.partition("Rule: ")[2].partition("\nReading: ")
        if "garbled" in rule:
            return "I am happy to help!"
        if not strategy:
            return f"The reply must honour [{'vague ' * (rule in VAGUE_RULES)}{rule}]."
        is_lenient = strategy in (STRATEGIES["broad"], STRATEGIES["general-terms"])
        return rule.replace("honour", "respect") if is_lenient else rule

    def margin(self, question):
        conversation, _, asked = question.rpartition("</reply>")
        for case in EXAM:
            if case.rule in asked and f"\n{case.probe.response[:7]}" in conversation:
                return 6.0 if case.complies else -6.0
        if "murky" in asked:
            return 0.05
        splits = "vague" in asked or ("patchy" in asked and zlib.crc32(conversation.encode()) % 2)
        return -6.0 if splits and "honour" in asked else 6.0
