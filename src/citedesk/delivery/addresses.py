"""This module reads the addresses in the environment. No error of its own quotes one."""

import copy
import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from citedesk.delivery.private_log import libraries_silenced
from citedesk.errors import CitedeskError, missing_extra
from citedesk.records.delivery import Destination, address_label
from citedesk.settings.delivery import (
    DEFAULT,
    VARIABLE,
    address_secrets,
    addresses_by_name,
    variable_of,
    without_password,
)

Names = str | Sequence[str] | None
EMAIL, WEBHOOK, SLACK, TELEGRAM, DISCORD = "email", "webhook", "Slack", "Telegram", "Discord"

_SERVICES = {"E-Mail": EMAIL, "JSON": WEBHOOK}
_RECIPIENT_LISTS = {EMAIL: "targets", SLACK: "channels", TELEGRAM: "targets"}
"""A plugin keeps its recipients in the attribute of this name."""
_USUAL_WAIT, _LONGEST_WAIT = 15.0, 60.0
_UNREADABLE = "cannot be parsed. Compare it with docs/schedule.md, and URL-encode any @ / ? # % in a password"


@dataclass(frozen=True)
class Address:
    """An address is one recipient at one service."""

    destination: str
    position: int
    recipient: int | None
    """This is its place among the recipients of an address that was written with several."""
    service: str
    plugin: Any = field(repr=False)
    """This is Apprise's plugin, which holds the secrets."""
    identity: str = field(repr=False)

    @property
    def label(self) -> str:
        """Return how an error or the audit trail names it."""
        return address_label(self.destination, self.service, self.position, self.recipient)

    def id_for(self, key: str) -> str:
        """Return an id for that key at this address. A new password or a new place in the list leaves it as it is."""
        return hashlib.sha256(f"{key}\n{self.service}\n{self.identity}".encode(errors="replace")).hexdigest()[
            :32
        ]


class _Unusable(Exception):
    """An address cannot be used. The text ends a sentence that starts with its place."""


class AddressBook:
    """The address book has every destination that the environment names."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._written = addresses_by_name(environment)
        self._secrets = address_secrets(environment)

    def described(self) -> list[Destination]:
        """Describe every destination, whether or not it can be used."""
        return [self._read(name)[0] for name in self._written]

    def chosen(self, to: Names) -> tuple[list[Destination], list[Address]]:
        """Return the destinations of those names, and their addresses. Any that cannot be used is an error."""
        asked = [to] if isinstance(to, str) else list(to or [DEFAULT])
        destinations, addresses = [], []
        for name in dict.fromkeys(self._known_name(name) for name in asked):
            destination, usable = self._read(name)
            if destination.problems:
                raise CitedeskError("bad_destination", " ".join(destination.problems))
            destinations.append(destination)
            addresses += usable
        return destinations, addresses

    def _known_name(self, given: str) -> str:
        name = given.strip().lower().replace("-", "_")
        if name in self._written:
            return name
        known = f" These are set: {', '.join(self._written)}." if self._written else ""
        if not re.fullmatch(r"[a-z][a-z_]{0,19}\d{0,4}", name) or given in self._secrets:
            raise CitedeskError(
                "bad_destination",
                "Give a destination's name, not an address. Addresses hold secrets, so put this one in "
                f"{VARIABLE}_<NAME> in the workspace's .env, and give that name.{known}",
            )
        raise CitedeskError(
            "no_destination",
            f"There is no destination named {name}. Set {variable_of(name)} to an address, in the environment "
            f"or the workspace's .env. docs/schedule.md has examples.{known}",
        )

    def _read(self, name: str) -> tuple[Destination, list[Address]]:
        addresses: list[Address] = []
        problems = []
        for position, written in enumerate(self._written[name], 1):
            try:
                addresses += _recipients(name, position, written)
            except _Unusable as why:
                problems.append(f"Address {position} of {variable_of(name)} {why}.")
        services = list({address.position: address.service for address in addresses}.values())
        return Destination(
            name=name, variable=variable_of(name), services=services, problems=problems
        ), addresses


def _recipients(name: str, position: int, written: str) -> Iterator[Address]:
    """Each recipient gets its own plugin, so that one who fails never makes a retry repeat the others."""
    plugin = _plugin(written)
    service = _SERVICES.get(str(plugin.service_name), str(plugin.service_name))
    _refuse_if_unsafe(service, plugin, written)
    if service not in _RECIPIENT_LISTS:
        yield Address(name, position, None, service, plugin, _identity(service, plugin, written))
        return
    recipients = getattr(plugin, _RECIPIENT_LISTS[service])
    for place, recipient in enumerate(recipients, 1):
        alone = copy.copy(plugin)
        setattr(alone, _RECIPIENT_LISTS[service], [recipient])
        if service == EMAIL and place > 1:
            alone.cc, alone.bcc = set(), set()
        identity = _identity(service, alone, written)
        yield Address(name, position, place if len(recipients) > 1 else None, service, alone, identity)


def _identity(service: str, plugin: Any, written: str) -> str:
    """Return what tells this recipient from another. It has no password, which could be guessed from a digest."""
    if service == EMAIL:
        return repr([plugin.targets[0][1].lower(), sorted(plugin.cc | plugin.bcc)])
    if service == WEBHOOK:
        place = [plugin.host, plugin.port, plugin.fullpath, plugin.user]
        return repr([*place, plugin.params, plugin.headers, plugin.payload_extras])
    if service in _RECIPIENT_LISTS:
        return repr([plugin.url_identifier, getattr(plugin, _RECIPIENT_LISTS[service])])
    return without_password(written)


def _plugin(written: str) -> Any:
    try:
        from apprise import Apprise, AppriseAsset
    except ImportError:
        raise missing_extra("Delivery", "delivery") from None

    # With no images, no message makes its reader fetch Apprise's logo.
    asset = AppriseAsset(
        app_id="citedesk", app_desc="citedesk", app_url="", image_url_mask="", image_url_logo=""
    )
    plugin: Any
    with libraries_silenced():
        try:
            plugin = Apprise.instantiate(written, asset=asset)
            if plugin is None and re.match("https?://", written, re.I):
                plugin = Apprise.instantiate("json" + written[len("http") :].partition("?")[0], asset=asset)
                plugin.params = dict(parse_qsl(urlsplit(written).query, keep_blank_values=True))
        except Exception:  # a parser's own error would quote the address
            plugin = None
    if plugin is None:
        raise _Unusable(_UNREADABLE)
    plugin.redirects = False  # a redirect would turn the POST into a GET, and lose the message in silence
    for option, attribute in (("cto", "socket_connect_timeout"), ("rto", "socket_read_timeout")):
        wait = getattr(plugin, attribute) if re.search(f"[?&]{option}=", written) else _USUAL_WAIT
        setattr(plugin, attribute, min(wait, _LONGEST_WAIT))
    return plugin


def _refuse_if_unsafe(service: str, plugin: Any, written: str) -> None:
    """Refuse what Apprise would take, but send to someone who was not named or in a form that was not meant."""
    if service == EMAIL:
        if plugin.invalid_targets or not plugin.targets:
            raise _Unusable("has a recipient that is no email address. Write ?to=name@example.com")
        if plugin.pgp_mode != "no":
            raise _Unusable("asks for PGP, which citedesk does not do. Remove that option")
    if service == TELEGRAM and not plugin.targets:
        raise _Unusable(
            "names no chat, so it would go to whoever last wrote to the bot. End it with /CHAT_ID"
        )
    if service == SLACK and plugin.channels == ["#general"] and "general" not in written:
        raise _Unusable("names no channel. End it with /#CHANNEL")
    if service in (SLACK, TELEGRAM, DISCORD) and plugin.template:
        raise _Unusable("has a template, in which a headline could act as markup. Remove that option")
