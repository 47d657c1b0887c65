"""Beside the original programs. docs/java.md says what the folder BIOTESTER_LBJ_JARS must hold."""

import os
import random
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from biotester import TestDiscrete
from tests.support import FIXTURES, NEWS, as_columns, random_tags

JARS = Path(os.environ.get("BIOTESTER_LBJ_JARS", "")).resolve()
pytestmark = [
    pytest.mark.opt_in,
    pytest.mark.skipif(not (JARS / "LBJ2.jar").exists(), reason="needs BIOTESTER_LBJ_JARS"),
]
ORIGINAL = "LBJ2.nlp.seg.BIOTester"
LBJAVA, QUANT = "edu.illinois.cs.cogcomp.lbjava", "edu.illinois.cs.cogcomp.quant.lbj"
# That parser leaves the true tag on the last token of each sentence, where the tagger finds it.
LIKE_POS_BRACKET_TO_TOKEN = """
import biotester
def read(path):
    for token in biotester.CoNLLParser(path):
        token.part_of_speech = None if token.next else token.label
        yield token
"""


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A folder in which the real compiler has built and trained fixtures/lbj/chunker.lbj."""
    folder = shutil.copytree(FIXTURES / "lbj", tmp_path_factory.mktemp("lbj") / "work")
    shutil.copy(os.environ.get("BIOTESTER_LBJ_TRAIN", NEWS), folder / "train.txt")
    path = f"{JARS}/LBJ2.jar:{JARS}/LBJ2Library.jar:{folder}"
    sources = [FIXTURES / "java" / "demo" / f"{name}.java" for name in ("Sentences", "Tokens")]
    subprocess.run(["javac", "-cp", path, "-d", folder, *sources, *folder.glob("*.java")], check=True)
    subprocess.run(["java", "LBJ2.Main", "chunker.lbj"], cwd=folder, env={**os.environ, "CLASSPATH": path}, check=True)
    return folder, path


def original(path, *args, stdin=None):
    command = ["java", "-Dfile.encoding=UTF-8", "-cp", path, *map(str, args)]
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def test_a_trained_chunker(cli, trained):
    folder, path = trained
    test = os.environ.get("BIOTESTER_LBJ_TEST", NEWS)
    wanted = original(path, ORIGINAL, "Chunker", "ChunkLabel", "demo.Tokens", test)
    model = "--classifier-arg", folder / "Chunker.lc", "--classifier-arg", folder / "Chunker.lex"
    for rest in (
        ("ChunkLabel", "demo.Tokens"),
        ("ChunkLabel", "demo.Sentences", *model),
        ("biotester.TokenLabel", "biotester.CoNLLParser"),
    ):
        done = cli("Chunker", *rest[:2], test, *rest[2:], "--classpath", path, "--scheme", "lbj")
        assert done.stdout == wanted


def test_a_trained_model_without_the_second_jar(cli, trained):
    path = f"{JARS}/LBJ2Library.jar:{trained[0]}"
    assert "needs both" in cli("Chunker", "ChunkLabel", "demo.Tokens", NEWS, "--classpath", path, status=2).stderr


def test_the_part_of_speech_tagger(cli, write):
    path = f"{JARS}/pos/*"
    text = Path(os.environ.get("BIOTESTER_LBJ_TEST", NEWS)).read_text(encoding="utf-8")
    sentences = [[row.split()[:2] for row in block.splitlines()] for block in text.strip().split("\n\n")]
    sentences = [s for s in sentences if not any({"(", ")"} & {*word, *tag} for word, tag in s)]
    brackets = write("pos.txt", "".join(" ".join(f"({tag} {word})" for word, tag in s) + "\n" for s in sentences))
    columns = write("pos.conll", "\n".join("".join(f"{word} {tag}\n" for word, tag in s) for s in sentences))
    write("alike.py", LIKE_POS_BRACKET_TO_TOKEN)
    models = "edu.illinois.cs.cogcomp.lbj.pos.POSTagger", "edu.illinois.cs.cogcomp.lbj.pos.POSLabel"
    wanted = original(path, "LBJ2.classify.TestDiscrete", *models, "LBJ2.nlp.seg.POSBracketToToken", brackets, ".")
    for source in (("LBJ2.nlp.seg.POSBracketToToken", brackets), ("alike.py:read", columns)):
        done = cli(*models, *source, "--classpath", path, "--tester", "DiscreteTester", "--null", ".")
        assert done.stdout == wanted[wanted.index(" Label") :]


def test_lbjavas_chunker_of_quantities_with_its_model_in_its_jar(cli, write):
    text = "About RB B-NUMBER\n30 CD I-NUMBER\npeople NNS I-NUMBER\nleft VBD O\nin IN O\n1999 CD B-DATE\n. . O\n\n"
    test, path = write("test.txt", text + text.replace("B-DATE", "O")), f"{JARS}/quant/*"
    run = f"{QUANT}.Chunker", f"{QUANT}.ChunkLabel", f"{QUANT}.CoNLL2000Parser", test
    # The original wants tokens, and the package's parser gives sentences.
    tokens = compiled(write, "Tokens", f"{LBJAVA}.parse.ChildrenFromVectors", f"new {run[2]}(file)", path)
    wanted = original(tokens, f"{LBJAVA}.nlp.seg.BIOTester", *run[:2], "Tokens", test)
    model = [f"--classifier-arg={QUANT.replace('.', '/')}/Chunker.{suffix}" for suffix in ("lc", "lex")]
    assert "100.000" in wanted
    for arguments in ([], model):
        assert cli(*run, *arguments, "--classpath", path, "--scheme", "lbj").stdout == wanted


def test_examples_that_lbjava_extracted_earlier(cli, write):
    with zipfile.ZipFile(JARS / "quant" / "illinois-quantifier-2.0.1.jar") as jar:
        examples = write("Chunker.ex", jar.read(f"{QUANT.replace('.', '/')}/Chunker.ex"))
    path = compiled(write, "Zipped", f"{LBJAVA}.parse.ArrayFileParser", "file, true", f"{JARS}/quant/*")
    run = f"{QUANT}.Chunker", f"{QUANT}.ChunkLabel", "Zipped", examples
    wanted = original(path, f"{LBJAVA}.classify.TestDiscrete", *run, "O")
    done = cli(*run, "--classpath", path, "--tester", "DiscreteTester", "--null", "O")
    assert done.stdout == wanted[wanted.index(" Label") :]


def compiled(write, name, base, arguments, path):
    """The class path with a parser that can be built from one string."""
    body = f"public {name}(String file) {{ super({arguments}); }}"
    source = write(f"java/{name}.java", f"public class {name} extends {base} {{ {body} }}")
    subprocess.run(["javac", "-cp", path, source], check=True)
    return f"{path}:{source.parent}"


@pytest.mark.parametrize("seed", range(8))
def test_random_tags(cli, trained, write, seed):
    tags = random_tags(random.Random(seed), "BIIOES"[: 4 + seed % 3], ("VP", "ADVP", "P", "O", "GEO", "I-P"), 300)
    file = write("tags.txt", as_columns(*tags))
    wanted = original(trained[1], ORIGINAL, "StoredTag", "ChunkLabel", "demo.Tokens", file)
    assert cli("conll", file, "--scheme", "lbj").stdout == wanted


def test_every_tie_rounds_as_in_lbj(trained):
    sizes = [
        (c, g, p)
        for c in range(1, 60)
        for g in range(c, 330, 3)
        for p in (128 - g, 256 - g, 640 - g, 320, 1600)
        if p >= c
    ]
    tables = original(trained[1], "Tables", stdin="\n".join("{} {} {}".format(*size) for size in sizes)).split("=\n")
    for (correct, gold, predicted), wanted in zip(sizes, tables[:-1], strict=True):
        result = TestDiscrete()
        result.add_null("O")
        result.counts["A"] = {"gold": gold, "predicted": predicted, "correct": correct}
        result.counts["O"] = {"gold": predicted - correct + 1, "predicted": gold - correct + 1, "correct": 1}
        assert result.to_text() == wanted
