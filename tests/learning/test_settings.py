import copy
import json
import math
import pickle
import tomllib
from dataclasses import FrozenInstanceError, asdict, replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ttt_core import InputError, Settings
from ttt_lab.settings_file import SettingsFile, load_file

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("settings") / "settings.toml"

    def load(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_file(path)

    return load


@pytest.mark.parametrize(
    ("key", "value", "allowed"),
    [
        *(("learning_rate", v, "from 0 to 1") for v in (1.5, -0.1, math.nan, "0.2", True, None)),
        ("reward_loss", -math.inf, "a number"),
        *(("epochs", v, "whole number") for v in (-1, 2.5, 10**400, math.nan)),
        ("epsilon_every", 0, "from 1"),
        ("algorithm", "dqn", "sarsa"),
        ("symmetry", "false", "true or false"),
        ("symmetry", 1, "true or false"),
        ("seed", -1, "from 0"),
    ],
)
def test_a_wrong_value_names_the_key_and_what_is_allowed(key, value, allowed):
    with pytest.raises(InputError, match=f"{key} must be .*{allowed}"):
        Settings(**{key: value})


def test_unknown_names_suggest_the_nearest():
    with pytest.raises(InputError, match="Did you mean discount"):
        replace(Settings(), discont=0.5)
    with pytest.raises(InputError, match="Did you mean self-play"):
        Settings.preset("selfplay")


def test_settings_are_plain_frozen_values():
    settings = Settings(seed=np.int64(3), epochs=1e3, symmetry=np.False_, opponent=" Self")
    assert json.loads(json.dumps(asdict(settings)))["opponent"] == "self"
    assert pickle.loads(pickle.dumps(settings)) == copy.copy(settings) == settings
    with pytest.raises(FrozenInstanceError):
        settings.seed = 1
    assert Settings.preset("textbook", seed=3) == Settings(
        seed=3, initial_q=0, reward_loss=-1, symmetry=False
    )


@pytest.mark.parametrize("name", ["settings-1.toml", "settings-2.toml"])
def test_a_stored_file_opens_with_the_values_that_it_has(name):
    stored = load_file(SAMPLES / name)
    for table, typed in tomllib.loads((SAMPLES / name).read_text(encoding="utf-8")).items():
        loaded = json.loads(json.dumps(asdict(getattr(stored, table))))
        if not table.endswith("_study"):  # a study may accept a key that it no longer needs
            assert {key: loaded[key] for key in typed} == typed
    assert pickle.loads(pickle.dumps(stored)) == stored


def test_load_looks_upwards_and_the_defaults_never_read_it(tmp_path, monkeypatch):
    (tmp_path / "notebooks").mkdir()
    monkeypatch.chdir(tmp_path / "notebooks")
    with pytest.raises(InputError, match=r"no settings\.toml"):
        Settings.load()
    (tmp_path / "settings.toml").write_text("[training]\nseed = 9")
    assert (Settings.load().seed, Settings().seed) == (9, 0)


@given(
    st.builds(Settings, discount=st.floats(0, 1), seed=st.integers(0, 2**63 - 1)),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([str.lower, str.title]),
)
def test_any_editor_saves_the_same_settings(load, settings, encoding, newline, case):
    lines = [f" {case(key)} =  {json.dumps(value)} # η" for key, value in asdict(settings).items()]
    text = newline.join([case("[training]"), "", *lines, "[report]", "author = 'Đức'"])
    loaded = load(text.encode(encoding))
    assert (loaded.training, loaded.report.author) == (settings, "Đức")


@given(st.lists(st.sampled_from(["[training]", "[report]", "seed", "parts", "=", "1", "[", "]",
                                 "\n", '"', "nan", ",", ".", "{", "}", "é"])))  # fmt: skip
def test_any_text_loads_or_is_an_input_error(load, pieces):
    try:
        assert isinstance(load("".join(pieces)), SettingsFile)
    except InputError as error:
        assert str(error).startswith("settings.toml")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[training]\nlearning_rat = 1", r"\[training\].*Did you mean learning_rate"),
        ("[trainig]\nseed = 1", "Did you mean training"),
        ("[network]\ndepth = 2", "There is no setting called depth"),
        ("seed = 1", r"Put it under \[training\]"),
        ("[report]\nseed = 1", r"Put it under \[training\]"),
        ("[appendix]\nseed = 1", "Did you mean seeds"),
        ("[training]\nlearning_rate = nan", "learning_rate must be a number from 0 to 1"),
        ("[training]\nepochs = 1,000", r"(?s)line 2.*1,000.*decimals or thousands"),
        ("[training]\nepochs = 10,00", r"(?s)line 2.*decimals or thousands"),
        ("[training]\nepochs = 10.000", "line 2: 10.000 could mean 10 or 10000"),
        ("Training.epochs = 10.000", "line 1: 10.000 could mean 10 or 10000"),
        ("[network]\nhidden = 96,48", r"or \[1, 5\]"),
        ("[training]\nepsilon = 0,5\n[ Exploration ]\nepsilon = 0,5", r"(?s)line 4.*or \[1, 5\]"),
        ("[training]\ndiscount = 0,5\n[exploration]\nepsilon = [0,1]", "line 4: .*or separate"),
        ("My settings\n[training]", r"(?s)line 1.*start the line with #"),
        ("[training]\nalgorithm = sarsa", r"(?s)line 2.*text in quotes"),
        pytest.param("a = " + "[" * 9999, "nested", id="deep"),
        pytest.param("a = " + "9" * 9999, "too long", id="long"),
        ("[training]\nseed = 1\nseed = 2\n", "twice"),
        ("[training]\nseed = 1\nSeed = 2", "twice"),
        ("[report]\nauthor = “A”", "straight quotes"),
        ("[report]\nparts = [2]", r"parts must be \[1\]"),
        ("[learning_rates]\nrates = [0.1, 1.5]", "rates must be .* from 0 to 1"),
        ("[learning_rates]\nrates = [[1]]", "rates must be"),
        ("[report]\nauthor = 'José'".encode("cp1252"), "line 2: not UTF-8"),
    ],
)
def test_a_wrong_file_names_the_cause(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content)


@given(
    st.integers(0, 1000),
    st.sampled_from(["0.", "0,", "."]),
    st.sampled_from(["false", "False", "FALSE"]),
    st.sampled_from([" ", "\xa0", "\t"]),
    st.text("aT0,5.=\xa0− #True", max_size=9),
)
def test_typos_with_one_meaning_are_corrected_and_text_is_not(load, digits, point, no, space, text):
    lines = [
        "[training]", f"discount = {point}{digits} # 0,5", f"symmetry = {no}", "reward_loss = −2,5",
        "[report]", 'title = "<TEXT>"',
    ]  # fmt: skip
    file = load("\n".join(lines).replace(" ", space).replace("TEXT", text))
    assert file.training == Settings(
        discount=float(f"0.{digits}"), symmetry=False, reward_loss=-2.5
    )
    assert file.report.title == f"<{text}>"
