"""A fresh kernel of this very interpreter, and a client that collects its outputs."""

import asyncio
import os
import tempfile
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from itertools import groupby
from pathlib import Path
from subprocess import Popen
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

from ttt_core.support.errors import InputError
from ttt_core.support.files import writing
from ttt_core.support.project import PACKAGE
from ttt_core.support.workers import freeze_memory
from ttt_lab.processes import APART, tethered
from ttt_lab.report import kernel_setup
from ttt_lab.support import claims
from ttt_lab.support.project import IN_WHEEL

OUTPUT_TIMEOUT = 120  # seconds for a flood of outputs to arrive after its cell has ended
KERNEL_ARGUMENTS = [
    f"--ext={kernel_setup.__name__}",
    "--InlineBackend.figure_formats=svg",
    "--HistoryManager.enabled=False",
]


class Client(NotebookClient):
    process: "Popen[bytes]"  # the kernel
    is_leaving = False  # a cell has called exit(), which ends the kernel only a moment later

    def on_cell_executed(self, execute_reply: dict[str, Any], **_: Any) -> None:
        requests = execute_reply["content"].get("payload", ())
        self.is_leaving = any(request.get("source") == "ask_exit" for request in requests)

    def turn_to(self, notebook: NotebookNode) -> None:
        """From now on, outputs go to this notebook's cells."""
        self.nb = notebook
        self.reset_execution_trackers()

    async def forget_variables(self) -> None:
        await self._run_aside(f"get_ipython().reset(); {_call_of(freeze_memory)}")

    async def call(self, function: Callable[[], None]) -> None:
        """Call a function of ours in a kernel that runs only our notebooks."""
        await self._run_aside(f"{_call_of(function)}; {_call_of(freeze_memory)}")

    async def _run_aside(self, code: str) -> None:
        """A failure is passed over here. It shows again in the cell or step that it concerns."""
        cell = new_code_cell(code)
        self.turn_to(new_notebook(cells=[cell]))
        with suppress(CellExecutionError, DeadKernelError), minding_ctrl_c():
            await self.async_execute_cell(cell, 0, store_history=False)


def _call_of(function: Callable[[], None]) -> str:
    """Code that leaves no variable behind."""
    return f"__import__('importlib').import_module({function.__module__!r}).{function.__name__}()"


@contextmanager
def minding_ctrl_c() -> Iterator[None]:
    """nbclient reports a cell that Ctrl-C has cut short as the death of its kernel."""
    try:
        yield
    except DeadKernelError:
        if (task := asyncio.current_task()) and task.cancelling():
            raise asyncio.CancelledError from None
        raise


def joined(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Between other outputs, one piece of stdout and one of stderr, however they were flushed."""
    whole = []
    for is_text, group in groupby(outputs, lambda output: output.output_type == "stream"):
        pieces = list(group)
        if not is_text:
            whole += pieces
            continue
        for name in ("stdout", "stderr"):
            if text := "".join(piece.text for piece in pieces if piece.name == name):
                whole.append(NotebookNode(output_type="stream", name=name, text=text))
    return whole


@asynccontextmanager
async def started(folder: Path, shared: str) -> AsyncIterator[Client]:
    """It works in `folder`. All the kernels of a build keep their temporary files in `shared`."""
    scratch = tempfile.mkdtemp(dir=shared)
    log = Path(scratch, "kernel.log")
    for attempt in range(3):  # another program can take a kernel's port before it has started
        # With no folders to search, the only kernel is ours, whatever others the user has.
        specs = KernelSpecManager(kernel_dirs=[])
        manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=specs)
        manager.connection_file = str(Path(scratch, f"kernel-{attempt}.json"))
        client = Client(
            new_notebook(),
            km=manager,
            timeout=None,
            iopub_timeout=OUTPUT_TIMEOUT,
            record_timing=False,
        )
        ties = ExitStack()
        try:
            with writing(Path(manager.connection_file)), log.open("wb") as errors:
                await manager.start_kernel(
                    cwd=str(folder),
                    env=_environment(scratch) | {claims.FOLDER_VARIABLE: shared},
                    extra_arguments=KERNEL_ARGUMENTS,
                    stderr=errors,
                    **APART,
                )
            client.process = manager.provisioner.process  # type: ignore[union-attr]
            ties.enter_context(tethered(client.process.pid))
            try:
                await client.async_start_new_kernel_client()
            except RuntimeError:
                continue
            yield client
            # Only an orderly end lets a kernel's worker processes free their shared memory.
            await manager.shutdown_kernel()
            return
        finally:
            ties.close()
            if client.kc is not None:
                client.kc.stop_channels()
            if manager.has_kernel:
                await manager.shutdown_kernel(now=True)
    raise InputError(f"Python's kernel won't start:\n{log.read_text(errors='replace')[-2000:]}")


def _environment(scratch: str) -> dict[str, str]:
    ours = "" if IN_WHEEL.is_dir() else str(PACKAGE.parent)  # this copy of the package
    search = [os.environ.get("PYTHONPATH", ""), ours]
    return os.environ | {
        "PYTHONPATH": os.pathsep.join(filter(None, search)),
        "IPYTHONDIR": scratch,  # keeps the user's start-up scripts out
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "JOBLIB_TEMP_FOLDER": scratch,
        "TQDM_DISABLE": "1",
        "PYTHONHASHSEED": "0",  # these two keep authors' own outputs the same from build to build
        "SOURCE_DATE_EPOCH": "0",
    }
