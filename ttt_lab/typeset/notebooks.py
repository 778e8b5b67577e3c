"""Reading a notebook file. Like JupyterLab, we open many that break the format's rules."""

import json
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from ttt_core.support.errors import InputError
from ttt_core.support.files import read_text
from ttt_lab.typeset.remarks import excerpt

LARGEST_NOTEBOOK = 200_000_000  # bytes, with its saved outputs and pasted images
CELL: dict[str, Any] = {"source": "", "metadata": {}}
OUTPUTS: dict[str, dict[str, Any]] = {
    "stream": {"name": "stdout", "text": ""},
    "error": {"ename": "Error", "evalue": "", "traceback": []},
}


def load(path: Path) -> NotebookNode:
    return parse(read_text(path, LARGEST_NOTEBOOK), path.name)


def parse(text: str, name: str) -> NotebookNode:
    if "\n<<<<<<< " in text:
        raise InputError(f"{name} has the marks of a merge conflict (<<<<<<<). Resolve it first.")
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise _unreadable(name, f"its JSON is damaged or cut short ({error})") from None
    return repaired(content, name)


def repaired(content: Any, name: str) -> NotebookNode:
    """In version 4 of the format, with all the fields that we read. It changes `content`."""
    try:
        for cell in content.get("cells", ()):
            _complete(cell)
        _fill(content, {"metadata": {}})
        version, minor = nbformat.reader.get_version(content)
        notebook = nbformat.versions[version].to_notebook_json(content, minor=minor)
        return NotebookNode(nbformat.convert(notebook, 4))
    except Exception as error:  # nbformat fails in many ways on a damaged file
        cause = f"it doesn't have a notebook's fields ({excerpt(repr(error), 80)})"
        raise _unreadable(name, cause) from None


def _unreadable(name: str, cause: str) -> InputError:
    return InputError(f"{name} is not a readable notebook: {cause}.")


def _complete(cell: dict[str, Any]) -> None:
    _fill(cell, CELL | ({"outputs": []} if cell["cell_type"] == "code" else {}))
    cell["source"] = "".join(cell["source"])
    cell["metadata"] = {key: value for key, value in cell["metadata"].items() if value is not None}
    if not isinstance(cell["metadata"].get("tags", []), list):
        cell["metadata"]["tags"] = [cell["metadata"]["tags"]]
    if not cell.get("attachments"):
        cell.pop("attachments", None)
    for output in cell.get("outputs", ()):
        _fill(output, OUTPUTS.get(output["output_type"], {"data": {}, "metadata": {}}))
        for kind, value in output.get("data", {}).items():
            if not kind.endswith("json") and not isinstance(value, str):
                output["data"][kind] = "".join(value or ())
        if isinstance(output.get("text"), list):
            output["text"] = "".join(output["text"])


def _fill(fields: dict[str, Any], defaults: dict[str, Any]) -> None:
    for key, default in defaults.items():
        if fields.get(key) is None:
            fields[key] = type(default)(default)
        elif not isinstance(fields[key], (str, list) if default == "" else type(default)):
            raise TypeError(f"{key} is a {type(fields[key]).__name__}")
