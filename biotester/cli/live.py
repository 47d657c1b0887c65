"""biotester CLASSIFIER LABELER PARSER TESTFILE"""

from typing import Annotated, Any

import typer
from typer import Argument, Option

from biotester.cli import COMMANDS
from biotester.cli.console import new_app
from biotester.cli.reporting import Encoding, Report, scoring
from biotester.core.errors import InputError
from biotester.core.job import BUILT_IN_TESTERS, Job
from biotester.core.result import Result
from biotester.core.version import __version__
from biotester.segments.tags import SCHEMES

app = new_app()
Strings = list[str] | None


def _plugins(help: str, metavar: str = "X") -> Any:
    return Option(help=help, metavar=metavar, rich_help_panel="Plug-ins")


def _testers(name: str, help: str, metavar: str | None = None) -> Any:
    return Option(name, help=help, metavar=metavar, rich_help_panel="Testers")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"biotester {__version__}")
        raise typer.Exit


@app.command(
    epilog="Other commands, each with its own --help:\n\n"
    + "\n\n".join(f"`biotester {name}`: {purpose}" for name, purpose in COMMANDS.items())
)
@scoring(live=True)
def live(
    report: Report,
    context: typer.Context,
    classifier: Annotated[str, Argument(help="The model: `package.module.Class`, `file.py:Class` or a Java class.")],
    labeler: Annotated[str, Argument(help="What knows the truth, such as `biotester.TokenLabel`.")],
    parser: Annotated[str, Argument(help="What reads the file, such as `biotester.CoNLLParser`.")],
    testfile: Annotated[str, Argument(help="The string that the parser is built from.")],
    classifier_arg: Annotated[Strings, _plugins("An argument for the classifier's constructor; repeatable.")] = None,
    labeler_arg: Annotated[Strings, _plugins("An argument for the labeler's constructor.")] = None,
    parser_arg: Annotated[Strings, _plugins("An argument for the parser's constructor, after the file.")] = None,
    classpath: Annotated[Strings, _plugins("Jars and folders of Java classes; `dir/*` works.", "PATH")] = None,
    jvm_option: Annotated[Strings, _plugins("A flag for the JVM, such as `-Xmx8g`.", "FLAG")] = None,
    tester: Annotated[
        str | None, _testers("--tester", f"{', '.join(BUILT_IN_TESTERS)}, or your own by name.", "NAME")
    ] = None,
    tester_arg: Annotated[Strings, _testers("--tester-arg", "A keyword for the tester's constructor.", "KEY=X")] = None,
    scheme: Annotated[str | None, _testers("--scheme", f"BIOTester: one of {', '.join(SCHEMES)}.", "NAME")] = None,
    match: Annotated[
        bool, _testers("--match", "BIOTester: add SemEval-2013's exact, partial and type scores.")
    ] = False,
    nulls: Annotated[Strings, _testers("--null", "DiscreteTester: a label to leave out of Overall.", "LABEL")] = None,
    include: Annotated[Strings, _testers("--include", "AnaforaTester: what to score; repeatable.", "EXPR")] = None,
    exclude: Annotated[Strings, _testers("--exclude", "AnaforaTester: the same, to leave out.", "EXPR")] = None,
    overlap: Annotated[bool, _testers("--overlap", "AnaforaTester: let overlapping spans match.")] = False,
    temporal_closure: Annotated[bool, _testers("--temporal-closure", "AnaforaTester: credit inferred links.")] = False,
    per_document: Annotated[bool, _testers("--per-document", "AnaforaTester: print each document's rows.")] = False,
    verbose: Annotated[bool, _testers("--verbose", "AnaforaTester: log each unmatched item.")] = False,
    language: Annotated[str | None, _testers("--language", "QATester: normalise as MLQA does.", "CODE")] = None,
    na_prob_thresh: Annotated[float | None, _testers("--na-prob-thresh", "QATester: abstain above this.")] = None,
    no_answer_text: Annotated[Strings, _testers("--no-answer-text", "QATester: what means no answer.", "TEXT")] = None,
    whole_words: Annotated[bool, _testers("--whole-words", "RelationTester: match triggers as whole words.")] = False,
    known: Annotated[str | None, _testers("--known", "Link and OntologyTester: what is known already.", "FILE")] = None,
    candidates: Annotated[str | None, _testers("--candidates", "LinkTester: the objects to rank.", "FILE")] = None,
    hits: Annotated[str | None, _testers("--hits", "LinkTester: the k of each Hits@k.", "K,K")] = None,
    ontology: Annotated[str | None, _testers("--ontology", "OntologyTester: the OBO file; required.", "FILE")] = None,
    ia: Annotated[str | None, _testers("--ia", "OntologyTester: information accretion.", "FILE")] = None,
    prop: Annotated[str | None, _testers("--prop", "OntologyTester: max or fill.", "NAME")] = None,
    norm: Annotated[str | None, _testers("--norm", "OntologyTester: cafa, pred or gt.", "NAME")] = None,
    no_orphans: Annotated[bool, _testers("--no-orphans", "OntologyTester: leave out the roots.")] = False,
    max_terms: Annotated[int | None, _testers("--max-terms", "OntologyTester: terms kept for a target.")] = None,
    step: Annotated[float | None, _testers("--step", "OntologyTester: the step between thresholds.")] = None,
    encoding: Encoding = None,
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> Result:
    """Score a classifier, Python or Java, against a labeler on the examples that a parser reads.

    By default it induces segments from B, I and O tags, and prints LBJ's TestDiscrete report.
    """
    options = {
        parameter.name: context.params[parameter.name]
        for parameter in context.command.params
        if getattr(parameter, "rich_help_panel", "") == "Testers"
        and parameter.name not in (None, "tester", "tester_arg")
        if context.params[parameter.name] not in (None, (), []) and context.params[parameter.name] is not False
    }
    for argument in tester_arg or ():
        key, equals, value = argument.partition("=")
        if not equals:
            raise InputError(f"--tester-arg {argument} needs the form KEY=VALUE.")
        options[key.replace("-", "_")] = value
    job = Job(
        classifier,
        labeler,
        parser,
        testfile,
        tester=tester or context.obj or "BIOTester",
        options=options,
        classifier_args=classifier_arg or (),
        labeler_args=labeler_arg or (),
        parser_args=parser_arg or (),
        classpath=classpath or (),
        jvm_options=jvm_option or (),
        encoding=encoding,
    )
    return report.run(job)
