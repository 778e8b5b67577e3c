"""A progress bar that leaves nothing behind, in a terminal or in a notebook."""

import io
import sys
from typing import Any

from tqdm import tqdm

# An output can't be taken back, and even an empty one takes up a line.
_GONE = {
    "text/html": '<style class="ttt-gone">.jp-OutputArea-child:has(.ttt-gone){display:none}</style>'
}


def progress_bar(unit: str, total: int | None = None, delay: float = 1) -> "tqdm[Any]":
    """It shows after `delay` seconds, unless TQDM_DISABLE is set."""
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    kind: type[tqdm[Any]] = _CellBar if in_notebook else tqdm
    is_long = total is None or total > 9999
    return kind(total=total, unit=f" {unit}", unit_scale=is_long, delay=delay, leave=False)


class _CellBar(tqdm):  # type: ignore[type-arg]
    """An output of its own, which is hidden at the end. On stderr, a red band would stay."""

    def __init__(self, **options: Any) -> None:
        self._output: Any = None
        super().__init__(file=io.StringIO(), ascii=False, ncols=90, **options)

    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        from IPython.display import display

        bundle = _GONE if msg == "" else {"text/plain": str(self)}
        how = {"raw": True, "metadata": {"ttt": {"screen_only": True}}}
        if self._output:
            self._output.update(bundle, **how)
        elif bundle is not _GONE:
            self._output = display(bundle, display_id=True, **how)
