import errno

import pytest

from ttt_core import InputError
from ttt_core.support.files import write_files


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
