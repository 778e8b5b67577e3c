"""A hand-in of each format is graded and verified. The first release wrote `handin-1.zip`."""

import json
import zipfile
from pathlib import Path

import pytest

import ttt_core as ttt
from ttt_lab.grading.fingerprints import fingerprint_of

SAMPLES = Path(__file__).parents[1] / "samples"


def files_of(version):
    with zipfile.ZipFile(SAMPLES / f"handin-{version}.zip") as packed:
        return {name: packed.read(name) for name in packed.namelist()}


@pytest.mark.parametrize(("version", "source"), [(1, ""), (2, "ttt-source/")])
def test_it_is_graded_with_its_changed_source(graded, zipped, version, source):
    rule = f"{source}ttt_core/learning/update.py"
    Path("ann.zip").write_bytes(zipped(files_of(version) | {f"handin/{rule}": "# mine"}))
    (row,) = graded("ann.zip")
    facts = row["handin"]
    assert row["games_trained"] == 1200 and 0.5 < row["expected_score"] < 1
    assert (facts["author"], facts["check"]) == ("Ann", "claims to pass; not checked")
    assert rule in facts["changed"] and "notebooks/01_a.ipynb (new)" in facts["changed"]
    assert not [name for name in facts["changed"] if name.startswith(("docs", "README", "Make"))]


def test_the_first_releases_is_verified_on_its_own_code(graded):
    (row,) = graded(str(SAMPLES / "handin-1.zip"), "--verify")
    assert row["verified"] and "ran on a core that differs" in " ".join(row["verification"])


def test_a_network_that_the_notebooks_are_not_about_is_not_scored(graded, zipped):
    network = ttt.load_agent(SAMPLES / "network-1.npz")
    files = files_of(1) | {"handin/network.npz": (SAMPLES / "network-1.npz").read_bytes()}
    Path("ann.zip").write_bytes(zipped(files))
    assert graded("ann.zip")[0]["handin"]["network_score"] is None
    shown = {"handin/notebooks/04_q_network.ipynb": fingerprint_of(network)}
    Path("ann.zip").write_bytes(zipped(files | shown))
    assert graded("ann.zip")[0]["handin"]["network_score"] == ttt.grade(network).expected_score


def test_a_newer_format_is_refused(graded, zipped):
    record = {"handin/handin.json": json.dumps({"format_version": 3})}
    Path("ann.zip").write_bytes(zipped(files_of(2) | record))
    assert "newer release" in graded("ann.zip", status=1)[0]["error"]
