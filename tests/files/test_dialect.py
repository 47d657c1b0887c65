"""Splitting lines into cells."""

import random

import pytest

from biotester.files.dialect import Dialect


@pytest.mark.parametrize("delimiter", [" ", "\t", ",", "||"])
def test_a_column_holds_the_cells_that_splitting_gives(delimiter):
    rng, dialect = random.Random(0), Dialect(delimiter)
    lines = ["".join(rng.choices("ab \t,|", k=rng.randrange(8))) for _ in range(2000)]
    for index in (0, 1):
        assert dialect.column(lines, index) == [[*dialect.split(line), "", ""][index] for line in lines]
