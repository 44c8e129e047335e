"""Say how to install what a judge or the trainer lacks."""

from importlib.util import find_spec

from constlint.records.errors import ConstlintError


def require_extra(what: str, extra: str, *packages: str) -> None:
    if missing := [name for name in packages if not find_spec(name)]:
        raise ConstlintError(
            f"{what} needs the '{extra}' extra ({' and '.join(missing)} not found); "
            f'in a clone of constlint, run: pip install ".[{extra}]"'
        )
