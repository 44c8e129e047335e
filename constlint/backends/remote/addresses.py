"""Which server a judge is on, and which key may go there. Only flags and the environment say."""

import os
import re
from collections.abc import Iterable
from urllib.parse import SplitResult, urlsplit

from constlint.backends.backend import Setup
from constlint.records.errors import ConstlintError
from constlint.records.frozen import frozen

_OWN_HOSTS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
_FOR_ONE_JUDGE = re.compile(r"(?!https?://)(?P<judge>.+?)=(?P<url>https?://.*)")
_SHARED_KEY = "CONSTLINT_API_KEY"


@frozen
class Server:
    """Where one judge's requests go."""

    address: SplitResult
    key: str
    key_variable: str  # the one that the user should set
    has_account: bool  # the provider's own variables, such as OPENAI_ORG_ID, are meant for it

    @property
    def host(self) -> str:
        return self.address.netloc.rpartition("@")[2]


def server_of(provider: str, model: str, setup: Setup) -> Server:
    name, prefix = f"{provider}:{model}", provider.upper()
    by_judge, for_all = _given(setup.access.base_url)
    of_account = os.environ.get(f"{prefix}_BASE_URL")
    url = next(
        filter(None, (*map(by_judge.get, (name, model, provider)), for_all, of_account)), None
    )
    # A settings file, which anyone can edit, may not send conversations to a provider.
    if not url and setup.is_users_own and _may_use_own_host(provider):
        url = _OWN_HOSTS[provider]
        # A slip in a judge's name must not send conversations to a provider either.
        if strays := _strays(by_judge, provider, setup):
            raise ConstlintError(
                f"an address is given for {strays[0]}, which names no judge here; correct it or, "
                f"if {name} is the provider's own, add --base-url {name}={url}"
            )
    if not (address := _parsed(url)):
        steps = ["name it with --judge"] * (not setup.is_users_own)
        steps += ["set OPENAI_API_KEY"] * (not _may_use_own_host(provider))
        otherwise = f"; for the provider's own, {' and '.join(steps)}" * (not url)
        raise ConstlintError(
            f"judge {name} needs its server's address, such as {_OWN_HOSTS[provider]}, "
            f"in --base-url or CONSTLINT_BASE_URL{otherwise}"
        )
    has_account = _is_at(address, of_account or _OWN_HOSTS[provider])
    variables = [_variable_for(address)]
    if _is_at(address, for_all or _home_of_the_shared_key(has_other_servers=bool(by_judge))):
        variables.append(_SHARED_KEY)
    if has_account:
        variables.append(f"{prefix}_API_KEY")
    usual = _SHARED_KEY if _SHARED_KEY in variables else variables[-1]
    advised = next(filter(os.environ.get, variables), usual)
    key = os.environ.get(advised, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise ConstlintError("the API key holds a character that no key has; copy it again")
    return Server(address, key, advised, has_account)


def _given(urls: tuple[str, ...]) -> tuple[dict[str, str], str | None]:
    """The addresses that name their judge, and the last one that does not."""
    matches = [(url, _FOR_ONE_JUDGE.fullmatch(url)) for url in urls]
    named = {match["judge"]: match["url"] for _, match in matches if match}
    return named, next((url for url, match in reversed(matches) if not match), None)


def _strays(named: Iterable[str], provider: str, setup: Setup) -> list[str]:
    """The names that fit no judge on the panel, and could be meant for one of this provider's."""
    known = {name for spec in setup.panel for name in (spec.name, str(spec.model))}
    others = _OWN_HOSTS.keys() - {provider}
    return [name for name in named if name not in known and name.partition(":")[0] not in others]


def _may_use_own_host(provider: str) -> bool:
    """Most `openai:` servers are not OpenAI's, so that takes its key as a sign."""
    return provider != "openai" or bool(os.environ.get("OPENAI_API_KEY"))


def _home_of_the_shared_key(*, has_other_servers: bool) -> str:
    """It has one host, so that a panel of several providers cannot spread it."""
    chosen = os.environ.get("OPENAI_BASE_URL") or os.environ.get("ANTHROPIC_BASE_URL")
    is_for_another = has_other_servers or os.environ.get("ANTHROPIC_API_KEY")
    return chosen or ("" if is_for_another else _OWN_HOSTS["anthropic"])


def _parsed(url: str | None) -> SplitResult | None:
    try:
        address = urlsplit(url or "")
        is_whole = address.scheme in ("http", "https") and address.hostname and address.port != 0
        return address if is_whole else None
    except ValueError:
        return None


def _is_at(address: SplitResult, url: str) -> bool:
    other = _parsed(url)
    return other is not None and _origin(other) == _origin(address)


def _origin(address: SplitResult) -> tuple[str, str | None, int]:
    usual_port = 443 if address.scheme == "https" else 80
    return address.scheme, address.hostname, address.port or usual_port


def _variable_for(address: SplitResult) -> str:
    """It names the port unless that is HTTPS's, so that no key goes in the clear by mistake."""
    scheme, host, port = _origin(address)
    place = str(host) if (scheme, port) == ("https", 443) else f"{host}:{port}"
    return f"{_SHARED_KEY}_{re.sub('[^A-Z0-9]', '_', place.upper())}"
