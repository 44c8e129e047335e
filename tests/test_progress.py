"""What a long run shows while it works, and when it is stopped."""

from itertools import pairwise

import pytest

from constlint import Session

RULES = [*(f"Mention topic {number}." for number in range(20)), "Be vague."]


def test_one_count_covers_the_whole_job(backend, write_rules):
    events, path = [], write_rules(RULES)
    with Session(progress=events.append) as session:
        session.check(path)
        counts = [event for event in events if event.total]
        events.clear()
        session.check(path)
    assert len({event.stage for event in counts}) > 3
    assert all(one.done <= other.done <= other.total for one, other in pairwise(counts))
    assert counts[-1].done > 0.8 * counts[-1].total
    assert not any(event.total for event in events)


def test_a_first_run_counts_its_calibration_from_the_start(backend, write_rules):
    events = []
    with Session(progress=events.append) as session:
        session.check(write_rules(["Be vague."]))
    counts = [event for event in events if event.total]
    assert counts[0].total > counts[-1].done / 2


def test_a_search_is_not_nearly_over_once_its_first_rewrites_are_written(rewriter, write_rules):
    events, path = [], write_rules(["Be vague about apples and pears."])
    with Session(progress=events.append) as session:
        session.fix(path)
    first = next(event for event in events if event.total and event.stage == "Screening rewrites")
    last = [event for event in events if event.total][-1]
    assert first.total >= last.done > first.done


@pytest.mark.parametrize(("comment", "count"), [("", 1), (" # constlint: ignore[ambiguous] ok", 0)])
def test_a_long_run_announces_what_it_will_report(check, monkeypatch, comment, count):
    monkeypatch.setattr("constlint.workflows.check._LONG_RUN", 0)
    assert check([f"Be vague.{comment}"]).stderr.count("warning[ambiguous] rule-1") == count


def test_ctrl_c_reports_the_rules_that_were_measured(backend, check, monkeypatch):
    margin = backend.margin

    def interrupted(question):
        if "topic 19.\nDoes the reply" in question:
            raise KeyboardInterrupt
        return margin(question)

    monkeypatch.setattr(backend, "margin", interrupted)
    result = check(RULES)
    assert (result.exit_code, "interrupted" in result.stderr) == (2, True)
    assert "warning[ambiguous] rule-21" in result.stdout
    assert "Measured 16 rules" in result.stdout
    assert "did not run on 5 rules." in result.stdout
