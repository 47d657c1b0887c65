"""Writing a classifier's answers to disk as they come, so that a run that broke off can go on.

A journal is a folder with a file for each process that has asked the classifier. Each file has a line of JSON that
says what run it is of, and then a pickled record for each batch. A file's name starts with the time at which its run
was started afresh, so the answers of a run that was abandoned are never mixed with those of a later one.
"""

import json
import os
import pickle
import stat
import struct
import time
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

from biotester.core.errors import InputError, describe
from biotester.core.interfaces import LabelledRows
from biotester.core.notices import Notices
from biotester.core.paths import StrPath
from biotester.core.remarks import NO_JOURNAL
from biotester.core.values import lasting_text

_SUFFIX = ".answers"
#: A record starts with its batch's key, the checksum of its examples, and its content's length and checksum.
_HEAD = struct.Struct("<IIIQIQI")
_SECONDS_BETWEEN_SYNCS = 5
_AFRESH = "Put that back as it was, or leave out --resume to start afresh."


class _Key(NamedTuple):
    """What a batch is known by."""

    #: If the test file was cut into pieces, these say for how many workers, and which piece the batch is in.
    workers: int
    piece: int
    #: These are the number of the pass over the units, and how many units come before the batch in that pass.
    pass_number: int
    start: int


class CannotResumeError(InputError):
    """The saved answers are of another run."""


class _Saved(NamedTuple):
    path: Path
    offset: int
    length: int
    checksum_of_examples: int


def _files_by_run(folder: StrPath) -> dict[str, list[Path]]:
    """Return a journal's files by the start of their run, the latest run first."""
    runs: dict[str, list[Path]] = {}
    for path in sorted(Path(folder).glob(f"*{_SUFFIX}"), reverse=True):
        runs.setdefault(path.name.partition("-")[0], []).append(path)
    return runs


def how_to_resume(folder: StrPath) -> str:
    """Return what to tell the user of a run that broke off, or "" if no answer is saved."""
    if not (runs := list(_files_by_run(folder))):
        return ""
    advice = f"The answers so far are in {folder}. To go on, run the same command with --resume."
    earlier = f" To go on with an earlier run instead, first delete the files there whose names start with {runs[0]}."
    return advice + earlier * (len(runs) > 1)


def remove_journal(folder: StrPath) -> None:
    """Remove a journal's files, and its folder if nothing else is in it."""
    with suppress(OSError):
        for path in Path(folder).glob(f"*{_SUFFIX}"):
            path.unlink()
        os.rmdir(folder)


class Journal:
    """The answers of one run.

    `identity` has a digest of each thing that must not change before the run goes on. `started` is the time at which
    the run began, in nanoseconds, and is the same in all its workers.
    """

    def __init__(self, folder: StrPath, identity: Mapping[str, str], started: int, *, resume: bool) -> None:
        self._folder, self._identity = Path(folder), dict(identity)
        self._run, self._saved = (resume and self._latest_run()) or (str(started), {})
        self._file: IO[bytes] | None = None
        self._piece, self._passes, self._sync_due = (0, 0), 0, 0.0
        #: These hold the batch in progress: the answers to give again, or else those that have come so far.
        self._replayed: deque[str | bytes] | None = None
        self._recorded: list[str | bytes] | None = None
        self.notices = Notices()

    def _latest_run(self) -> tuple[str, dict[_Key, _Saved]] | None:
        """Return the latest run that has answers of this identity, and where they are."""
        changes: list[str] = []
        for run, paths in _files_by_run(self._folder).items():
            saved = dict[_Key, _Saved]()
            for path in paths:
                _check_is_own(path)
                with open(path, "rb") as file, suppress(ValueError):  # A kill may have cut even the first line.
                    identity = json.loads(file.readline())
                    changed = [name for name, digest in identity.items() if self._identity.get(name) != digest]
                    changes = changes or changed
                    saved |= {} if changed else _records_in(file, path)
            if saved:
                return run, saved
        if changes:
            raise CannotResumeError(
                f"since the answers in {self._folder} were saved, {changes[0]} has changed. {_AFRESH}"
            )
        return None

    def new_pass(self) -> int:
        self._passes += 1
        return self._passes

    @property
    def saved_workers(self) -> int | None:
        """For how many workers the resumed run cut the test file. It is 0 for an uncut file, and None in a new run."""
        return next((key.workers for key in self._saved), None)

    def start_piece(self, workers: int, number: int) -> None:
        """Save later batches under this piece of the test file, which was cut for so many workers."""
        self._piece, self._passes = (workers, number), 0

    def has(self, pass_number: int, start: int) -> bool:
        """Return whether the answers of this batch were saved by the run that is resumed."""
        return _Key(*self._piece, pass_number, start) in self._saved

    def keeping(
        self, pass_number: int, start: int, units: Iterable[object], *, checks_units: bool
    ) -> Iterator[Iterable[object]]:
        """Yield a batch's units once. What is asked until the next item is wanted belongs to that batch."""
        key = _Key(*self._piece, pass_number, start)
        checksum, saved = 0, self._saved.get(key)

        def checked() -> Iterator[object]:
            nonlocal checksum
            for unit in units:
                checksum = zlib.crc32(lasting_text(unit).encode(errors="replace"), checksum)
                yield unit

        answers = deque(self._load(saved)) if saved else None
        self._replayed, self._recorded = answers, None if saved or self.notices else []
        count, members = len(answers or ()), checked() if checks_units else units
        yield members
        deque(members, maxlen=0)
        recorded, self._replayed, self._recorded = self._recorded, None, None
        # A batch uses all of its saved answers, or none of them if it is another worker's.
        if saved and (checksum != saved.checksum_of_examples or len(answers or ()) not in (0, count)):
            raise self._other_examples()
        if recorded:
            self._write(_record_of(key, checksum, recorded))

    def keeping_rows(self, steps: Iterable[LabelledRows], batch_size: int) -> Iterator[LabelledRows]:
        """Pass on what another runtime has labelled, and save its predictions as if Python had asked for each batch."""
        import numpy as np

        pass_number, start, labels = self.new_pass(), 0, list[str | None]([None])
        unsaved = np.empty(0, np.int32)
        for rows in steps:
            labels += [label for label, _ in rows.new_labels]
            unsaved, by_number = np.concatenate([unsaved, rows.predicted]), np.array(labels, object)
            ends = np.flatnonzero(unsaved == 0)[batch_size - 1 :: batch_size] + 1
            *batches, unsaved = np.split(unsaved, ends)
            records = []
            for batch in batches:
                if answers := by_number.take(batch[batch != 0]).tolist():
                    records.append(_record_of(_Key(*self._piece, pass_number, start), 0, [pickle.dumps(answers)]))
                start += batch_size
            self._write(b"".join(records))
            yield rows

    @property
    def is_recording(self) -> bool:
        """Whether the answers of the batch in progress are new, and are to be saved."""
        return self._recorded is not None

    def record(self, labels: Sequence[object]) -> None:
        """Save labels for the batch in progress, as `around` would have one by one. This is much the cheaper."""
        if self._recorded is not None:
            are_plain = set(map(type, labels)) <= {str}
            self._recorded += cast(Sequence[str], labels) if are_plain else map(self._pickled, labels)

    def around(self, ask: Callable[[Any], object], prepare: Callable[[object], object]) -> Callable[[Any], object]:
        """Return a function that gives the saved answer to each question if there is one, and else asks and saves.

        `prepare` makes an answer fit to be pickled, unless it is a plain string. If the question is a batch, the
        examples whose saved answers were failed requests are asked about again.
        """

        def answer_to(question: object) -> object:
            if self._replayed is not None:
                if not self._replayed:
                    raise self._other_examples()
                saved = self._replayed.popleft()
                return saved if isinstance(saved, str) else _with_failures_retried(pickle.loads(saved), question, ask)
            answer = ask(question)
            if self._recorded is None:
                return answer
            if type(answer) is str:
                self._recorded.append(answer)
                return answer
            answer = prepare(answer)
            self._recorded.append(self._pickled(answer))  # The classifier or the rules may change it later.
            return answer

        return answer_to

    def _other_examples(self) -> CannotResumeError:
        return CannotResumeError(f"the examples are not those that the answers in {self._folder} are for. {_AFRESH}")

    def _pickled(self, answer: object) -> bytes:
        try:
            return pickle.dumps(answer)
        except Exception as error:
            self.notices.add(NO_JOURNAL(reason=f"an answer cannot be pickled ({describe(error)})"))
            return b""

    def _load(self, saved: _Saved) -> list[str | bytes]:
        with open(saved.path, "rb") as file:
            file.seek(saved.offset)
            answers: list[str | bytes] = pickle.loads(file.read(saved.length))
        return answers

    def _write(self, records: bytes) -> None:
        if self.notices or not records:
            return
        try:
            if self._file is None:
                self._folder.mkdir(mode=0o700, exist_ok=True)
                name = self._folder / f"{self._run}-{os.urandom(4).hex()}{_SUFFIX}"
                self._file = os.fdopen(os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb")
                self._file.write(json.dumps(self._identity).encode() + b"\n")
                self._sync_due = time.monotonic() + _SECONDS_BETWEEN_SYNCS
            self._file.write(records)
            self._file.flush()
            if time.monotonic() > self._sync_due:
                os.fsync(self._file.fileno())
                self._sync_due = time.monotonic() + _SECONDS_BETWEEN_SYNCS
        except OSError as error:  # A full disk need not end a run whose answers are still in memory.
            self.notices.add(NO_JOURNAL(reason=f"{self._folder} cannot be written ({error.strerror})"))

    def close(self) -> None:
        if self._file is not None:
            with suppress(OSError):
                self._file.close()


def _with_failures_retried(answers: Any, examples: Any, ask: Callable[[Any], Any]) -> object:
    """Return a saved answer. If it is a batch's, each reply in it that has a `failure` is replaced by a new one."""
    if type(answers) is list and type(examples) is list and len(answers) == len(examples):
        failed = [
            index for index, each in enumerate(answers) if isinstance(each, str) and getattr(each, "failure", None)
        ]
        for index, answer in zip(failed, ask([examples[index] for index in failed]) if failed else (), strict=True):
            answers[index] = answer
    return answers


def _check_is_own(path: Path) -> None:
    """Refuse a file that somebody else could have written, since unpickling it could run their code."""
    status = path.lstat()
    if hasattr(os, "getuid") and (status.st_uid != os.getuid() or status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)):
        raise CannotResumeError(f"{path} belongs to another user, or others may write it, so it is not read.")


def _record_of(key: _Key, checksum_of_examples: int, answers: Sequence[str | bytes]) -> bytes:
    content = pickle.dumps(answers)
    return _HEAD.pack(*key, checksum_of_examples, len(content), zlib.crc32(content)) + content


def _records_in(file: IO[bytes], path: Path) -> dict[_Key, _Saved]:
    """Return where each whole record of a file is. The last one may have been cut by a kill."""
    found, size = {}, path.stat().st_size
    while len(head := file.read(_HEAD.size)) == _HEAD.size:
        *key, checksum_of_examples, length, checksum = _HEAD.unpack(head)
        offset = file.tell()
        if offset + length > size or zlib.crc32(file.read(length)) != checksum:
            break
        found[_Key(*key)] = _Saved(path, offset, length, checksum_of_examples)
    return found
