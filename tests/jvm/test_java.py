import itertools
import json
import signal
import subprocess
import sys
import zipfile

import pytest

from biotester import BIOTester, CoNLLParser, TokenLabel, load
from tests.support import NAMES, NEWS, ROOT, need

PYTHON = NAMES, "biotester.TokenLabel", "biotester.CoNLLParser"
JAVA = "demo.Names", "demo.Gold", "demo.Tokens"
REPORT = BIOTester(load(NAMES), TokenLabel(), CoNLLParser(NEWS)).test().to_text()


@pytest.fixture
def java(cli, java_families):
    return lambda *args, **options: cli(*args, "--classpath", java_families["lbj2"], **options)


@pytest.mark.parametrize("family", ["lbj2", pytest.param("lbjava", marks=pytest.mark.slow)])
@pytest.mark.parametrize("parts", list(itertools.product(*zip(PYTHON, JAVA, strict=True))))
def test_all_eight_mixes_in_both_families(cli, java_families, family, parts):
    assert cli(*parts, NEWS, "--classpath", java_families[family]).stdout == REPORT


@pytest.mark.parametrize("classifier", [NAMES, JAVA[0]])
def test_a_parser_of_sentences(java, classifier):
    assert java(classifier, "java:demo.Gold", "demo.Sentences", NEWS).stdout == REPORT


def test_discrete_tester_in_the_jvm(java):
    runs = [(JAVA[1], JAVA[2]), (JAVA[1], PYTHON[2]), (JAVA[1], "demo.Sentences"), (PYTHON[1], "demo.Sentences")]
    reports = {java(JAVA[0], *parts, NEWS, "--tester", "DiscreteTester").stdout for parts in runs}
    assert len(reports) == 1
    assert "B-LOC" in reports.pop()


def test_extracted_examples_from_a_string_that_is_no_path(java):
    run = "demo.Learned", "demo.Gold", "demo.Extracted", "00 00 10 11"
    labels = json.loads(java(*run, "--tester", "DiscreteTester", "--format", "json").stdout)["labels"]
    counts = {name: (row["gold"], row["predicted"], row["correct"]) for name, row in labels.items()}
    assert counts == {"noun": (3, 2, 2), "verb": (1, 2, 1)}
    assert "--tester DiscreteTester" in java(*run, status=2).stderr
    assert "cannot name the label" in java(*run[:3], "07", "--tester", "DiscreteTester", status=2).stderr
    assert "extracted earlier" in java("demo.Names", *run[1:], "--tester", "DiscreteTester", status=2).stderr


def test_a_parser_that_refills_one_object_is_scored_rightly_or_refused(java):
    run = "demo.FromMap", "demo.FromMap", "faulty.Refills", "aab", "--classifier-arg", "label", "--labeler-arg", "label"
    run += "--tester", "DiscreteTester", "--format", "json"
    assert {name: row["gold"] for name, row in json.loads(java(*run).stdout)["labels"].items()} == {"a": 2, "b": 1}
    assert "a new object each time" in java(*run, "--limit", 3, status=2).stderr


def test_a_model_may_be_a_resource_in_a_jar(java, tmp_path):
    with zipfile.ZipFile(tmp_path / "model.jar", "w") as jar:
        jar.writestr("demo/Learned.lc", "")
    run = "demo.Learned", "demo.Gold", "demo.Extracted", "00", "--tester", "DiscreteTester", "--classpath", "model.jar"
    assert "noun" in java(*run, "--classifier-arg", "demo/Learned.lc").stdout
    assert "no such file or resource" in java(*run, "--classifier-arg", "Learned.lc", status=2).stderr


def test_class_path_from_a_wildcard_or_the_environment(cli, java_families):
    assert cli(*JAVA, NEWS, "--classpath", java_families["lbjava"].parent / "*").stdout == REPORT
    assert cli(*JAVA, NEWS, env={"CLASSPATH": f"stale.jar:{java_families['lbj2']}"}).stdout == REPORT


def test_a_java_package_in_the_working_directory(cli, java_families, tmp_path):
    for package in java_families["lbj2"].iterdir():
        (tmp_path / package.name).symlink_to(package)
    assert "MISC" in cli(*JAVA, NEWS, "--classifier-arg", "MISC").stdout


def test_words_reach_python_whole_in_any_locale_and_encoding(java, write):
    write("spy.py", "class Spy:\n  def discrete_value(self, t):\n    return 'B-' + t.form if t.capitalized else 'O'")
    assert "Zürich" in java("spy.Spy", *JAVA[1:], NEWS, env={"LC_ALL": "C"}).stdout
    latin = write("latin.txt", NEWS.read_text(encoding="utf-8").encode("latin-1"))
    assert "Zürich" in java("spy.Spy", *JAVA[1:], latin, "--encoding", "latin-1").stdout


@pytest.mark.parametrize("parser", [JAVA[2], PYTHON[2]])
@pytest.mark.parametrize(
    ("how", "words"),
    [
        ("exit", ["called System.exit", "Misbehaves.java, line 22", "Porto"]),
        ("throw", ["IllegalStateException: no model", "Misbehaves.java, line 23", "Porto"]),
        ("dependency", ["NoClassDefFoundError", "--classpath"]),
        ("input-type", ["takes a java.lang.String", "Token"]),
        ("null", ["None is no tag", "Porto"]),
        ("NN", ["'NN' is no tag", "Porto"]),
    ],
)
@pytest.mark.slow
def test_faults_end_with_a_message(java, parser, how, words):
    said = java("faulty.Misbehaves", JAVA[1], parser, NEWS, "--classifier-arg", how, status=2).stderr
    assert all(word in said for word in ["faulty.Misbehaves", *words]), said


@pytest.mark.parametrize(("how", "said"), [("print", "chatter"), ("linger", ""), ("heap", "heap small")])
def test_printing_threads_and_options(java, how, said):
    done = java("faulty.Misbehaves", *JAVA[1:], NEWS, "--classifier-arg", how, "--jvm-option", "-Xmx64m")
    assert done.stdout.startswith(" Label")
    assert done.stderr.strip() == said


@pytest.mark.parametrize(
    ("args", "env", "words"),
    [
        (("demo.Nmaes", *JAVA[1:], NEWS), {}, "Did you mean demo.Names"),
        ((*JAVA, "absent.txt"), {}, "absent.txt"),
        ((*JAVA, NEWS, "--classpath", "absent.jar"), {}, "absent.jar"),
        ((*JAVA, NEWS, "--classifier-arg", "absent.lc"), {}, "absent.lc"),
        ((*JAVA, NEWS, "--labeler-arg", "x"), {}, "no public constructor takes [x]"),
        ((*JAVA, NEWS, "--jvm-option", "-Xmx1k"), {}, "-Xmx1k"),
        ((*JAVA, NEWS, "--jvm-option", "-nonsense"), {}, "-nonsense"),
        ((*JAVA, NEWS), {"JAVA_HOME": "/absent"}, "JAVA_HOME is /absent"),
    ],
)
@pytest.mark.slow
def test_faults_before_the_run(java, args, env, words):
    assert words in java(*args, env=env, status=2).stderr


@pytest.mark.parametrize("parts", [JAVA[1:], (JAVA[1], PYTHON[2])])
def test_a_classifier_cannot_rewrite_the_gold(java, parts):
    report = java("faulty.WritesLabel", *parts, NEWS).stdout
    assert report.splitlines()[-2].split() == ["Overall", "0.000", "0.000", "0.000", "13", "44"]


def test_no_jvm(java, write):
    write(
        "site/sitecustomize.py",
        "import jpype\ndef none(): raise jpype.JVMNotFoundException()\njpype.getDefaultJVMPath = none",
    )
    assert "Install Java" in java(*JAVA, NEWS, env={"PYTHONPATH": f"site:{ROOT}", "JAVA_HOME": ""}, status=2).stderr


def test_ctrl_c_ends_a_call_that_never_returns(java_families):
    args = ["faulty.Misbehaves", *JAVA[1:], NEWS, "--classifier-arg", "hang", "--classpath", java_families["lbj2"]]
    with subprocess.Popen(
        [sys.executable, "-m", "biotester", *args],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stderr.readline() == "hanging\n"
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
        assert process.stderr.read() == "interrupted\n"


def test_a_program_that_starts_its_own_jvm_and_calls_token_by_token(java_families):
    program = f"""
import jpype, biotester as b
jpype.startJVM(classpath=[{str(java_families["lbj2"])!r}])
class Wrapper(b.Classifier):
    inner = b.load("demo.Names")
    def discrete_value(self, token):
        return self.inner.discrete_value(token)
tester = b.BIOTester(jpype.JClass("demo.Names")(), b.load("demo.Gold"), b.load("demo.Sentences", {str(NEWS)!r}))
for tester in (tester, tester, b.BIOTester(Wrapper(), b.TokenLabel(), b.CoNLLParser({str(NEWS)!r}))):
    tester.test().print_performance()
"""
    assert subprocess.run([sys.executable, "-c", program], stdout=subprocess.PIPE, text=True).stdout == REPORT * 3


def test_the_bridge_is_current():
    need("javac")
    assert subprocess.run([sys.executable, ROOT / "java" / "build.py", "--check"]).returncode == 0
