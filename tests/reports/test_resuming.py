"""A run that broke off and went on equals an unbroken one, for every tester; and --limit."""

import dataclasses
import json
import os
import pickle
import sys

import pytest

import biotester as b
from biotester.running import journal, loading
from biotester.segments.plugins import LEAST_SHARED_BYTES
from tests.reports.conftest import SYSTEMS
from tests.support import FIXTURES, NEWS


@pytest.fixture
def fault(monkeypatch):
    """The noisy classifier gets batches of one. It raises once it has given as many answers as `fault.after` says."""
    noisy, state = loading.find(f"{SYSTEMS}:Noisy"), type("Fault", (), {"after": None, "calls": 0})
    monkeypatch.setattr(noisy, "batch_size", 1, raising=False)

    def counted(method):
        def ask(self, example):
            if state.calls == state.after:
                raise RuntimeError("the quota is spent")
            state.calls += 1
            return method(self, example)

        return ask

    for name in {"discrete_value", "scores", "annotations"} & vars(noisy).keys():
        monkeypatch.setattr(noisy, name, counted(vars(noisy)[name]))
    return state


def test_every_tester_goes_on_after_an_exception(task, fault, tmp_path):
    job = task.with_noise(0.3, journal=tmp_path / "journal")
    if job.tester.endswith("Whole"):
        for changes in ({"resume": True}, {"limit": 1}):
            with pytest.raises(b.InputError, match=r"a test\(\) of its own"):
                dataclasses.replace(job, **changes).run()
        return
    unbroken, calls = task.with_noise(0.3).run(), fault.calls
    fault.calls, fault.after = 0, calls - 1
    with pytest.raises(b.PluginError, match="--resume"):
        job.run()
    fault.calls, fault.after = 0, None
    resumed = dataclasses.replace(job, resume=True).run()
    assert 0 < fault.calls < calls
    assert (resumed.to_dict(), resumed.errors) == (unbroken.to_dict(), unbroken.errors)
    limited = task.with_noise(0.3, limit=1).run()
    assert (limited.tallies["units"], "limit:1" in limited.signature) == (1, True)


@pytest.mark.parametrize("candidates", [None, FIXTURES / "links" / "candidates.txt"])
def test_kgc_goes_on_too(fault, tmp_path, candidates):
    plugins = f"{SYSTEMS}:Noisy", "biotester.TrueObjects", "biotester.TripleParser"
    options = {"protocol": "kgc", "allow": "unscored-rivals", "candidates": candidates}
    job = b.Job(*plugins, str(FIXTURES / "links" / "gold.tsv"), "links", options, ["0.3"], journal=tmp_path / "j")
    unbroken, fault.calls = job.run().to_dict(), 0
    assert (dataclasses.replace(job, resume=True).run().to_dict(), fault.calls) == (unbroken, 0)


MODEL = """
import os, signal
from biotester import Classifier

class Model(Classifier):
    batch_size = 2

    def discrete_value(self, token):
        if token.line == int(os.environ.get("AT", 0)):
            os.kill(os.getpid(), int(os.environ["SIGNAL"]))
        with open("calls", "a") as calls:
            calls.write(".")
        return token.label if token.line % 3 else "O"
"""
COMMAND = "model.py:Model", "biotester.TokenLabel", "biotester.CoNLLParser", "gold.conll", "--save-predictions", "out"


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize(("signal", "status", "jobs"), [(2, 130, ()), (9, -9, ()), (9, 2, ("--jobs", 2))])
def test_ctrl_c_a_kill_and_a_lost_worker_cost_only_the_batches_in_progress(cli, write, tmp_path, signal, status, jobs):
    write("model.py", MODEL), write("gold.conll", "Ada B-PER\nQuill I-PER\n\n" * 100)
    broken = cli(*COMMAND, *jobs, status=status, env={"AT": "290", "SIGNAL": str(signal)})
    assert ("--resume" in broken.stderr, (tmp_path / "out").exists()) == (status > 0, False)
    resumed, saved = cli(*COMMAND, "--resume").stdout, (tmp_path / "out").read_text()
    assert len((tmp_path / "calls").read_text()) <= 200 + 2 * 4
    assert not (tmp_path / "out.partial").exists()
    assert (cli(*COMMAND).stdout, (tmp_path / "out").read_text()) == (resumed, saved)


@pytest.mark.slow
@pytest.mark.parametrize(("before", "after"), [(2, 1), (2, 3), (1, 2)])
def test_a_file_that_was_cut_for_workers_is_resumed_with_any_number_of_them(cli, write, tmp_path, before, after):
    sentences = 1 + LEAST_SHARED_BYTES // 4000
    write("model.py", MODEL), write("gold.conll", f"{'A' * 4000} B-PER\nQuill I-PER\nleft O\n\n" * sentences)
    cli(*COMMAND, "--jobs", before, status=-9 if before == 1 else 2, env={"AT": "3001", "SIGNAL": "9"})
    resumed, saved = cli(*COMMAND, "--resume", "--jobs", after).stdout, (tmp_path / "out").read_text()
    assert len((tmp_path / "calls").read_text()) <= 3 * sentences + 2 * 6
    assert (cli(*COMMAND).stdout, (tmp_path / "out").read_text()) == (resumed, saved)


def test_answers_of_a_run_that_was_abandoned_are_not_mixed_in(fault, tmp_path):
    plugins = f"{SYSTEMS}:Noisy", "biotester.TokenLabel", "biotester.CoNLLParser"
    job = b.Job(*plugins, str(NEWS), classifier_args=["0.3"], journal=tmp_path / "journal")
    job.run()
    calls, fault.calls, fault.after = fault.calls, 0, fault.calls // 2
    with pytest.raises(b.PluginError, match="an earlier run"):
        job.run()
    fault.calls, fault.after = 0, None
    dataclasses.replace(job, resume=True).run()
    assert calls // 2 <= fault.calls < calls
    fault.calls = 0
    dataclasses.replace(job, resume=True).run()
    assert fault.calls == 0


@pytest.fixture
def finished(write, tmp_path, monkeypatch):
    """A job whose journal has all its answers."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    write("model.py", MODEL), write("gold.conll", "Ada B-PER\n\nleft O\n\nOrsk B-LOC\n")
    job = b.Job(*COMMAND[:4], journal="journal", resume=True)
    job.run()
    return job


@pytest.mark.parametrize(
    ("file", "named"), [("model.py", "the classifier has"), ("gold.conll", "argument 1 of the parser")]
)
def test_a_changed_plugin_or_file_is_refused_and_nothing_is_lost(finished, write, tmp_path, file, named):
    before = (tmp_path / file).read_text()
    write(file, before + "\n")
    with pytest.raises(b.InputError, match=named):
        finished.run()
    dataclasses.replace(finished, resume=False).run()
    write(file, before), write("calls", "")
    assert finished.run().f1 == dataclasses.replace(finished, options={"scheme": "iob2"}).run().f1
    assert not (tmp_path / "calls").read_text()


def test_other_examples_from_a_users_parser_are_refused(write, tmp_path, monkeypatch):
    code = "import os\ndef read(_): return [{'id': n, 'text': os.environ['TEXT'], 'spans': []} for n in range(3)]\n"
    parser = f"{write('own_parser.py', code)}:read"
    job = b.Job("biotester.GoldSpans", "biotester.GoldSpans", parser, "x", "spans", journal=tmp_path / "j", resume=True)
    monkeypatch.setenv("TEXT", "one")
    assert job.run().to_dict() == job.run().to_dict()
    monkeypatch.setenv("TEXT", "two")
    with pytest.raises(b.InputError, match="the examples are not those"):
        job.run()


def test_a_journal_that_is_cut_anywhere_gives_the_same_result(finished, tmp_path):
    [file], expected = (tmp_path / "journal").iterdir(), finished.run().to_dict()
    content = file.read_bytes()
    for length in range(0, len(content), 23):
        journal.remove_journal("journal")
        file.parent.mkdir()
        file.write_bytes(content[:length])
        file.chmod(0o600)
        assert finished.run().to_dict() == expected


@pytest.mark.skipif(not hasattr(os, "getuid"), reason="needs users")
def test_a_journal_that_others_may_write_is_not_read(finished, tmp_path):
    [file] = (tmp_path / "journal").iterdir()
    assert file.stat().st_mode & 0o077 == 0
    file.chmod(0o666)
    with pytest.raises(b.InputError, match="others may write it"):
        finished.run()


@pytest.mark.slow
@pytest.mark.parametrize(("parser", "tester", "jobs"), [("Tokens", "segments", 2), ("Sentences", "DiscreteTester", 1)])
def test_java_goes_on_and_has_a_limit(cli, java_families, tmp_path, write, parser, tester, jobs):
    args = "demo.Names", "demo.Gold", f"demo.{parser}", write("long", (NEWS.read_text() + "\n") * 1000)
    args += "--classpath", java_families["lbj2"], "--tester", tester, "--format", "json", "--save-predictions", "out"
    unbroken = cli(*args).stdout
    for is_marked in False, True:
        cli(*args, "--slice", "field:none", status=2)  # This is refused only once every answer has come.
        if is_marked:  # A changed answer in the report shows that the classifier was not asked again.
            [file] = (tmp_path / "out.partial").iterdir()
            saved = journal.Journal(file.parent, json.loads(file.read_bytes().partition(b"\n")[0]), 0, resume=True)
            (key, record), *_ = saved._saved.items()
            answers = ["B-SAVED"] * len(pickle.loads(saved._load(record)[0]))
            with file.open("ab") as end:
                end.write(journal._record_of(key, 0, [pickle.dumps(answers)]))
        resumed = cli(*args, "--resume", "--jobs", jobs).stdout
        assert (resumed == unbroken, "SAVED" in resumed) == (not is_marked, is_marked)
    assert "limit:3" in cli(*args, "--limit", 3).stdout
