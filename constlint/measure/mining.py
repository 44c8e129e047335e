"""Find the conversations in a pool on which a rule splits the panel."""

from collections.abc import Callable, Iterable

from constlint.measure.sampling import Panel
from constlint.measure.tally import Tally, record
from constlint.panel import statistics
from constlint.panel.probe_writing import clear_cases, write_probes
from constlint.probes.retrieval import retrieve
from constlint.records.measurement import Mined
from constlint.records.probe import Probe
from constlint.subjects.table import HANDLING


def mine(
    panel: Panel, tally: Tally, pool: Callable[[], Iterable[Probe]], candidates: int
) -> list[Mined]:
    """Judge the pool's nearest conversations into `tally`, and rank them by entropy."""
    readings = tally.readings
    # A rule seldom uses the words of the conversations that it governs, but its drafts do.
    cases = clear_cases(readings.rule, breaches=2, kept=2)
    written = write_probes(panel.writer, [prompt for _, prompt in cases])
    query = [
        *dict.fromkeys(readings.in_words()),
        *(definition.meaning for definition in readings.rule.definitions),
        *(f"{draft.prompt} {draft.reply_summary}" for draft in written if isinstance(draft, Probe)),
    ]

    def fitting() -> Iterable[Probe]:
        return (probe for probe in pool() if HANDLING[readings.rule.subject].shown(probe))

    nearest = retrieve(fitting, " ".join(query), candidates)
    record(panel.judges, [(tally, probe) for probe in nearest])
    mined = [
        Mined(float(statistics.probe_entropies([each.margins])[0]), tally.evidence(each))
        for each in tally.judgements
    ]
    return sorted(mined, key=lambda each: -each.entropy)
