"""The nbconvert exporter: a notebook in, a PDF out.

The report, the companion volume, `jupyter nbconvert` and JupyterLab's File menu all come this way.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import NoSuchKernel
from jupyter_core.utils import ensure_event_loop
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbconvert.exporters import Exporter, TemplateExporter
from nbconvert.writers.files import FilesWriter
from nbformat import NotebookNode
from traitlets import Bool, Enum, List, Unicode, default
from traitlets.config import Application

from ttt_core.support.errors import InputError
from ttt_core.support.written import check_replaceable, write_outputs
from ttt_lab.printing.alone import options_for
from ttt_lab.typeset import notebooks, terminal
from ttt_lab.typeset.remarks import excerpt
from ttt_lab.typeset.typeset import Options, typeset


class ReportExporter(TemplateExporter):
    """`jupyter nbconvert --to PDF_without_LaTeX NOTEBOOK`.

    JupyterLab shows that name in its menu, and Jupyter's server takes only letters, digits and
    underscores in it. The exporter has no template, but heeds the switches of those that do.

    A notebook is printed alone, unless `resources["report"]` has the `Options` of a whole report.
    The resources gain "typeset", which has the HTML and the notes beside the PDF.
    """

    output_mimetype = "application/pdf"
    paper = Enum(["a4", "letter"], "a4", help="The size of the pages.").tag(config=True)
    single_spaced = Bool(False, help="Whether to leave out the gap between lines.").tag(config=True)
    pictures_from = List(Unicode(), help="Further folders that may give pictures.").tag(config=True)
    with_html = Bool(False, help="Whether a notebook alone is typeset as a web page too.")

    @default("file_extension")
    def _file_extension_default(self) -> str:
        return ".pdf"

    def _init_preprocessors(self) -> None:
        Exporter._init_preprocessors(self)  # and none from a template

    def from_filename(  # type: ignore[override]
        self, filename: str, resources: Any = None, **kw: Any
    ) -> tuple[bytes, dict[str, Any]]:
        path, resources = Path(filename), resources or {}
        resources["metadata"] = {**resources.get("metadata", {}), "name": path.stem}
        resources["metadata"]["path"] = str(path.parent)
        target = _nbconvert_target(path, resources)
        with self._refusing():
            notebook = notebooks.load(path)
            if target:
                check_replaceable(target)
            pdf, resources = self.from_notebook_node(notebook, resources, **kw)
            if target:  # nbconvert will write the same again, but it would keep no record
                write_outputs({target: pdf})
        return pdf, resources

    def from_notebook_node(  # type: ignore[override]
        self, nb: NotebookNode, resources: Any = None, **kw: Any
    ) -> tuple[bytes, dict[str, Any]]:
        resources = self._init_resources(resources)
        name = resources["metadata"].get("name") or "Notebook"
        with self._refusing():
            notebook = notebooks.repaired(deepcopy(nb), name)
            notebook, resources = self._prepared(notebook, resources)
            folder = Path(resources["metadata"].get("path") or ".")
            options = resources.get("report") or self._options_alone(notebook, name, folder)
            made = resources["typeset"] = typeset(list(self._kept(notebook.cells)), options)
        if options.alone:
            for note in made.document.notes:
                self.log.warning("%s", note)
        return made.pdf, resources

    def _options_alone(self, notebook: NotebookNode, name: str, folder: Path) -> Options:
        options = options_for(
            notebook,
            name,
            folder,
            paper=str(self.paper),
            single_spaced=self.single_spaced,
            pictures_from=self.pictures_from,
            served=Path(self.config.ServerApp.get("root_dir") or "."),
        )
        return replace(options, with_html=self.with_html)

    def _prepared(self, notebook: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        """Run nbconvert's preprocessors, without the validation that many real notebooks fail."""
        for number, cell in enumerate(notebook.cells, 1):  # before any is removed
            cell.metadata.setdefault("ttt_place", f"cell {number}")
        ensure_event_loop(prefer_selector_loop=True)  # or running it makes pyzmq warn on Windows
        try:
            for preprocessor in self._preprocessors:
                notebook, resources = preprocessor(notebook, resources)
        except CellExecutionError as error:
            failed = (x for x in notebook.cells if any("ename" in y for y in x.get("outputs", ())))
            place = next((x.metadata.ttt_place for x in failed if x.source in str(error)), "A cell")
            cause = excerpt(terminal.plain(f"{error.ename}: {error.evalue}"))
            raise InputError(f"{place}: {cause}\n--allow-errors prints it all the same.") from None
        except re.error as error:
            raise InputError(f"The pattern {error.pattern!r} can't be read: {error}.") from None
        except NoSuchKernel as error:
            hint = "--ExecutePreprocessor.kernel_name=python3"
            raise InputError(f"There is no kernel called {error.name}. Try {hint}.") from None
        except (CellTimeoutError, DeadKernelError) as error:
            raise InputError(f"The notebook didn't run to its end: {excerpt(str(error))}") from None
        return notebook, resources

    def _kept(self, cells: list[NotebookNode]) -> Iterator[NotebookNode]:
        excluded = {
            "code": self.exclude_code_cell,
            "markdown": self.exclude_markdown,
            "raw": self.exclude_raw,
        }
        for cell in (x for x in cells if not excluded.get(x.cell_type, self.exclude_unknown)):
            if cell.cell_type == "code":
                if self.exclude_input:
                    cell.metadata.transient = {"remove_source": True}
                if self.exclude_output:
                    cell.outputs = []
                if self.exclude_input_prompt:
                    cell.execution_count = None
            yield cell

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        """nbconvert's command would print a traceback for any exception."""
        try:
            yield
        except InputError as error:
            if not _is_nbconvert_command():
                raise
            raise SystemExit(f"Error: {error}") from None


def _is_nbconvert_command() -> bool:
    return Application.initialized() and Application.instance().name == "jupyter-nbconvert"


def _nbconvert_target(notebook: Path, resources: dict[str, Any]) -> Path | None:
    """The file that `jupyter nbconvert` is about to write, if it is that which calls us."""
    writer = getattr(Application.instance(), "writer", None) if _is_nbconvert_command() else None
    if not isinstance(writer, FilesWriter):
        return None
    name = resources["unique_key"].removesuffix(".pdf")
    return Path(writer.build_directory or notebook.parent, f"{name}.pdf")
