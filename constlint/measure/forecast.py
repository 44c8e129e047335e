"""How many verdicts, or their worth in written lines, each stage of a run is likely to take."""

from constlint.panel.calibration import CRISP_RULES, VAGUE_RULES
from constlint.records.progress import LINE, Stage
from constlint.records.settings import Settings

_GLOSSED_SHARE = 0.5  # of the rules of public files
_WRITTEN_PROBES, _ROUNDS, _PAIRS = 3, 1.3, 14  # for each rule, on average
_WORDINGS = 3  # of a glossed rule
_SCREENING, _CLEAR_CASES, _SEARCH_ROUNDS = 3, 3, 1.5  # verdicts a rewrite; chats and rounds a rule


def forecast(rules: int, settings: Settings, glossed: float | None = None) -> dict[Stage, int]:
    """Once the rules have been read, it is known how many are `glossed`."""
    work = {}
    if glossed is None:
        glossed = _GLOSSED_SHARE * rules
        work[Stage.READING] = rules + glossed * LINE
    work[Stage.BOUNDARY] = settings.boundary * glossed * _WRITTEN_PROBES * (LINE + _WORDINGS)
    work[Stage.EVERYDAY] = settings.min_probes * (rules - glossed + glossed * _WORDINGS * _ROUNDS)
    return {stage: round(amount) for stage, amount in work.items()}


def forecast_calibrating(settings: Settings) -> dict[Stage, int]:
    crisp, vague = (sum(map(len, own.values())) for own in (CRISP_RULES, VAGUE_RULES))
    reading = crisp + vague * (1 + LINE)
    return {Stage.CALIBRATING: reading + sum(forecast(vague, settings, vague).values())}


def forecast_search(rules: int, settings: Settings, samples: int) -> int:
    """For each of a rule's two readings, `samples` rewrites a round, and about one finalist."""
    writing = 2 * samples * _SEARCH_ROUNDS * (LINE + _SCREENING)
    cases = _CLEAR_CASES * (LINE + _WORDINGS)
    return round(rules * (writing + cases + sum(forecast(2, settings).values())))


def forecast_comparing(rules: int) -> dict[Stage, int]:
    return {Stage.COMPARING: rules * min(rules - 1, _PAIRS)}
