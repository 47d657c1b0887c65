"""Every public name has its arguments and an example, and the examples run."""

import dataclasses
import doctest
import hashlib
import inspect
import shutil
from pathlib import Path

import numpy as np
import pytest

import biotester
from tests.support import FIXTURES, need_wordnet

PUBLIC = {name: getattr(biotester, name) for name in biotester.__all__ if name != "__version__"}


@pytest.mark.parametrize("name", PUBLIC)
def test_the_example_runs(name, tmp_path, monkeypatch):
    if name == "relation_synonyms":
        need_wordnet()
    shutil.copytree(FIXTURES, tmp_path / "fixtures")
    monkeypatch.chdir(tmp_path)
    names = {
        **PUBLIC,
        "dataclass": dataclasses.dataclass,
        "hashlib": hashlib,
        "np": np,
        "Path": Path,
        "__name__": __name__,
    }
    example = doctest.DocTestParser().get_doctest(PUBLIC[name].__doc__, names, name, None, None)
    assert example.examples
    assert not doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example).failed


@pytest.mark.parametrize("name", [name for name, value in PUBLIC.items() if inspect.isfunction(value)])
def test_every_argument_is_described(name):
    function = PUBLIC[name]
    assert [
        argument for argument in inspect.signature(function).parameters if f"{argument}: " not in function.__doc__
    ] == []
