import io
import json
import zipfile

import pytest

from ttt_lab.cli import main


@pytest.fixture(scope="session")
def zipped():
    def zipped(files, method=zipfile.ZIP_DEFLATED):
        with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return file.getvalue()

    return zipped


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("agents") / "a.npz"

    def saved(agent):
        agent.save(path)
        return path.read_bytes()

    return saved


@pytest.fixture
def graded(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def graded(*arguments, status=0):
        capsys.readouterr()
        assert main(["grade", "--json", *arguments]) == status
        return json.loads(capsys.readouterr().out)

    return graded
