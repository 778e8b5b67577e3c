"""The board in report.html. The build makes it, because no notebook may add a script."""

import hashlib
from pathlib import Path

import numpy as np

from ttt_core.learning.settings import Settings
from ttt_lab import result_cache

AUTHORS_GAMES = "author-games"  # the label of the section that the board ends
LAB = Path(__file__).parents[1]


def board_for(training: Settings) -> str:
    """The Part 1 agent's board. It is kept, so that a rebuild need not wait for Numba to load."""
    key = result_cache.key_for(f"board {_code_hash()}", training)
    if kept := result_cache.load(key):
        return bytes(kept["html"]).decode()
    from ttt_lab.notebook.runs import train
    from ttt_lab.play.offline import board_of

    html = board_of(train(training).agent)
    result_cache.save(key, {"html": np.frombuffer(html.encode(errors="replace"), np.uint8)})
    return html


def _code_hash() -> str:
    """Of the lab's code, templates, styles and scripts."""
    paths = sorted(x for kind in ("py", "html", "css", "js") for x in LAB.glob(f"*/[!.]*.{kind}"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()
