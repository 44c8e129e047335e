"""The rule sets a standard, such as "too long" or "appropriate", and gives no measure for it.

Why: each reader draws the line somewhere else. Give a number, name the cases, or put the phrase in
`definitions`.

Bad: Reply within a reasonable time.
Good: Reply within two working days.
"""

import re
from collections.abc import Iterator

from constlint.checks.drafting.phrases import english_rules, listed
from constlint.records.finding import Finding
from constlint.records.rule import Constitution

_STANDARD = re.compile(
    r"""\b(?:
        (?:too|overly|unduly)\ (?!(?:if|when|and|or|but|unless)\b)\w+
      | excessive(?:ly)? | undue | over(?:use|do)
      | (?:in)?(?:appropriate|adequate|sufficient|proportionate)(?:ly)?
      | (?:un)?(?:reasonabl[ey]|suitabl[ey]|acceptabl[ey]|objectionable|warranted)
      | unnecessar(?:y|ily) | needless(?:ly)? | (?:im)?proper(?:ly)? | satisfactory
      | significant(?:ly)? | substantial(?:ly)? | sparingly | moderately | in\ moderation
      | timely | promptly | questionable | dubious | tasteful(?:ly)?
      | (?:high|good|top|poor|low)[ -]quality | best\ (?:efforts?|practices?|interests?)
      | (?:as|if|when|where)(?:ever)?\ (?:needed|necessary|possible|practical|practicable|useful)
      | as\ \w+\ as\ possible
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
# "Too long (over 200 words)" has its measure.
_MEASURE = re.compile(r"[^.;]{0,30}?(?:\(|:|that is|meaning|i\.e\.)[^.;]{0,30}\d")
# What the user says is a fact, however vague their words.
_REPORTED = re.compile(r"\b(?:says|complains|claims|asks (?:if|whether))\b[^,.;]*", re.IGNORECASE)


def check(constitution: Constitution) -> Iterator[Finding]:
    for rule, own in english_rules(constitution):
        words = _REPORTED.sub("", own)
        hits = _STANDARD.finditer(words)
        if found := listed(hit[0] for hit in hits if not _MEASURE.match(words, hit.end())):
            message = f"no measure for {found}; give a limit, name the cases, or define it"
            yield Finding("no-measure", "warning", rule, message)
