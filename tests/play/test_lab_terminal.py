"""What `ttt lab` opens, and JupyterLab's terminal, to which the tutorial sends people."""

import json
import os
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from lab_fixtures import FIRST_NOTEBOOK
from websocket import create_connection


def test_it_opens_the_notebook_that_was_named(lab_server):
    with lab_server.open("") as answer:
        assert f"/lab/tree/notebooks/{FIRST_NOTEBOOK}.ipynb" == urlsplit(answer.url).path


@pytest.mark.skipif(os.name == "nt", reason="it types a command for a Unix shell")
def test_ttt_is_a_command_there(lab_server, project):
    """It talks to the server as the browser's terminal does."""
    with lab_server.open("api/terminals", "POST") as answer:
        name = json.load(answer)["name"]
    server = lab_server.address.replace("http", "ws")
    address = f"{server}/terminals/websocket/{name}?token={lab_server.token}"
    with closing(create_connection(address, timeout=60, http_no_proxy=["127.0.0.1"])) as terminal:
        terminal.send(json.dumps(["stdin", "ttt --help > said 2>&1; echo $((6 * 7))end\r"]))
        shown = ""
        while "42end" not in shown:
            kind, content = json.loads(terminal.recv())
            shown += content if kind == "stdout" else ""
    assert "graded exactly" in (project / "said").read_text()
