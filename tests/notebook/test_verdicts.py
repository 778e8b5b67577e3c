"""Generated sentences have to follow the results."""

import math
import re

import pytest
from learners import Plain, Sarsa

import ttt_core as ttt
from ttt_core import notebook as nb
from ttt_lab.notebook.ready_measures import MEASURES
from ttt_lab.notebook.verdicts import against, ranking, standings
from ttt_lab.support.estimates import Estimate


def about(**values):
    return {label: Estimate(value, value - 0.1, value + 0.1) for label, value in values.items()}


def test_only_clear_differences_are_called_clear():
    scores, level, score = about(c=0.5, a=0.9, b=0.8), about(a=0.9, b=0.8), MEASURES["score"]
    assert ranking(scores, score) == (
        "The final score is highest with a (0.9000) and clearly lower with c (0.5000); "
        "the gap to b (0.8000) may be due to chance."
    )
    assert against([(scores, score)], "c") == (
        "The final score is 0.5000 with c; it is clearly higher with a (0.9000) and b (0.8000)."
    )
    assert standings(scores, score, "a") == (
        "With a, the final score is 0.9000. It is clearly lower with c (0.5000). "
        "These runs cannot tell that from its value with b (0.8000)."
    )
    assert ranking(level, score).startswith("These runs cannot tell the set-ups apart")
    assert against([(level, score)], "a") == (
        "These runs cannot tell the set-ups apart by the final score."
    )


def test_a_ranking_says_why_a_far_set_up_is_not_clearly_behind():
    scores = about(a=0.9, b=0.5) | {"c": Estimate(0.4, 0, 0.9)}
    assert ranking(scores, MEASURES["score"]) == (
        "The final score is highest with a (0.9000) and clearly lower with b (0.5000). "
        "With c (0.4000), the runs vary too much to tell."
    )


def test_a_doubtful_leader_does_not_hide_a_clear_difference_behind_it():
    scores, score = about(b=0.8, c=0.5) | {"a": Estimate(0.9, 0.2, 1)}, MEASURES["score"]
    assert ranking(scores, score) == (
        "No set-up is clearly the best by the final score, but it is clearly lower with "
        "c (0.5000) than with b (0.8000)."
    )
    assert against([(scores, score)], "a") == (
        "These runs cannot tell the others from a by the final score."
    )


def test_a_difference_that_does_not_show_in_print_is_not_clear():
    tiny = {"a": Estimate(0, 0, 0), "b": Estimate(2e-6, 1e-6, 3e-6)}
    assert ranking(tiny, MEASURES["score"]).endswith("the final score (0.0000 throughout).")
    assert "cannot tell that from its value with b" in standings(tiny, MEASURES["score"], "a")


def test_runs_that_never_get_there():
    speeds, speed = about(a=math.inf, c=50) | {"b": Estimate(100, 90, math.inf)}, MEASURES["speed"]
    assert "lowest with c (50) and clearly higher with b (100) and a (not" in ranking(speeds, speed)
    assert "is more than were played with a; it is clearly lower" in against([(speeds, speed)], "a")
    assert "In no case" in ranking(about(a=math.inf, b=math.inf), speed)


def test_a_comparison_trains_the_seeds_that_it_says():
    settings = ttt.Settings(epochs=2, seed=40)
    last = ttt.sweep(settings, seeds=range(40, 46)).groupby("seed").last()
    assert nb.compare({"a": settings}, 6).value("a", "score") == f"{last.expected_score.mean():.4f}"


def test_verdicts_on_good_and_poor_agents(run):
    idle = ttt.train(ttt.Settings(learning_rate=0, epochs=2))
    assert "It cannot be beaten" in nb.explain_verdict(run)
    assert "It can be beaten" in nb.explain_verdict(idle)
    assert "never moves from 0.5000" in nb.explain_progress(idle)
    assert "never reaches 0.95" in nb.explain_progress(ttt.train(ttt.Settings(epochs=2)))
    assert "is 0 from epoch 201" in nb.explain_schedule(ttt.Settings())


def test_the_mistake_is_the_move_that_threw_the_game_away():
    assert "The mistake is move 2, square 6" in nb.explain_loss((1, 6, 0, 2, 4, 7, 8))
    # O errs on move 2 as well, but X lets it off.
    assert "The mistake is move 6, square 3" in nb.explain_loss((0, 1, 2, 4, 8, 3, 5))


@pytest.mark.parametrize("changes", [{}, {"opponent": "self"}, {"learning_rate_decay": 0.5}])
def test_the_worked_update_adds_up(changes):
    (state, moved, next_state), text = nb.explain_update(ttt.Settings(**changes))
    sum_, result = re.search(r"leftarrow (.*) = (.*)\.\$\$", text).groups()
    assert eval(sum_.replace(r"\times", "*")) == pytest.approx(float(result), abs=0.000501)
    assert state.play(int(re.search(r"plays square (\d)", text)[1])) == moved
    assert (next_state == moved) == ("opponent" in changes)
    assert "has been changed" not in text


def test_the_worked_update_of_a_learner_of_ones_own():
    (state, moved, next_state), text = nb.explain_update(ttt.Settings(learner=Plain, epochs=1))
    sum_, result = re.search(r"leftarrow (.*) = (.*)\.\$\$", text).groups()
    assert eval(sum_.replace(r"\times", "*")) == pytest.approx(float(result), abs=0.000501)
    assert moved.play(int(re.search(r"answers with square (\d)", text)[1])) == next_state
    assert len(state.legal_moves) == len(moved.legal_moves) + 1 and "has been changed" not in text
    assert "has been changed" in nb.explain_update(ttt.Settings(learner=Sarsa, epochs=1))[1]


def test_counts():
    counts = nb.counts()
    assert (counts["games"], counts["final positions"]) == (255_168, 958)


@pytest.mark.parametrize(
    ("one", "other", "format", "said"),
    [
        ((1, 0, 2), (5, 3, 7), "{:g}", "clearly lower (1 against 5)"),
        ((1, -2, 4), (7, 3, 11), "{:g}", "clearly lower (1 against 7)"),  # though they overlap
        ((5, 3, 7), (1, 0, 2), "{:g}", "clearly higher (5 against 1)"),
        ((4, 1, 7), (5, 1, 9), "{:g}", "anywhere from 6 lower to 4 higher, for all that these"),
        ((0.4, 0.1, 0.7), (0.5, 0.1, 0.9), "{:.0%}", "anywhere from 60 points lower to 40 points"),
        ((9, 6, 9), (4.2, 2, 8.2), "{:.0f}", "anywhere from the same to 7 higher, for all that"),
        ((4.2, 2, 8.2), (9, 6, 9), "{:.0f}", "anywhere from 7 lower to the same, for all that"),
        ((4, 2, math.inf), (5, 3, 8), "{:g}", "higher or lower, for all that these runs can tell"),
        ((1, 1, 1), (1, 1, 1), "{:g}", "the same (1)"),
        ((1.001, 1.001, 1.001), (1, 1, 1), "{:.1f}", "the same after rounding (1.0)"),
    ],
)
def test_a_doubtful_difference_is_given_as_its_interval(one, other, format, said):
    assert nb.contrast(Estimate(*one), Estimate(*other), format.format).startswith(said)
