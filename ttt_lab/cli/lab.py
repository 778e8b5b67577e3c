"""`ttt lab`: JupyterLab, with this installation's kernel and its `ttt` in the terminal."""

import argparse
import os
import shutil
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote

from ttt_lab.cli.notebooks import find_notebook
from ttt_lab.cli.workplace import in_project


def lab(options: argparse.Namespace) -> None:
    """Open the notebooks in JupyterLab."""
    from jupyterlab.labapp import main as start

    with in_project() as project:
        first = quote(find_notebook(project, options.notebook).relative_to(project).as_posix())
        arguments = [f"--ServerApp.root_dir={project}", f"--LabApp.default_url=/lab/tree/{first}"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:  # as in a container
            arguments.append("--allow-root")
        arguments += [f"--{name}.enabled=False" for name in _exporters_that_would_fail()]

        # Make "python3" mean this environment's kernel, whatever others the user has installed.
        os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
        _put_first("JUPYTER_PATH", str(Path(sys.prefix, "share", "jupyter")))

        _put_first("PATH", _commands_folder())
        if os.name != "nt" and not sys.stdout.isatty():
            # JupyterLab would then start a login shell, and Debian's sets the PATH afresh.
            shell = {"shell_command": [os.getenv("SHELL") or "/bin/sh"]}
            arguments.append(f"--ServerApp.terminado_settings={shell!r}")
        start(arguments)


def _exporters_that_would_fail() -> list[str]:
    """nbconvert's own, which the File menu offers even if the programs behind them are missing."""
    names = []
    if not shutil.which("pandoc"):
        names += ["PDFExporter", "LatexExporter", "RSTExporter", "ASCIIDocExporter"]
    elif not shutil.which("xelatex"):
        names += ["PDFExporter"]
    if not find_spec("playwright"):
        names += ["WebPDFExporter"]
    if not find_spec("PyQt5"):
        names += ["QtPDFExporter", "QtPNGExporter"]
    return names


def _commands_folder() -> str:
    """Where pip has put `ttt`: with Python's own commands, or with the user's."""
    usual = sysconfig.get_path("scripts")
    if shutil.which("ttt", path=usual):
        return usual
    return sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user"))


def _put_first(variable: str, folder: str) -> None:
    os.environ[variable] = os.pathsep.join(filter(None, [folder, os.getenv(variable)]))
