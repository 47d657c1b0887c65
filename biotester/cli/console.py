"""The terminal: the report on standard output, and everything else on standard error."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import typer

from biotester.core import progress
from biotester.core.errors import BiotesterError
from biotester.core.files import write_text

#: Whether this process is the command, rather than a program that called a tester's `main`.
owns_process = False
_PROGRESS_AFTER_SECONDS = 0.7


def new_app(help: str | None = None) -> typer.Typer:
    return typer.Typer(
        help=help,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


@contextmanager
def running(debug: bool = False, output: str | None = None) -> Iterator[Callable[[str], None]]:
    """Run a command's work. Yields the only way to standard output, or to `output`; a user's fault exits with 2."""
    try:
        with _guarded_stdout() as write:
            yield write if output is None else partial(write_text, output)
    except KeyboardInterrupt:
        say("interrupted")
        raise typer.Exit(130) from None
    except typer.Exit:
        raise
    except Exception as error:
        if debug:
            import traceback

            traceback.print_exc()
            for cause in _causes(error):
                if hasattr(cause, "stacktrace"):
                    say(str(cause.stacktrace()))
        unforeseen = f"{type(error).__name__}: {error}. Run again with --debug to see where."
        say(f"error: {error if isinstance(error, BiotesterError) else unforeseen}")
        raise typer.Exit(2) from None


def _causes(error: BaseException) -> Iterator[BaseException]:
    while error.__cause__ is not None:
        yield (error := error.__cause__)


@contextmanager
def _guarded_stdout() -> Iterator[Callable[[str], None]]:
    # The descriptor is redirected too, for C libraries and child processes write to it directly.
    stdout = sys.stdout
    stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    sys.stdout = sys.stderr

    def write(text: str) -> None:
        if stdout is not sys.__stdout__:
            stdout.write(text)
            return
        with suppress(BrokenPipeError), open(saved, "wb", closefd=False) as stream:
            stream.write(text.encode(errors="backslashreplace"))

    try:
        yield write
    finally:
        stdout.flush()
        if not owns_process:  # the command stays redirected, for threads and exit handlers may still print
            sys.stdout = stdout
            os.dup2(saved, 1)
        os.close(saved)


@contextmanager
def showing_progress() -> Iterator[None]:
    """On a terminal, a running count once the work has taken a moment."""
    if not sys.stderr.isatty():
        yield
        return
    started, done = time.monotonic(), dict[str, int]()
    display: Any = None

    def advance(count: int, unit: str) -> None:
        nonlocal display
        done[unit] = done.get(unit, 0) + count
        elapsed = time.monotonic() - started
        if elapsed < _PROGRESS_AFTER_SECONDS:
            return
        if display is None:
            from rich.console import Console

            display = Console(file=sys.stderr).status("")
            display.start()
        display.update(f"{unit}: {done[unit]:,} done in {elapsed:.0f} s")

    token = progress.listener.set(advance)
    try:
        yield
    finally:
        progress.listener.reset(token)
        if display is not None:
            display.stop()
