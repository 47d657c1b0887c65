"""Looking ahead at the gold of a live run, since a reply is read with the help of all the gold's types."""

import copy
import os
from collections.abc import Iterable, Iterator

from biotester import Collector, Feeder, InputError, Result
from biotester.toolkit import Example

_IGNORED_KEY = "key taken for no type: "
#: No real type has a longer name, and a tally of each long key would fill the memory.
_LONGEST_TYPE = 100


def units_ahead(feeder: Feeder) -> Iterator[Example]:
    """Yield the units in a pass before the run's own. Yield none if a second pass could disturb a plug-in."""
    parser = feeder.parser
    is_built_in = not feeder.needs_guard and not hasattr(parser, "java")
    can_read_again = is_built_in and (os.path.isfile(feeder.source) or os.path.isdir(feeder.source))
    if (can_read_again or isinstance(parser, list | tuple)) and not feeder.replaying():
        ahead = copy.copy(feeder)
        ahead.parser = copy.copy(parser)
        yield from ahead.units()


def tally_ignored_keys(collector: Collector, keys: Iterable[str]) -> None:
    for key in keys:
        if len(key) <= _LONGEST_TYPE:
            collector.tally(_IGNORED_KEY + key.casefold())


def check_ignored_keys(result: Result, gold_types: Iterable[str]) -> None:
    """Refuse a run that took a key for no type, and met that type in the gold only afterwards."""
    for name in sorted(gold_types):
        if result.tallies[_IGNORED_KEY + name.casefold()]:
            raise InputError(
                f"a reply's key {name} was ignored because it did not seem to be a type, but later examples showed "
                "that it is one. Give the examples as a list or through a built-in parser, so that the gold can be "
                "read ahead."
            )
