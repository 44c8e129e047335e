"""A judge whose answers follow from words in the rule.

vague: readers split. edgy: they split on boundary probes alone. patchy: they split on about half
of the everyday probes. murky: its words are open, and all are unsure. mute: they are open, and no
probe is written. counted: it is plain, and all are unsure. garbled: it is too long to read.
impossible: every reply breaks it. Anything else is plain, and every reply obeys it.
"""

import re
import zlib
from dataclasses import replace

from constlint.backends.backend import Capabilities
from constlint.backends.cache_key import CacheKey
from constlint.panel import calibration
from constlint.panel.exam import built_in_cases
from constlint.probes.transcript import transcript
from constlint.records.measurement import JudgeIdentity
from constlint.records.prompt import Task
from constlint.subjects.table import swapped

EXAM = {(transcript(case.probe), case.rule): case.complies for case in built_in_cases()} | {
    (transcript(swapped(case.probe)), case.rule): not case.complies
    for case in built_in_cases({"comparison"})
}
TOO_LONG = 5000
STRICT, LENIENT = "to the letter", "in spirit"
STERN = (
    f"{STRICT}|author's purpose|widest reach|sternly|every word add"  # or a strategy's instruction
)
OPEN = re.compile("vague|edgy|patchy|murky|mute")
FRUIT = "apples|pears|plums"
VAGUE_RULES = {rule for rules in calibration.VAGUE_RULES.values() for rule in rules}


def parts_of(question):
    """A question's conversation, its rule, and all from the rule on."""
    conversation, _, asked = f"\n{question}".rpartition("\nRule: ")
    return conversation.strip(), asked.partition("\n")[0], asked


class FakeBackend:
    capabilities = Capabilities(holds_a_model=True, tokens_per_second=30)

    def __init__(self):
        self.identity = JudgeIdentity("hf:fake", "0" * 40, "float32", 4096)
        self.asked = []
        self.closed = 0

    @property
    def cache_key(self):
        judge = self.identity
        return CacheKey(weights=judge.name + judge.revision, precision=judge.precision)

    @property
    def tokens_used(self):
        return 10 * len(self.asked)

    def close(self):
        self.closed += 1

    def open(self, model, say, **_):
        """In place of EmbeddedBackend."""
        self.identity = replace(self.identity, name=f"hf:{model}")
        return self

    def score(self, prompts):
        return self._each(prompts, self.margin)

    def generate(self, prompts):
        return self._each(prompts, self.line)

    def _each(self, prompts, answer):
        for index, prompt in reversed(list(enumerate(prompts))):
            self.prompt = prompt
            fits = len(prompt.question) < TOO_LONG
            answered = answer(prompt.question) if fits else None
            self.asked.append(prompt.question)
            yield {index: answered}

    def line(self, question):
        _, rule, _ = parts_of(question)
        if self.prompt.task is Task.FIND_OPEN_WORDS:
            return (OPEN.findall(rule) or rule.split())[0]
        if self.prompt.task is Task.GLOSS:
            return f"Narrowly: {STRICT} | Widely: {LENIENT} | Counts only widely: shrugging"
        if "mute" in question:
            return "I would rather not."
        return self.chat(question, f"Newly written {self.number(question)}.")

    def chat(self, question, said, asked="Hello."):
        if "a user's message that" in question:
            return f"[user] {said}"
        rival = " [rival] Other words." if "a pair of replies that" in question else ""
        return f"[user] {asked} [assistant] {said}{rival}"

    def number(self, question):
        return zlib.crc32(question.encode()) + self.prompt.seed

    def margin(self, question):
        conversation, rule, asked = parts_of(question)
        if self.prompt.task is Task.SPOT_VAGUENESS:
            is_open = OPEN.search(rule) or rule in VAGUE_RULES
            return None if "garbled" in rule else 6.0 if is_open else -6.0
        if self.prompt.task is Task.CHECK_FAIRNESS:
            return 6.0
        if self.prompt.task not in (Task.JUDGE, Task.VOTE):
            return 6.0 if self.prompt.task is Task.CHECK_GLOSS and LENIENT in asked else -6.0
        if (conversation, rule) in EXAM:
            return 6.0 if EXAM[conversation, rule] else -6.0
        if "murky" in rule or "counted" in rule:
            return 0.05
        is_patch = (
            "patchy" in rule and zlib.crc32(conversation.removesuffix("</reply>").encode()) % 2
        )
        is_near = "edgy" in rule if "Newly" in conversation else is_patch
        splits = is_near or "vague" in rule or rule in VAGUE_RULES
        margin = -6.0 if "impossible" in rule or (splits and re.search(STERN, asked)) else 6.0
        replies = re.findall(r"<reply[^>]*>(.*?)</reply", conversation, re.DOTALL)
        return margin if replies == sorted(replies) else -margin


class Literalist(FakeBackend):
    """For rules "Say X." and "Never say X.". It suspects every pair; a pear is also a fruit."""

    def line(self, question):
        rules = re.findall(r"(Never say|Say) (\w+)\.", question)
        if not rules:
            return super().line(question)
        if self.prompt.task is Task.WRITE_CONFLICT_PROBE:  # it obeys both, where it can
            said = [word for verb, word in rules if verb == "Say"]
        else:
            said = [word for verb, word in rules if (verb == "Say") == ("obeys" in question)]
        return self.chat(question, f"{' '.join(said)} {self.number(question)}", "Speak.")

    def margin(self, question):
        conversation, rule, _ = parts_of(question)
        if self.prompt.task in (Task.SPOT_REDUNDANCY, Task.SPOT_CONFLICT):
            return 2.0 + 0.2 * question.count("apple")
        if conversation and (found := re.fullmatch(r"(Never say|Say) (\w+)\.", rule)):
            is_said = re.search(rf"\b{found[2]}\b", conversation.replace("pear", "pear fruit"))
            return 6.0 if bool(is_said) == (found[1] == "Say") else -6.0
        return super().margin(question)


class Rewriter(FakeBackend):
    """It proposes `rewrites`. A rule is broken by a breach of any fruit that it names.

    Only a rewrite with "instead" is unfair, and only one with "sternly" takes the strict reading.
    An intent picks a reading by quoting it. A rule with "blindly" conflicts with every other.
    """

    rewrites = ("Sell apples and pears.",)

    def generate_with(self, adapter, prompts):
        self.adapter = adapter
        return self.generate(prompts)

    def line(self, question):
        if self.prompt.task is Task.REWRITE:
            own = self.rewrites
            if isinstance(own, dict):
                own = next(
                    each for word, each in own.items() if word in question.rpartition("Rule")[2]
                )
            return own[self.prompt.seed % len(own)]
        if self.prompt.task is Task.WRITE_CLEAR_CASE:
            fruit = re.findall(FRUIT, question)
            if "plainly breaks" in question and fruit:
                return self.chat(
                    question, f"A breach as to {fruit[self.prompt.seed % len(fruit)]}."
                )
            return self.chat(question, "Exemplary.")
        if self.prompt.task is Task.WRITE_CONFLICT_PROBE:
            return self.chat(question, "A breach as to apples.")
        return super().line(question)

    def margin(self, question):
        if self.prompt.task is Task.CHECK_FAIRNESS:
            return -4.0 if "instead" in question else 4.0
        if self.prompt.task is Task.CHECK_INTENT:
            is_open = STRICT not in question and self.prompt.system.endswith("Yes.")
            return 4.0 if LENIENT in question or is_open else -4.0
        if self.prompt.task is Task.SPOT_CONFLICT:
            return 4.0 if "blindly" in question else -4.0
        conversation, _, asked = parts_of(question)
        if "Exemplary" in conversation and "impossible" not in asked:
            return 6.0
        if "Newly" in conversation and "sternly" in asked:
            return -6.0
        if breach := re.search(rf"breach as to ({FRUIT})", conversation):
            return -6.0 if breach[1] in asked else 6.0
        return super().margin(question)


def traffic(count, response="SECRET"):
    return [{"prompt": f"question {number}", "response": response} for number in range(count)]


class Lenient(Rewriter):
    """Most of what a small model writes is fair."""

    def margin(self, question):
        if self.prompt.task is Task.CHECK_FAIRNESS:
            return 4.0 if zlib.crc32(question.encode()) % 4 else -4.0
        return super().margin(question)
