import errno

import pytest

from ttt_core import InputError
from ttt_core.support.files import write_files
from ttt_lab.support.files import write_scratch


@pytest.mark.parametrize(
    ("failure", "raised"),
    [
        (OSError(errno.ENOSPC, "No space left"), InputError),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
def test_a_failed_write_changes_nothing(tmp_path, monkeypatch, failure, raised):
    old = {tmp_path / "a": b"old a", tmp_path / "b": b"old b"}
    write_files(old)
    outcomes = iter([None, failure])

    def fail_on_the_second(_file):
        if outcome := next(outcomes):
            raise outcome

    monkeypatch.setattr("os.fsync", fail_on_the_second)
    with pytest.raises(raised):
        write_files({tmp_path / "a": b"new a", tmp_path / "b": b"new b"})
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == old


def test_a_file_that_is_too_large_is_named(tmp_path):
    resource = pytest.importorskip("resource", reason="Windows has no such limit")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    for write in (write_scratch, lambda path, content: write_files({path: content})):
        with pytest.raises(InputError, match=r"big\.pdf: File too large"):
            resource.setrlimit(resource.RLIMIT_FSIZE, (10, limits[1]))
            try:
                write(tmp_path / "big.pdf", bytes(11))
            finally:
                resource.setrlimit(resource.RLIMIT_FSIZE, limits)
