"""`compare`: verify a rewrite that the user wrote."""

from pathlib import Path

from constlint.constitution.selection import rule_named
from constlint.constitution.subjects import infer_subjects
from constlint.project.settings import settings_for
from constlint.records.errors import ConstlintError
from constlint.records.revision import Verification
from constlint.records.rule import NOWHERE, Constitution, Rule, Wording, one_line
from constlint.report import verification
from constlint.workflows.call import Call, Report


class Comparison(Verification, Report):
    """Whether a rewrite is clearer than its rule and means the same, with the reasons."""

    @property
    def failed(self) -> bool:
        return not self.accepted

    def _render(self, output_format: str) -> str:
        render = verification.render_json if output_format == "json" else verification.render
        return render(self)


def compare(call: Call, *, old: str, new: str) -> Comparison:
    if not all(isinstance(text, str) and text.strip() for text in (old, new)):
        raise ConstlintError("OLD and NEW must each be the text of a rule")
    old, new = one_line(old), one_line(new)
    if call.paths:
        constitution, settings = call.project.read_alone(call.path)
        same = (rule for rule in constitution.rules if one_line(rule.wording.text) == old)
        rule = next(same, None) or rule_named(constitution, old)
    elif " " not in old and not old.endswith("."):
        raise ConstlintError(f"{old!r} looks like a rule's id; name its file with --constitution")
    else:
        rule = Rule("", "old", Wording(old), NOWHERE, subject=infer_subjects([old])[0])
        constitution, settings = Constitution("", (), (rule,)), settings_for(Path(), call.flags)
    verifier = call.panels.open_verifier(settings)
    if not (originals := verifier.originals([(constitution, rule)], must_gloss=False)):
        raise ConstlintError("the old rule cannot be measured: it is too long for the judge")
    return Comparison(**vars(verifier.verify(originals[0], new)))
