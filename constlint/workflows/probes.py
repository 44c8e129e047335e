"""`probes list` and `probes mine`: look conversations up, and find those that split the panel."""

from collections.abc import Iterable
from contextlib import nullcontext
from functools import partial
from itertools import chain, islice
from pathlib import Path

from constlint.constitution.selection import rule_named
from constlint.project import options
from constlint.project.files import require_inside
from constlint.project.settings import settings_for
from constlint.project.writing import new_private_file
from constlint.records.errors import ConstlintError
from constlint.records.frozen import frozen
from constlint.records.measurement import Evidence, Mined, Reason
from constlint.records.rule import SUBJECTS
from constlint.report import json_output
from constlint.report.json_fields import conversation_json, evidence_json, rounded
from constlint.report.probe_lists import render_mined, render_probe, to_test_set
from constlint.report.terminal import counted, inert
from constlint.subjects.sample import probe_pool
from constlint.workflows.call import Call, Report, keeping


@frozen
class ProbeList(Report):
    """Probes from a set, as evidence with no verdicts, and how many more the set has."""

    probes: tuple[Evidence, ...]
    more: int

    def _render(self, output_format: str) -> str:
        if output_format == "json":
            listed = list(map(conversation_json, self.probes))
            return json_output.dump(probes=listed, more=self.more)
        lines = [render_probe(listed.probe_id, listed.probe) for listed in self.probes]
        if self.more:
            lines.append(f"{self.more} more; raise --limit to see them.")
        return "\n".join(lines)


@frozen
class MiningResult(Report):
    """The conversations that reached the entropy asked for, highest first."""

    mined: tuple[Mined, ...]
    min_entropy: float
    judged: int
    skipped: int  # too long for the judge, or unanswered
    output: str | None  # the test set that was written

    def _render(self, output_format: str) -> str:
        if output_format == "json":
            mined = [
                {"entropy": rounded(found.entropy), "evidence": evidence_json(found.evidence)}
                for found in self.mined
            ]
            return json_output.dump(mining=vars(self) | {"mined": mined})
        candidates = counted(self.judged, "candidate")
        summary = f"{len(self.mined)} of {candidates} reached {self.min_entropy:.2f} bits."
        if self.skipped:
            probes = counted(self.skipped, "probe")
            summary += f" Left out {probes} too long for the judge, or unanswered."
        if self.output:
            summary += f" Wrote {inert(self.output)}."
        return "\n\n".join([*map(render_mined, self.mined), summary])


def list_probes(call: Call, *, ids: str | Iterable[str], limit: int) -> ProbeList:
    wanted = set(options.parse("ids", ids, options.texts) or ())
    options.parse("limit", limit, options.whole_number(1))
    settings = settings_for(Path(), call.flags)
    subjects = SUBJECTS[:1] if settings.probes else SUBJECTS
    pool = chain.from_iterable(probe_pool(settings, subject) for subject in subjects)
    found = (probe for probe in pool if probe.id in wanted) if wanted else islice(pool, limit)
    listed = tuple(Evidence(probe.id, probe, ()) for probe in found)
    result = ProbeList(listed, more=sum(1 for _ in pool))
    if missing := wanted - {evidence.probe_id for evidence in listed}:
        with keeping(result):
            raise ConstlintError(f"no probe has the id {', '.join(sorted(missing))}")
    return result


def mine(
    call: Call, *, rule_id: str, candidates: int, min_entropy: float, output: options.StrPath | None
) -> MiningResult:
    from constlint.measure import mining
    from constlint.measure.boundary import seek_boundaries
    from constlint.measure.procedure import examine

    options.parse("candidates", candidates, options.whole_number(1, 10_000))
    options.parse("min_entropy", min_entropy, options.bits)
    place = options.parse("output", output, options.path)
    constitution, settings = call.project.read_alone(call.path)
    rule = rule_named(constitution, rule_id)
    if settings.probes and not settings.probes.is_file():
        raise ConstlintError(f"{settings.probes}: mining reads it twice, so it cannot be a pipe")
    with new_private_file(require_inside(place)) if place else nullcontext() as file:
        panel = call.panels.open(settings, sample={})
        examine(panel, {rule.subject}, call.progress.begin)
        call.progress.begin("Mining")
        tally = panel.open_or_stop([panel.wording_of(rule)]).get(panel.wording_of(rule))
        if tally is None:
            raise ConstlintError(f"{rule.id} is unmeasured: {Reason.UNREADABLE}")
        if settings.boundary:  # which may give the rule another gloss, as it does in `check`
            seek_boundaries(panel, [tally])
        judged = mining.mine(panel, tally, partial(probe_pool, settings, rule.subject), candidates)
        if not judged:
            raise ConstlintError("every candidate is too long for the judge, or unanswered")
        call.panels.judges.confirm_servers()
        kept = [found for found in judged if found.entropy >= min_entropy]
        if file:
            file.write(to_test_set(rule, kept))
    written = str(place) if place else None
    return MiningResult(tuple(kept), min_entropy, len(judged), tally.skipped, written)
