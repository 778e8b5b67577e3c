"""Reading a rubric, scoring by it, and what a student is shown."""

from pathlib import Path

import pytest
from hand_ins import LEARNER, trained

import ttt_core as ttt
from ttt_core.games import PAGES
from ttt_core.support.project import PACKAGE
from ttt_lab.marking.findings import Finding, Work, on_score
from ttt_lab.marking.origins import origin_of
from ttt_lab.marking.progress import points_so_far
from ttt_lab.marking.rubric import Item, Rubric, read_rubric, rubric_in
from ttt_lab.marking.scoring import scored
from ttt_lab.report.starter import start_project

ROOT = Path(__file__).parents[2]
SHIPPED = read_rubric(ROOT / "exercise/rubric.toml")
TEXT = """# Homework 3
[[item]]
name = "Plays well"
check = "score"
at_least = 0.95
points = 6

[[item]]
name = "The discussion"
points = 4
"""


def test_the_first_format():
    rubric = read_rubric(ROOT / "tests/samples/rubric-1.toml")
    assert (len(rubric.items), rubric.full_marks) == (13, 103.5)
    assert rubric.items[9] == Item(
        "Part 3: the network has learned", 5, "network_score", None, 0.5, 3, True
    )
    assert rubric.items[-1] == Item("Plays very well", 1, "score", at_least=0.97)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("0.95", "0,95").encode(),
        lambda text: text.replace("0.95", ".95").encode(),
        lambda text: text.replace("points", "Points").replace("score", "Score").encode(),
    ],
)
def test_a_rubric_as_people_save_it(tmp_path, change):
    (tmp_path / "r.toml").write_bytes(change(TEXT))
    assert read_rubric(tmp_path / "r.toml") == rubric_in(TEXT)


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ('"score"', '"scroe"', 4, "Did you mean score?"),
        ("at_least", "atleast", 5, "Did you mean at_least?"),
        ("points = 4", "pionts = 4", 10, "Did you mean points?"),
        ("points = 4", "", 8, "has no points"),
        ("points = 4", 'Points = "4"', 10, "must be a number"),
        ("points = 4", "points = true", 10, "must be a number"),
        ("points = 4", "points = -4", 10, "above 0"),
        ("points = 4", "points = nan", 10, "above 0"),
        ("points = 4", "points = 1,000", 10, "comma"),
        ("0.95", "95", 5, "at most 1,"),
        ("at_least = 0.95", "", 4, "needs one threshold"),
        ("points = 6", "gap_closed = 0.9\npoints = 6", 6, "needs one threshold"),
        ('"score"', '"ten_games"', 5, "whole number of games"),
        ('"score"', '"sound"', 5, "takes no at_least"),
        ('check = "score"', "", 5, "no check takes no at_least"),
        ('"score"', "score", 4, "text in quotes"),
        ("The discussion", "plays  well", 9, "Two items"),
        ('"The discussion"', '""', 9, "name must be"),
        ("points = 4", "points = 4\npart = 4", 11, "1, 2 or 3"),
        ("points = 4", 'points = 4\noptional = "yes"', 11, "true or false"),
        ("\n\n[[item]]", "\n\n[[items]]", 8, "[[item]]"),
        ("\n\n[[item]]", "\n\n", 9, "given twice"),
        ("# Homework 3", "total = 10", 1, "[[item]]"),
    ],
)
def test_a_typo_is_refused_with_its_line(old, new, line, words):
    with pytest.raises(ttt.InputError, match=rf"line {line}\b") as refusal:
        rubric_in(TEXT.replace(old, new))
    assert words in str(refusal.value)


def test_a_rubric_with_no_items():
    with pytest.raises(ttt.InputError, match="no items"):
        rubric_in("# To do")


@pytest.mark.parametrize(
    ("low", "high", "points"),
    [(0.95, 0.95, 6), (0.95 - 1e-12, 0.95, 6), (0.96, 0.99, 6), (0.5, 0.949, 0), (0.9, 0.95, None)],
)
def test_a_range_gets_points_only_if_all_of_it_agrees(low, high, points):
    sheet = scored(rubric_in(TEXT), Work({"score": on_score("agent", low, high)}))
    assert [award.points for award in sheet.awards] == [points, None] and sheet.total is None


def test_a_near_miss_is_not_rounded_into_a_pass():
    work = Work({"score": on_score("agent", 0.94999, 0.94999)})
    award = scored(rubric_in(TEXT), work).awards[0]
    assert award.points == 0 and "needs 0.95, and has 0.949990" in award.reason


def test_optional_parts_cost_nothing():
    checks = {item.check for item in SHIPPED.items}
    work = Work(dict.fromkeys(checks, Finding(10, 10, "")), parts=[1])
    sheet = scored(SHIPPED, work)
    assert sheet.so_far + sum(award.item.points for award in sheet.to_mark) == 100
    assert (SHIPPED.full_marks, sheet.so_far, len(sheet.to_mark)) == (100, 65, 2)


@pytest.mark.parametrize("name", PAGES)
def test_the_shipped_thresholds_follow_the_game(name):
    game = ttt.load_game(name)
    on_scores = Rubric(tuple(item for item in SHIPPED.items if item.check.endswith("score")))
    tested = ttt.grade(ttt.train(ttt.Settings.preset(name, seed=1)).agent)
    for result, points in ((tested, 25), (game.floor, 0)):
        finding = on_score("agent", result.expected_score, result.expected_score)
        limits = game.floor.expected_score, game.ceiling.expected_score
        work = Work({"score": finding, "network_score": finding}, "", *limits)
        assert scored(on_scores, work).total == points


def test_a_threshold_for_another_game_gets_a_note():
    assert "scores only 0.9008" in "".join(rubric_in(TEXT).doubts(0.5, 0.9008))
    assert "random play scores 0.9600" in "".join(rubric_in(TEXT).doubts(0.96, 1))
    assert not list(rubric_in(TEXT).doubts(0.5, 0.9778))


def test_our_code_is_known_whatever_its_comments(shipped_learner):
    ours = shipped_learner.read_text(encoding="utf-8")
    disguised = "# Mine\n" + ours.replace("Q-learning in plain Python", "My own").replace(
        "QLearner", "Mine"
    )
    assert origin_of(disguised.encode("utf-8-sig")) == "as shipped"
    assert origin_of((PACKAGE / "games/nim.py").read_bytes()) == "as shipped"
    assert origin_of(b"from ttt_core.games import nim\nclass A(nim.Nim): ...") == "built on ours"
    assert origin_of(b"from ttt_core.games import Again") == origin_of(b"def (") == ""
    assert origin_of(LEARNER.encode()) == ""
    assert origin_of(LEARNER.encode(), handed_out=[LEARNER.encode() + b"\n"]) == "as shipped"


def test_what_a_student_is_shown(tmp_path, shipped_learner):
    def shown(**known):
        return " ".join(" ".join(points_so_far(tmp_path, ttt.load_game(), **known)).split())

    start_project(tmp_path, is_exercise=True)
    first = shown(simulator=False, learner=False, unanswered=["Why?"])
    assert first.startswith("Points: 0 of 100 so far") and 'answer to 1 question: "Why?"' in first
    done = {"simulator": True, "learner": True, "network": True, "games": 10}
    done |= {"grade": ttt.grade(trained()), "network_score": 0.9}
    assert shown(**done).startswith("Points: 70 of 100 so far")
    assert "0 of 5 Ten games against the agent: Games recorded" in shown(**done | {"games": 9})
    assert "? of 5 Part 3: the network has" in shown(**done | {"network": None})
    (tmp_path / "learner.py").write_bytes(shipped_learner.read_bytes())
    assert "? of 20 The learner follows the rule: The learner is as shipped" in shown(**done)
    (tmp_path / "rubric.toml").write_text("[[item]]")
    assert "can't be shown" in shown(**done) and "line 1" in shown(**done)
    (tmp_path / "rubric.toml").unlink()
    assert shown(**done) == ""
