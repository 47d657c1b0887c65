"""A test described by names and strings, so that any process can build it."""

import codecs
import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from biotester.core import loading
from biotester.core.errors import InputError, PluginError, blame, class_name, describe, nearest, show
from biotester.core.files import check_encoding
from biotester.core.result import Keep, Result, details, requested
from biotester.core.tester import Tester

BUILT_IN_TESTERS = (
    "BIOTester",
    "DiscreteTester",
    "AnaforaTester",
    "QATester",
    "RelationTester",
    "LinkTester",
    "OntologyTester",
)


@dataclass(frozen=True)
class Job:
    """What the four-argument command runs. `options` go to the tester's constructor."""

    classifier: str
    labeler: str
    parser: str
    testfile: str
    tester: str | type[Tester] = "BIOTester"
    options: Mapping[str, Any] = field(default_factory=dict)
    classifier_args: Sequence[str] = ()
    labeler_args: Sequence[str] = ()
    parser_args: Sequence[str] = ()
    classpath: Sequence[str] = ()
    jvm_options: Sequence[str] = ()
    encoding: str | None = None
    keep: Keep = ()

    def build(self) -> Tester:
        """The tester with its three plug-ins. Every name is found before any slow model is built."""
        kind = find_tester(self.tester)
        for option in self.options:
            if not loading.accepts(kind, option):
                flag = "--" + {"nulls": "null"}.get(option, option).replace("_", "-")
                raise InputError(f"{kind.__name__} has no option {flag}. Leave it out, or choose another --tester.")
        check_encoding(self.encoding)
        charset = [f"-Dfile.encoding={codecs.lookup(self.encoding).name}"] if self.encoding else []
        reader = loading.find(self.parser, self.classpath, [*self.jvm_options, *charset])
        guesser, oracle = (
            loading.find(name, self.classpath, self.jvm_options) for name in (self.classifier, self.labeler)
        )
        reading = {"encoding": self.encoding} if self.encoding and not getattr(reader, "is_java", False) else {}
        if reading and not loading.accepts(reader, "encoding"):
            raise InputError(f"--encoding cannot reach {self.parser}, whose constructor has no `encoding` argument.")
        # A ready parser has its file already.
        source = [] if loading.is_ready(reader) else [self.testfile]
        parser = loading.build(self.parser, reader, [*source, *self.parser_args], reading)
        labeler = loading.build(self.labeler, oracle, self.labeler_args)
        classifier = loading.build(self.classifier, guesser, self.classifier_args)
        tester = self.tester_of(classifier, labeler, parser)
        tester.keep = details(self.keep) | getattr(tester, "keep", frozenset())
        tester.source = self.testfile if source else ""
        return tester

    def tester_of(self, *plugins: Any) -> Tester:
        kind = find_tester(self.tester)
        options = loading.typed(kind, self.options)
        if self.encoding and "encoding" in inspect.signature(kind).parameters:
            options["encoding"] = self.encoding
        tester: Tester = loading.build(kind.__name__, kind, plugins, options)
        return tester

    def run(self, *, jobs: int | None = None, cluster: str | None = None) -> Result:
        """Run it here, in `jobs` new processes, or on the workers of the Dask scheduler at `cluster`."""
        if cluster or jobs not in (None, 1):
            from biotester.core.parallel import run_shared

            return run_shared(self, jobs, cluster)
        tester = self.build()
        try:
            result = self.tested(tester)
        finally:
            unclosed = close_parser(tester)
        result.remarks += unclosed + self.remarks(tester)
        return result

    def tested(self, tester: Tester) -> Result:
        token = requested.set(self.keep)
        try:
            result = tester.test()
        except (Exception, SystemExit) as error:
            blame(tester, "in test()", error)
        finally:
            requested.reset(token)
        if not isinstance(result, Result):
            raise PluginError(f"{class_name(tester)}.test gave {show(result)}, not a Result such as a TestDiscrete.")
        result.tester = type(tester).__name__ if result.tester == "Tester" else result.tester
        if isinstance(tester, Tester):
            tester._sign(result)
        return result

    def remarks(self, tester: Tester) -> list[str]:
        return [] if tester.source else [f"{self.parser} is a ready instance, so it was not given {self.testfile}."]


def close_parser(tester: Tester) -> list[str]:
    """A failure here is only a notice, for every example has been read."""
    parser = getattr(tester, "parser", None)
    try:
        getattr(parser, "close", lambda: None)()
    except (Exception, SystemExit) as error:
        return [f"{class_name(parser)} failed in close(): {describe(error)}"]
    return []


def find_tester(name: str | type[Tester]) -> Any:
    if not isinstance(name, str):
        return name
    if "." not in name and ":" not in name:
        known = {spelling.lower(): tester for tester in BUILT_IN_TESTERS for spelling in (tester, tester[:-6])}
        if name.lower() not in known:
            raise InputError(
                f"{name} is no built-in tester.{nearest(name, BUILT_IN_TESTERS)} "
                f"They are {', '.join(BUILT_IN_TESTERS)}; your own is named as module.Class or file.py:Class."
            )
        name = f"biotester.{known[name.lower()]}"
    kind = loading.find(name)
    if not callable(kind) or not hasattr(kind, "__name__") or (isinstance(kind, type) and not hasattr(kind, "test")):
        raise PluginError(f"{name} is no tester. Name a subclass of biotester.Tester.")
    return kind
