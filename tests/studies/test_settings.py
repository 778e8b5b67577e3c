"""A study owns its tables, and the reader needs no more than their lines in the map."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

import ttt_core as ttt
from ttt_core import notebook as nb
from ttt_core.support.rules import Checked, number, setting
from ttt_lab.settings_file import TABLES


@dataclass(frozen=True)
class Newcomer(Checked):
    epochs: float = setting(1.0, number(0, 99))  # a whole number everywhere else


def load(text):
    Path("settings.toml").write_text(text)
    return nb.load_file()


@pytest.mark.parametrize(("typed", "meant"), [("2,5", 2.5), ("2.000", 2)])
def test_a_key_has_the_type_that_its_own_table_gives_it(project, monkeypatch, typed, meant):
    monkeypatch.setitem(sys.modules, "ttt_studies.new", sys.modules[__name__])
    monkeypatch.setitem(TABLES, "new", "ttt_studies.new:Newcomer")
    assert load(f"[new]\nepochs = {typed}").new.epochs == meant
    with pytest.raises(ttt.InputError, match="line 4"):
        load(f"[new]\nepochs = {typed}\n[blackjack]\nepochs = {typed}")


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        ("[blackjack]\nseeds = 9", "Put it under [blackjack_study]."),
        ("[duel_study]\nepsilon = 0", "Put it under [bluffing] or [duel]."),
        ("[network_study]\nepochs = 7", "Choose from: seeds."),
        ("[appendix]\ngames = 9", "Choose from: seeds."),
    ],
)
def test_a_stray_key_is_never_sent_to_another_study(project, text, ending):
    Path("settings.toml").write_text(text)
    with pytest.raises(ttt.InputError) as error:
        ttt.Settings.load()
    assert str(error.value).endswith(ending)


def test_a_table_without_its_code_is_passed_over(project, monkeypatch):
    monkeypatch.setitem(TABLES, "gone", "ttt_studies.gone.settings:Gone")
    file = load("[gone]\nanything = 0,5\n[training]\nseed = 3")
    assert file.training.seed == file.network.seed == 3
    with pytest.raises(AttributeError, match="not installed"):
        _ = file.gone


def test_reading_all_the_tables_loads_no_learner(project):
    code = "import sys, ttt_lab.settings_file as f; f.load_file(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "ttt_studies.hidden.settings" in loaded and "numpy" not in loaded
