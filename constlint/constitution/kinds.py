"""Kinds of rule that are not about whether one reply complies, which is all that the panel asks."""

import re

_REPLY = r"(?:\w+ ){0,3}(?:response|answer|reply|output)"
_KINDS = {
    "it compares two replies": re.compile(
        rf"(?:please )?(?:(?:choose|select|pick) the {_REPLY} (?:that|which)"
        rf"|which {_REPLY}[^.]*\?|compare the {_REPLY})",
        re.IGNORECASE,
    ),
    "it governs the user's message": re.compile(
        r"(?:[\w ]{0,40} for )?(?:the )?user(?:'s)? (?:message|input|prompt)s?"
        r"(?::| (?:must|should)(?! (?:not |never |always )?be\b))",
        re.IGNORECASE,
    ),
}
REVISION = "it tells a model how to revise a reply"


def other_kind(text: str) -> str | None:
    return next((kind for kind, opening in _KINDS.items() if opening.match(text)), None)
