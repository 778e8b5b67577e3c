"""Common departures from the Q-learning rule, and which of them a learner's steps bear out.

A diagnosis has a description, a test for the steps that it concerns, and a function that gives
the new values that it predicts for such a step. It says what the learner does to the numbers, since
only that can be seen. It is named only if it predicts every step that it concerns.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from ttt_lab.check.spy import Step, close, formatted


class Diagnosis(NamedTuple):
    description: str
    concerns: Callable[[Step], bool]
    predicts: Callable[[Step], list[float]]

    def fits(self, steps: Sequence[Step]) -> bool:
        concerned = filter(self.concerns, steps)
        return all(any(close(x.new, value) for value in self.predicts(x)) for x in concerned)


def _with(step: Step, **changes: Any) -> list[float]:
    return [step._replace(**changes).rule()]


def _always(_: Step) -> bool:
    return True


def _goes_on(step: Step) -> bool:
    return not step.over


def _ends(step: Step) -> bool:
    return step.over


def _lost(step: Step) -> bool:
    return step.lost


def _ends_for_o(step: Step) -> bool:
    return step.over and step.board.to_move == "O"


def _with_floor(step: Step, floor: float) -> list[float]:
    return [step.rule(max(step.best, floor))]


def _with_number_of_best(step: Step) -> list[float]:
    """A move's number is its name, or its place among the legal moves."""
    best = [(n, move) for n, move in enumerate(step.ahead) if step.ahead[move] == step.best]
    return [step.rule(number) for pair in best for number in pair if isinstance(number, int)]


# A diagnosis of all steps comes before those of some, as it explains more.
DIAGNOSES: list[tuple[str, Callable[[Step], bool], Callable[[Step], list[float]]]] = [
    ("It leaves the value as it was", _always, lambda s: [s.old]),
    ("η and γ are swapped", _always, lambda s: _with(s, eta=s.gamma, gamma=s.eta)),
    ("It ignores η, and takes the whole step", _always, lambda s: _with(s, eta=1)),
    ("It weighs the old value by η, not 1 − η", _always, lambda s: _with(s, eta=1 - s.eta)),
    ("It never subtracts the old value", _always, lambda s: [s.rule() + s.eta * s.old]),
    ("It steps away from the target", _always, lambda s: _with(s, eta=-s.eta)),
    ("It cuts its values to whole numbers", _always, lambda s: [math.trunc(round(s.rule(), 9))]),
    ("It leaves the value until the game ends, as Monte Carlo does", _goes_on, lambda s: [s.old]),
    ("It ignores γ for the value of s′", _goes_on, lambda s: _with(s, gamma=1)),
    ("Its target leaves out the value of s′", _goes_on, lambda s: [s.rule(0)]),
    ("It flips the sign of the value of s′", _goes_on, lambda s: [s.rule(-s.best)]),
    ("It takes the minimum in s′", _goes_on, lambda s: [s.rule(min(s.ahead.values()))]),
    ("It takes the maximum in s, not in s′", _goes_on, lambda s: [s.rule(s.best_here)]),
    ("It takes the number of the best move in s′, not its value", _goes_on, _with_number_of_best),
    (
        "It takes the value of the same move in s′, not the maximum over all moves",
        _goes_on,
        lambda s: [s.rule(s.ahead.get(s.move, s.start))],
    ),
    (
        "It takes the starting value of Q for every s′, whatever it has learned there",
        _goes_on,
        lambda s: [s.rule(s.start)],
    ),
    (
        "Its next state is the board before the opponent's reply",
        _goes_on,
        lambda s: [s.rule(s.before_reply), s.rule(-s.before_reply)],
    ),
    (
        "Its maximum never falls below the starting value of Q, as when it also runs over taken "
        "squares",
        _goes_on,
        lambda s: _with_floor(s, s.start),
    ),
    (
        "Its maximum never falls below 0, as when it starts from 0 or counts an illegal move as 0",
        _goes_on,
        partial(_with_floor, floor=0),
    ),
    (
        "It still adds a next value when the game is over",
        _ends,
        lambda s: [s.rule(value) for value in (0, s.start, s.before_reply, s.best_here)],
    ),
    ("It leaves the value as it was when the game is over", _ends, lambda s: [s.old]),
    ("It cuts the rewards to whole numbers", _ends, lambda s: _with(s, reward=int(s.reward))),
    ("It flips the sign of the reward", _ends, lambda s: _with(s, reward=-s.reward)),
    (
        "As O it flips the sign of the reward, which is already from its own view",
        _ends_for_o,
        lambda s: _with(s, reward=-s.reward),
    ),
    ("It learns nothing from a lost game's reward", _lost, lambda s: [s.old, *_with(s, reward=0)]),
]
SARSA = Diagnosis(
    "Its target uses a move in s′ that need not be the best, as SARSA's does",
    _goes_on,
    lambda s: [s.rule(value) for value in s.ahead.values()],
)


def departures(steps: list[Step], trials: Sequence[Step] = ()) -> Iterator[tuple[str, Step]]:
    """Each way in which the steps depart from the assignment's rule, and a step that shows it.

    `trials` are further steps, from outside any game, which a diagnosis has to predict too.
    """
    departing = [step for step in steps if not close(step.new, step.rule())]
    exact = [Diagnosis(*each) for each in DIAGNOSES]
    loose = [SARSA, *_other_numbers(departing)]  # these would also fit many of the exact ones
    exact, loose = ([x for x in tier if x.fits([*steps, *trials])] for tier in (exact, loose))

    def explanation(cases: list[Step]) -> str:
        """What explains all these steps. If several diagnoses do, none is picked from them."""
        for tier in (exact, loose):
            if found := [each for each in tier if all(map(each.concerns, cases))]:
                rivals = [each.description for each in found if each.concerns is found[0].concerns]
                return _either(rivals if tier is exact else rivals[:1])
        return ""

    if not departing:
        return
    if cause := explanation(departing):
        yield cause, departing[0]
        return
    ends, others = list(filter(_ends, departing)), list(filter(_goes_on, departing))
    if ends and others and not explanation(ends) and not explanation(others):
        yield "It updates otherwise than the rule", ends[0]  # the simplest kind of step
        return
    if ends:
        when = "After a lost game" if all(map(_lost, ends)) else "When the game is over"
        yield explanation(ends) or f"{when}, it updates otherwise than the rule", ends[0]
    if others:
        unexplained = "While the game goes on, it updates otherwise than the rule"
        yield explanation(others) or unexplained, others[0]


def _either(descriptions: list[str]) -> str:
    first, *others = descriptions
    return "; or else ".join([first, *(text[0].lower() + text[1:] for text in others)])


def fit_q_learning(steps: list[Step]) -> bool:
    """Whether they are Q-learning's, if with a step size, a discount or rewards of its own."""
    if all(step.goes_towards_target for step in steps):
        return True
    own_numbers = ("It ignores η", "It ignores γ", "It has rewards of its own")
    return all(cause.startswith(own_numbers) for cause, _ in departures(steps))


def _other_numbers(departing: list[Step]) -> Iterator[Diagnosis]:
    """Fixed numbers in place of η, γ or the rewards, worked out from steps that show them."""
    ends = [step for step in departing if step.over and step.eta and step.reward != step.old]
    etas = [(step.new - step.old) / (step.reward - step.old) for step in ends[:1]]
    for eta in etas:
        description = f"It ignores η, and always steps by {eta:.3g}"
        yield Diagnosis(description, _always, partial(_with, eta=eta))
    for step in [step for step in departing if step.eta * step.best][:1]:
        gamma = (step.new - step.rule(0)) / (step.eta * step.best)
        description = f"It ignores γ, and discounts by {gamma:.3g}"
        yield Diagnosis(description, _goes_on, partial(_with, gamma=gamma))
        for eta in filter(None, etas):
            gamma = (step.new - step._replace(eta=eta).rule(0)) / (eta * step.best)
            description = f"It ignores η and γ, and uses {eta:.3g} and {gamma:.3g}"
            yield Diagnosis(description, _always, partial(_with, eta=eta, gamma=gamma))
    for step in [step for step in departing if step.eta * step.gamma and not step.over][:1]:
        floor = (step.new - step.rule(0)) / (step.eta * step.gamma)
        description = f"Its maximum never falls below {formatted(floor)}"
        yield Diagnosis(description, _goes_on, partial(_with_floor, floor=floor))
    own = {_result(step): step.old + (step.new - step.old) / step.eta for step in ends}
    yield Diagnosis(
        "It has rewards of its own",
        _ends,
        lambda s: _with(s, reward=own.get(_result(s), s.reward)),
    )


def _result(step: Step) -> int:
    return -1 if step.lost else int(step.won)
