import pytest

from biotester import InputError
from biotester.core.paths import atomic_text
from biotester.files import text as files


def test_a_failed_write_leaves_the_old_file(write, tmp_path):
    path = write("out.txt", "old")
    with pytest.raises(KeyError), atomic_text(path) as out:
        out.write("new")
        raise KeyError
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_compressed_output_reads_back(tmp_path):
    with atomic_text(tmp_path / "out.gz") as out:
        out.write("a\u2028b\r\nc")
    assert list(files.read_lines(tmp_path / "out.gz")) == [(1, "a\u2028b"), (2, "c")]


def test_an_endless_line_is_refused(write, monkeypatch):
    monkeypatch.setattr(files, "MAX_LINE_BYTES", 1 << 20)
    with pytest.raises(InputError, match="limit of 1 MiB"):
        list(files.read_lines(write("f", "x" * (3 << 20))))
