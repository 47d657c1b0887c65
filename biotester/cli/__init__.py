"""The `biotester` command. Each subcommand is a module here, imported only when it is run."""

import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

COMMANDS = {
    "conll": "stored B, I and O tags, as conlleval.pl reads them",
    "anafora": "evaluate or validate Anafora XML",
    "squad": "answers to questions, under the SQuAD and MLQA rules",
    "relations": "evaluate or annotate binary relations",
    "links": "predicted links, by Hits@k, MRR, AUROC and AUPR",
    "ontology": "predicted ontology classes, by Fmax and Smin",
    "ia": "compute the information accretion of an ontology's terms",
    "compare": "whether saved runs differ significantly",
    "challenge": "run the CERLIB continuous challenge as a site",
}


def main() -> None:
    from biotester.cli import console

    console.owns_process = True
    gc.set_threshold(20_000)  # readers make many short-lived objects, and few of them are in cycles
    status: Any = 0
    try:
        _dispatch(sys.argv[1:])
    except SystemExit as exit:
        status = exit.code
    except KeyboardInterrupt:
        status = 130
    _end(status)


def run_tester(tester: type, args: Sequence[str]) -> None:
    """The four-argument command for one tester class. Returns if all went well, and exits otherwise."""
    try:
        _command("live").main([str(arg) for arg in args], prog_name=tester.__name__, obj=tester)
    except SystemExit as exit:
        if exit.code:
            raise


def _command(name: str) -> Any:
    import typer

    return typer.main.get_command(import_module(f"biotester.cli.{name}").app)


def _dispatch(args: list[str]) -> None:
    for index, word in enumerate(args):
        if word in COMMANDS and _only_options(args[:index], command := _command(word)):
            rest = args[index + 1 :]
            split = 1 if rest and rest[0] in getattr(command, "commands", ()) else 0
            command.main([*rest[:split], *args[:index], *rest[split:]], prog_name=f"biotester {word}")
    _command("live").main(args or ["--help"], prog_name="biotester")


def _only_options(args: list[str], command: Any) -> bool:
    """Whether these are whole options, so that the next word is a subcommand and not a value or a file."""
    commands = [command, *getattr(command, "commands", {}).values()]
    flags = {"--help", "-h"} | {o for c in commands for p in c.params if getattr(p, "is_flag", False) for o in p.opts}
    wants_value = False
    for word in args:
        if not wants_value and not word.startswith("-"):
            return False
        wants_value = not wants_value and word not in flags and "=" not in word and (word[:2] == "--" or len(word) == 2)
    return not wants_value


def _end(status: Any) -> None:
    """Exit, even if a plug-in left a thread running."""
    threading = sys.modules.get("threading")
    if threading and any(not thread.daemon for thread in threading.enumerate()[1:]):
        import atexit

        atexit._run_exitfuncs()
        sys.stderr.flush()
        os._exit(status or 0)
    sys.exit(status)
