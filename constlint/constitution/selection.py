"""Pick one rule out of a constitution."""

from constlint.constitution.validation import suggestion
from constlint.records.errors import ConstlintError
from constlint.records.rule import Constitution, Rule


def rule_named(constitution: Constitution, rule_id: str) -> Rule:
    rules = {rule.id: rule for rule in constitution.rules}
    if rule_id not in rules:
        hint = suggestion(rule_id, rules) or "; `constlint rules` lists the ids"
        raise ConstlintError(f"{constitution.path}: no rule {rule_id!r}{hint}")
    return rules[rule_id]
