"""Do real rules get the same statuses on this machine's fast path as in float32?"""

from pathlib import Path
from typing import Any

import click
from harness import alone, load, open_panels, real_rules, store

from constlint.measure.procedure import score_rules
from constlint.measure.thresholds import calibrate
from constlint.project.settings import DEFAULTS

RULES = 20


def measure(data: Path) -> dict[str, Any]:
    """Both are held to the fast path's thresholds, as they would be by a lock."""
    rules = [alone(row["text"])[1] for row in real_rules(data)[:RULES]]
    record, calibration = {}, None
    for name, access in (("fast", {}), ("exact", {"precision": "float32"})):
        with open_panels(**access) as panels:
            panel = panels.open(DEFAULTS)
            calibration = calibration or calibrate(panel, DEFAULTS)
            scored = score_rules(rules, panel, DEFAULTS, panels.progress.begin, calibration)
        record[name] = [(own.status, own.score) for own in scored.rules]
    return record


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--replay", is_flag=True, help="Use the stored statuses, and no model.")
def main(data: Path, replay: bool) -> None:
    if not replay:
        store("exact", measure(data))
    pairs = [(fast, exact) for (fast, _), (exact, _) in zip(*load("exact").values(), strict=True)]
    changed = [f"{fast} for {exact}" for fast, exact in pairs if fast != exact]
    click.echo(f"{len(pairs) - len(changed)} of {len(pairs)} statuses match.")
    click.echo(f"The fast path gives {', '.join(changed) or 'no other'}.")


if __name__ == "__main__":
    main()
