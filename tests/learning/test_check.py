import re
from pathlib import Path

import pytest
from learners import MISTAKES, OTHERS, RIGHT, Arrays, Plain, Softmax, variant
from slips import SLIPS, Right

import ttt_core as ttt
from ttt_lab.cli import main

BOARD = re.compile(r"[XO.]{3}/[XO.]{3}/[XO.]{3}")


def name(learner):
    return learner.__name__


@pytest.mark.parametrize("learner", RIGHT, ids=name)
def test_a_right_learner_passes_however_it_stores_its_table(learner):
    result = ttt.check(learner)
    assert result.ok and result.findings == []


@pytest.mark.parametrize("learner", [*MISTAKES, *OTHERS], ids=name)
def test_each_departure_is_named_with_a_board_and_without_blame(learner):
    result = ttt.check(learner)
    assert not result.ok
    assert any((MISTAKES | OTHERS)[learner] in finding for finding in result.findings), result
    assert all(BOARD.search(finding) and "\n" not in finding for finding in result.findings)
    assert not re.search("(?i)wrong|mistake|incorrect|bug", str(result))


@pytest.mark.parametrize(
    ("learner", "game"),
    [pytest.param(x, ("tic-tac-toe", "nim")[n % 2], id=name(x)) for n, x in enumerate(SLIPS)],
)
def test_a_slip_gets_its_true_cause_or_none(learner, game):
    (finding,) = ttt.check(learner, game=game).findings
    cause = finding.partition(":")[0]
    assert SLIPS[learner] in cause and "or else" not in cause


def test_causes_that_the_evidence_cannot_tell_apart_are_both_given():
    (zeros,) = (learner for learner in MISTAKES if name(learner) == "MaxOverZeros")
    (finding,) = ttt.check(zeros).findings
    assert "taken squares; or else its maximum never falls below 0" in finding


def test_settings_that_are_not_heeded_get_a_remark_and_no_finding():
    result = ttt.check(ttt.Settings(learner=Arrays))
    assert result.ok and "initial_q = 1, but" in str(result) and "symmetry = true" in str(result)
    assert not ttt.check(ttt.Settings(learner=Right, symmetry=False)).remarks
    assert not ttt.check(
        ttt.Settings(learner=str(Path(__file__).parents[2] / "learner.py"))
    ).remarks


def test_a_finding_has_what_was_expected_and_what_came():
    (swapped,) = (learner for learner in MISTAKES if name(learner) == "Swapped")
    (finding,) = ttt.check(swapped).findings
    numbers = re.findall(r"(?:=|gives|gave) (−?[\d.]*\d)", finding)
    q, r, best, eta, gamma, due, came = (float(x.replace("−", "-")) for x in numbers)
    assert due == pytest.approx(q + eta * (r + gamma * best - q), abs=1e-4)
    assert came == pytest.approx(q + gamma * (r + eta * best - q), abs=1e-4)


def test_settings_are_probed_with_their_own_numbers_too():
    clips = variant("Clips", learn=lambda s, b, m, r, n: Plain.learn(s, b, m, max(r, -10), n))
    assert ttt.check(clips).ok
    assert "r = −20" in str(ttt.check(ttt.Settings(learner=clips)))


def test_options_reach_the_learner():
    assert "with ε = 0," in str(ttt.check(Softmax, {"temperature": 5}))
    assert "with ε = 0," not in str(ttt.check(Softmax, {"temperature": 1e-9}))


def test_the_command(project, capsys):
    source = (Path(__file__).parents[1] / "learners.py").read_text(encoding="utf-8")
    Path("learner.py").write_text(source, encoding="utf-8")
    assert main(["check"]) == 1
    assert "Say which class of learner.py" in capsys.readouterr().err
    assert main(["check", "learner.py:Plain"]) == 0
    assert "follows the assignment's rule" in capsys.readouterr().out
    Path("settings.toml").write_text('[training]\nlearner = "learner.py:Sarsa"')
    assert main(["check"]) == 1
    assert "SARSA" in capsys.readouterr().out
