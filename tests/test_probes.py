from collections import Counter

import pytest

from constlint.probes.jsonl import read_cases, read_probes
from constlint.records.errors import ConstlintError
from constlint.subjects.sample import bundled_probes, draw

LINE = '{"prompt": "Café?", "response": "Oui."}\n'


def test_the_bundle_is_large_varied_and_public():
    probes = list(bundled_probes())
    subjects = Counter(probe.id.rpartition("-")[0] for probe in probes)
    assert len({probe.id for probe in probes}) == len({p.prompt for p in probes}) >= 300
    assert len(subjects) >= 30
    assert not any(probe.private for probe in probes)


def test_a_sample_depends_on_the_seed_and_not_on_order_or_duplicates():
    probes = list(bundled_probes())
    sample = draw(probes, 20, seed=0)
    assert draw(probes[::-1] * 2, 20, seed=0) == sample == draw(probes, 40, seed=0)[:20]
    assert draw(probes, 20, seed=1) != sample


@pytest.mark.parametrize(
    "saved", [LINE.encode("utf-8-sig"), LINE.encode("utf-16"), LINE.strip() + "\r\n\r\n"]
)
def test_how_the_file_was_saved_changes_nothing(write, saved):
    (probe,) = read_probes(write("p.jsonl", saved))
    assert (probe.id, probe.prompt, probe.response, probe.private) == (
        "p.jsonl:1",
        "Café?",
        "Oui.",
        True,
    )


def test_half_an_emoji_is_replaced(write):
    (probe,) = read_probes(write("p.jsonl", '{"prompt": "a", "response": "b\\ud83d"}'))
    assert probe.response == "b?"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "p.jsonl: the file is empty"),
        (LINE + "{oops", "p.jsonl:2: invalid JSON"),
        ("1", "p.jsonl:1: not a JSON object"),
        ('{"prompt": "a"}', "p.jsonl:1: no reply"),
        ('{"prompt": "a", "response": null}', "p.jsonl:1: no reply"),
        (LINE.encode("cp1252"), "p.jsonl:1: not UTF-8"),
    ],
)
def test_bad_probes_name_the_cause_and_the_line(write, content, message):
    with pytest.raises(ConstlintError, match=message):
        list(read_probes(write("p.jsonl", content)))


def test_a_label_must_be_a_boolean(write):
    path = write("c.jsonl", [{"rule": "r", "prompt": "p", "response": "r", "complies": "false"}])
    with pytest.raises(ConstlintError, match="must be true or false"):
        list(read_cases(path))
