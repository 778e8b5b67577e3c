"""Run notebooks, each in a kernel of its own.

What only running needs is imported where it is used: a build that reuses everything does without.
"""

import asyncio
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from nbformat import NotebookNode

from ttt_lab.report import failures
from ttt_lab.report.passages import LEFT_OUT
from ttt_lab.report.seals import code_cells, is_sealed
from ttt_lab.support.wording import listed
from ttt_lab.typeset.notebooks import load

if TYPE_CHECKING:
    from tqdm import tqdm

    from ttt_lab.report.kernel import Client

MINUTE = 60.0
MOST_KERNELS = 2  # one trains while the other starts up or draws; each takes about 300 MB


def read_notebook(path: Path) -> NotebookNode:
    """A notebook without outputs, whose cells know their place. Cells count from 1."""
    notebook = load(path)
    for number, cell in enumerate(notebook.cells, 1):
        cell.metadata["ttt_place"] = f"{path.name}, cell {number}"
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    return notebook


def execute(notebooks: Mapping[Path, NotebookNode], tell: Callable[[str], None]) -> dict[Path, str]:
    """Fill in the outputs, up to each notebook's first error. Return where and why each failed."""
    from joblib import cpu_count
    from tqdm import tqdm

    from ttt_lab.report import kernel

    faults: dict[Path, str] = {}

    async def run_all() -> None:
        kernels = asyncio.Semaphore(min(MOST_KERNELS, cpu_count()))

        async def run(path: Path) -> None:
            async with kernels:
                watch.tell(f"Running {path.name}")
                notebook, own = notebooks[path], tempfile.mkdtemp(dir=scratch)
                async with kernel.started(notebook, path.parent, own) as client:
                    if failure := await _run_cells(client, notebook, watch):
                        faults[path] = failure
                        watch.tell(f"{path.name} has failed. The cause follows when all have run.")
                for cell in to_run(notebook).values():  # only now: displays are updated by index
                    cell.outputs = kernel.joined(cell.outputs)

        async def run_in_turn(paths: list[Path]) -> None:
            for path in paths:
                await run(path)

        for batch in _batches(notebooks):
            async with asyncio.TaskGroup() as group:
                for paths in batch:
                    group.create_task(run_in_turn(paths))

    total = sum(len(to_run(notebook)) for notebook in notebooks.values())
    look = "{bar:30} {n} of {total} cells [{elapsed}]"
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        tqdm(total=total, bar_format=look, leave=False, disable=None, miniters=1) as bar,
    ):
        watch = _Watch(bar, tell)
        try:
            # The loop that Windows takes by default can't serve ZeroMQ's sockets.
            with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
                runner.run(run_all())
        except ExceptionGroup as group:
            raise group.exceptions[0] from None
        except KeyboardInterrupt as stop:
            if watch.unfinished:
                stop.add_note(f"It was running {listed(watch.unfinished, 'and also')}.")
            for fault in faults.values():  # or a cell that never ends would hide them
                watch.tell(fault)
            raise
    return faults


def _batches(notebooks: Mapping[Path, NotebookNode]) -> list[list[list[Path]]]:
    """Batches run one after another. In a batch, lists run side by side, each in its order.

    An author's notebook may read what an earlier one has written, so those share one list. One of
    ours that fills all the cores with processes gains nothing from long company.
    """
    ours = {path: each.metadata.ttt for path, each in notebooks.items() if is_sealed(each)}
    authors = [path for path in notebooks if path not in ours]
    alone = [[path] for path in ours if ours[path].get("alone")]
    brief = [[path] for path in ours if ours[path].get("brief")]
    others = [[path] for path in ours if [path] not in alone + brief]
    return [[authors, *others], alone[:1] + brief, *([paths] for paths in alone[1:])]


def to_run(notebook: NotebookNode) -> dict[int, NotebookNode]:
    """The code cells, by index, but for "try it" cells and those that don't apply."""
    due = [id(cell) for cell in code_cells(notebook) if LEFT_OUT not in cell.metadata]
    return {n: cell for n, cell in enumerate(notebook.cells) if id(cell) in due}


async def _run_cells(client: "Client", notebook: NotebookNode, watch: "_Watch") -> str | None:
    """The message of the first failure, if there is one."""
    from nbclient.exceptions import CellExecutionError, DeadKernelError

    for count, (n, cell) in enumerate(to_run(notebook).items(), 1):
        with watch.over(place := cell.metadata.ttt_place):
            try:
                await client.async_execute_cell(cell, n, execution_count=count)
            except CellExecutionError as error:
                return f"{place}: {failures.of_error(notebook, cell, error)}"
            except DeadKernelError:
                if (task := asyncio.current_task()) and task.cancelling():
                    raise asyncio.CancelledError from None  # nbclient's name for Ctrl-C
                return f"{place}: {failures.of_death(client.process.poll())}"
        if client.is_leaving:
            return f"{place}: {failures.EXITS}"
    return None


class _Watch:
    """Counts the cells, and names one that takes long or was cut short: it may never end."""

    def __init__(self, bar: "tqdm[NoReturn]", tell: Callable[[str], None]) -> None:
        self._bar, self._tell, self.unfinished = bar, tell, list[str]()

    def tell(self, line: str) -> None:
        with self._bar.external_write_mode():
            self._tell(line)

    @contextmanager
    def over(self, place: str) -> Iterator[None]:
        self.unfinished.append(place)
        reminders = asyncio.create_task(self._remind(place))
        try:
            yield
        finally:
            reminders.cancel()
        self.unfinished.remove(place)
        self._bar.update()

    async def _remind(self, place: str) -> None:
        minutes = 0
        while True:
            await asyncio.sleep(MINUTE * max(1, minutes))
            minutes = max(1, 2 * minutes)
            self.tell(f"{place} is still running after {minutes} min. Ctrl-C stops the build.")
