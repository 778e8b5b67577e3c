"""Run notebooks in kernels, two at a time.

What only running needs is imported where it is used: a build that reuses everything does without.
"""

import asyncio
import tempfile
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from nbformat import NotebookNode

from ttt_lab.report import failures
from ttt_lab.report.errands import Errands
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


def execute(
    notebooks: Mapping[Path, NotebookNode],
    tell: Callable[[str], None],
    errands: Errands | None = None,
) -> dict[Path, str]:
    """Fill in the outputs, up to each notebook's first error. Return where and why each failed."""
    from tqdm import tqdm

    look = "{bar:30} {n} of {total} cells [{elapsed}]"
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        tqdm(
            total=_count_cells(notebooks), bar_format=look, leave=False, disable=None, miniters=1
        ) as bar,
    ):
        watch = _Watch(bar, tell)
        work = _Work(notebooks, scratch, watch, errands)
        try:
            # The loop that Windows takes by default can't serve ZeroMQ's sockets.
            with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
                runner.run(work.run_all())
        except ExceptionGroup as group:
            raise group.exceptions[0] from None
        except KeyboardInterrupt as stop:
            if watch.unfinished:
                stop.add_note(f"It was running {listed(watch.unfinished, 'and also')}.")
            for fault in work.faults.values():  # or a cell that never ends would hide them
                watch.tell(fault)
            raise
    return work.faults


class _Work:
    """Hands the notebooks to kernels.

    An author's notebook gets a fresh kernel, and runs after the author's earlier ones, whose files
    it may read. Ours take turns in the same kernels, which saves importing everything again.
    """

    def __init__(
        self,
        notebooks: Mapping[Path, NotebookNode],
        scratch: str,
        watch: "_Watch",
        errands: Errands | None,
    ) -> None:
        self._errands, self._on_errand = errands, asyncio.Lock()
        self._notebooks, self._scratch, self._watch = notebooks, scratch, watch
        self.faults: dict[Path, str] = {}

    async def run_all(self) -> None:
        from joblib import cpu_count

        ours = {path: x.metadata.ttt for path, x in self._notebooks.items() if is_sealed(x)}
        authors = [path for path in self._notebooks if path not in ours]
        alone = [path for path in ours if ours[path].get("alone")]
        in_order = sorted(ours, key=lambda path: not ours[path].get("first"))
        waiting = deque(path for path in in_order if path not in alone)

        async def authors_and_then_ours() -> None:
            for path in authors:
                await self._run(deque([path]))
            await self._run(waiting)

        async with asyncio.TaskGroup() as group:
            group.create_task(authors_and_then_ours())
            for _ in range(min(MOST_KERNELS, cpu_count()) - 1):
                group.create_task(self._run(waiting))
        for path in alone:
            await self._run(deque([path]))

    async def _run(self, waiting: deque[Path]) -> None:
        """Take notebooks until none is waiting. After a failure, go on in a new kernel."""
        from ttt_lab.report import kernel

        while waiting:
            path = waiting.popleft()
            async with kernel.started(path.parent, self._scratch) as client:
                await self._see_to_errands(client, is_sealed(self._notebooks[path]))
                while await self._succeeds(client, path) and is_sealed(self._notebooks[path]):
                    if not waiting:
                        break
                    path = waiting.popleft()
                    await client.forget_variables()

    async def _see_to_errands(self, client: "Client", is_ours: bool) -> None:
        """Return once they are done. An author's kernel takes none, so that it stays fresh."""
        if self._errands and self._on_errand.locked() and is_ours:
            await client.call(self._errands.spare)
        async with self._on_errand:
            if errands := self._errands:
                if is_ours:
                    await asyncio.gather(
                        client.call(errands.urgent), asyncio.to_thread(errands.idle)
                    )
                errands.then()
                self._errands = None
                self._watch.expect(_count_cells(self._notebooks))

    async def _succeeds(self, client: "Client", path: Path) -> bool:
        from ttt_lab.report.kernel import joined

        notebook = self._notebooks[path]
        self._watch.tell(f"Running {path.name}")
        client.turn_to(notebook)
        if failure := await _run_cells(client, notebook, self._watch):
            self.faults[path] = failure
            self._watch.tell(f"{path.name} has failed. The cause follows when all have run.")
        for cell in to_run(notebook).values():  # only now: displays are updated by index
            cell.outputs = joined(cell.outputs)
        return not failure


def to_run(notebook: NotebookNode) -> dict[int, NotebookNode]:
    """The code cells, by index, but for "try it" cells and those that don't apply."""
    due = [id(cell) for cell in code_cells(notebook) if LEFT_OUT not in cell.metadata]
    return {n: cell for n, cell in enumerate(notebook.cells) if id(cell) in due}


def _count_cells(notebooks: Mapping[Path, NotebookNode]) -> int:
    return sum(len(to_run(notebook)) for notebook in notebooks.values())


async def _run_cells(client: "Client", notebook: NotebookNode, watch: "_Watch") -> str | None:
    """The message of the first failure, if there is one."""
    from nbclient.exceptions import CellExecutionError, DeadKernelError

    from ttt_lab.report.kernel import minding_ctrl_c

    for count, (n, cell) in enumerate(to_run(notebook).items(), 1):
        with watch.over(place := cell.metadata.ttt_place):
            try:
                with minding_ctrl_c():
                    await client.async_execute_cell(cell, n, execution_count=count)
            except CellExecutionError as error:
                return f"{place}: {failures.of_error(notebook, cell, error)}"
            except DeadKernelError:
                return f"{place}: {failures.of_death(client.process.poll())}"
        if client.is_leaving:
            return f"{place}: {failures.EXITS}"
    return None


class _Watch:
    """Counts the cells, and names one that takes long or was cut short: it may never end."""

    def __init__(self, bar: "tqdm[NoReturn]", tell: Callable[[str], None]) -> None:
        self._bar, self._tell, self.unfinished = bar, tell, list[str]()

    def expect(self, cells: int) -> None:
        self._bar.total = cells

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
