"""Writing temporary files."""

from pathlib import Path

from ttt_core.support.files import writing


def write_scratch(path: Path, content: bytes) -> None:
    """For a temporary file, which need not be whole after a failure."""
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
