"""A stand-in for a home folder that can't be written, as in some labs and containers."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# Where Jupyter, Matplotlib and our compiled code keep what they would keep at home.
PLACES = (
    "IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTERLAB_SETTINGS_DIR",
    "JUPYTERLAB_WORKSPACES_DIR", "MPLCONFIGDIR", "XDG_CACHE_HOME",
)  # fmt: skip


@contextmanager
def writable_home() -> Iterator[None]:
    if os.access(os.path.expanduser("~"), os.W_OK):  # noqa: PTH111  # Path.home raises if there is none
        yield
        return
    unset = [name for name in PLACES if name not in os.environ]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        os.environ.update({name: str(Path(scratch, name)) for name in unset})
        try:
            yield
        finally:
            for name in unset:
                del os.environ[name]
