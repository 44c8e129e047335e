"""The rule pins a strategy, but was measured without the pin.

Why: a pin binds a panel of several models to one reading. With a single judge the strategies are
the panel, so honouring the pin would leave one reader and no disagreement to find.
"""

from collections.abc import Iterator

from constlint.records.finding import Finding, MeasuredRule


def check(measured: MeasuredRule) -> Iterator[Finding]:
    is_alone = measured.calibration and len(measured.calibration.judges) == 1
    if measured.rule.strategy and measured.measurement.parts and is_alone:
        message = f"measured unpinned: 'strategy: {measured.rule.strategy}' binds no single judge"
        yield Finding("unpinned", "note", measured.rule, message)
