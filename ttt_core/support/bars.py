"""A progress bar that leaves nothing behind, in a terminal or in a notebook."""

import io
import sys
from typing import Any

from tqdm import tqdm

# A notebook's output can't be removed, and even an empty one takes up a line. This style hides it.
_HIDDEN = {
    "text/html": '<style class="ttt-gone">.jp-OutputArea-child:has(.ttt-gone){display:none}</style>'
}


def progress_bar(unit: str, total: int | None = None, delay: float = 1) -> "tqdm[Any]":
    """A bar that appears after `delay` seconds, unless TQDM_DISABLE is set."""
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    bar_class: type[tqdm[Any]] = _CellBar if in_notebook else tqdm
    is_long = total is None or total > 9999
    return bar_class(total=total, unit=f" {unit}", unit_scale=is_long, delay=delay, leave=False)


class _CellBar(tqdm):  # type: ignore[type-arg]
    """A bar in a separate output that is hidden at the end. On stderr it would leave a red band."""

    def __init__(self, **options: Any) -> None:
        self._output: Any = None
        super().__init__(file=io.StringIO(), ascii=False, ncols=90, **options)

    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        from IPython.display import display

        bundle = _HIDDEN if msg == "" else {"text/plain": str(self)}
        options = {"raw": True, "metadata": {"ttt": {"screen_only": True}}}
        if self._output:
            self._output.update(bundle, **options)
        elif bundle is not _HIDDEN:
            self._output = display(bundle, display_id=True, **options)
