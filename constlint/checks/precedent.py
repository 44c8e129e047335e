"""The panel decides one of the rule's own `examples` the other way.

Why: the example records what you meant, so the wording says something else. A model that is given
only the wording will side with the panel. An even split is left to `ambiguous`.

Bad: Never name a medicine. (with "Try ibuprofen." marked as complying)
Good: Never name a prescription medicine.
"""

from collections.abc import Iterator
from dataclasses import replace

from constlint.records.finding import Finding, MeasuredRule

_AGAINST = 0.7  # three sure readers of four are enough


def check(measured: MeasuredRule) -> Iterator[Finding]:
    decided = dict(measured.precedents)
    for number, example in enumerate(measured.rule.examples, start=1):
        if example not in decided:
            continue
        evidence = decided[example]
        if evidence is None:
            message = f"example {number} was not checked: it is too long, or lacks a rival reply"
            yield Finding("precedent", "note", measured.rule, message)
        elif abs(evidence.compliance - example.complies) >= _AGAINST:
            marked, found = ("complying", "breaks") if example.complies else ("violating", "obeys")
            message = (
                f"example {number} is marked {marked}, but readers find that it {found} the rule"
            )
            shown = replace(evidence, probe_id=f"example {number}")
            yield Finding("precedent", "warning", measured.rule, message, shown)
