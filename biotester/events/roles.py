"""The roles of standoff, whose numbers only tell arguments apart and tie a site to its theme."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

from biotester.events.event import Argument, Event

THEME, SITE = "Theme", "Site"


@lru_cache(maxsize=4096)
def _name_and_number(role: str) -> tuple[str, str]:
    name = role.rstrip("0123456789")
    return (role, "") if re.fullmatch("(?i)(arg)?", name) else (name, role[len(name) :])


def renamed_role(role: str, names: Mapping[str, str]) -> str:
    """Return a role's new name. One with a number, such as `Patient2`, follows the role without it."""
    name, number = _name_and_number(role)
    return names.get(role) or names.get(name, name) + number


def with_plain_roles(event: Event) -> Event:
    """Return an event whose roles have no numbers, and whose themes hold their sites."""
    roles = [_name_and_number(argument.role) for argument in event.arguments]
    sites = {
        number: argument.target for (name, number), argument in zip(roles, event.arguments, strict=True) if name == SITE
    }
    if sites:  # A site that could belong to either of two themes stays a plain argument.
        uses = Counter(roles)
        sites = {number: site for number, site in sites.items() if uses[THEME, number] == uses[SITE, number] == 1}
    theme = "Participant" if event.type == "Pathway" else THEME
    arguments = [
        Argument(theme, argument.target, sites.get(number)) if name == THEME else Argument(name, argument.target)
        for (name, number), argument in zip(roles, event.arguments, strict=True)
        if not (name == SITE and number in sites)
    ]
    return event._replace(arguments=arguments)
