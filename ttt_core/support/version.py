"""The version of some source code, as a hash. A version number would miss a student's edits."""

import hashlib
import os
from pathlib import Path

from ttt_core.support.project import PACKAGE


def source_hash(*packages: Path) -> str:
    """A hash of all the Python files in these folders and below them."""
    # Unlike rglob, os.walk carries on if another process removes an outdated cache meanwhile.
    folders = {Path(folder) for top in packages for folder, _, _ in os.walk(top)}
    sources = (folder for folder in folders if "__pycache__" not in folder.parts)
    paths = sorted(path for folder in sources for path in folder.glob("[!.]*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16]


# A process goes on running the code that it has loaded, whatever is edited afterwards.
LOADED_CORE = source_hash(PACKAGE)
