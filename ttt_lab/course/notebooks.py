"""A stranger's notebook, reduced to what grading looks at."""

import json
from contextlib import suppress

from nbformat import NotebookNode, from_dict


def notebook_in(content: bytes) -> NotebookNode | None:
    """Its part, and each cell's kind, text and tags. None if it is no notebook."""
    with suppress(Exception):  # JSON of another shape fails in many ways
        whole = json.loads(content)
        cells = [
            {
                "cell_type": str(cell["cell_type"]),
                "source": "".join(cell["source"]),
                "metadata": {"tags": list(map(str, cell.get("metadata", {}).get("tags", [])))},
            }
            for cell in whole["cells"]
        ]
        part = int(whole.get("metadata", {}).get("ttt", {}).get("part", 1))
        notebook: NotebookNode = from_dict({"part": part, "cells": cells})
        return notebook
    return None


def text_of(notebook: NotebookNode) -> bytes:
    """The same for two notebooks that differ only in their outputs."""
    return json.dumps([(cell.cell_type, cell.source) for cell in notebook.cells]).encode()
