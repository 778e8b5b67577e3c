"""The table: one or two seats against the dealer."""

from collections.abc import Callable
from html import escape

import ipywidgets as widgets

from ttt_lab.play.controls import FileBox, dim
from ttt_lab.play.panel import Panel, row, show_if, styled
from ttt_lab.support.wording import count, listed, signed
from ttt_studies.blackjack.judge import grade, solve
from ttt_studies.blackjack.policy import Strategy, load_policy
from ttt_studies.blackjack.rules import BlackjackRules
from ttt_studies.blackjack.table import PERSON, PLAYERS, BlackjackTable
from ttt_studies.blackjack.widgets.markup import CSS, RESULTS, felt

NOBODY, MANY = "nobody", 1000


class PlayWidget(Panel):
    def __init__(self, table: BlackjackTable) -> None:
        super().__init__(CSS)
        self.table, self._source = table, ""
        self.felt, self.status, self.about = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self.hit = self._action("Hit", table.hit, during_hand=True)
        self.stand = self._action("Stand", table.stand, during_hand=True)
        self.deal = self._action("Deal", table.deal, during_hand=False)
        self.deal_many = styled(self.button(f"Deal {MANY:,}", self._deal_many), "bj-action")
        style = {"description_width": "48px"}
        self.seats = [
            self.watched(widgets.Dropdown(options=who, description=name, style=style), self._sit)
            for name, who in (("Seat 1", PLAYERS), ("Seat 2", (*PLAYERS, NOBODY)))
        ]
        box = widgets.Checkbox(description="Hint: the exact value of each choice", indent=False)
        self.hint = self.watched(box, lambda _: None)
        self.file = FileBox("strategy.npz")
        self.load = self.button("Load a saved strategy", self._load)
        main = [self.felt, row(self.hit, self.stand, self.deal, self.deal_many), self.status]
        side = [*self.seats, self.hint, self.about, self.file, row(self.load), self.errors]
        beside = styled(styled(widgets.VBox(side), "ttt-side"), "bj-side")
        self.lay_out(styled(widgets.VBox(main), "bj-table"), beside)

    def redraw(self) -> list[str]:
        table, rules = self.table, self.table.rules
        players = [seat.player for seat in table.seats]
        self.felt.value = felt(table)
        for control, player in zip(self.seats, [*players, NOBODY], strict=False):
            control.value = player
        for button in (self.hit, self.stand, self.deal):
            dim(button, (button is self.deal) == bool(table.turn))
        show_if(self.deal_many, PERSON not in players)
        self.status.value = f'<div role="status">{self._status()}</div>'
        result = grade(table.policy, rules.dealer_stands, natural_wins=rules.natural_wins)
        self.about.value = (
            "Changing a seat resets the counters.<br><br><b>The learned strategy</b>"
            f"{escape(self._source)} {_origin(table.policy, rules)} Here it wins {result.win:.1%} "
            f"of hands, and returns {_spelled(result.expected_return)} a hand."
        )
        return []

    def use(self, policy: Strategy, source: str = "") -> None:
        self.table.use(policy)
        self._source = source

    def _status(self) -> str:
        seats = list(enumerate(self.table.seats, 1))
        if self.table.turn is None:
            ends = [
                f"Seat {n} {RESULTS[seat.result]}." for n, seat in seats if seat.result is not None
            ]
            return " ".join([*ends, "Deal when you are ready."])
        text = next(f"Seat {n}: hit or stand?" for n, seat in seats if seat is self.table.turn)
        if self.hint.value and (values := self.table.hint):
            stand, hit = values
            text += (
                f" Hitting returns {_spelled(hit)} on average, with the best play after it, and "
                f"standing {_spelled(stand)}. <b>So {'hit' if hit > stand else 'stand'}.</b>"
            )
        return text

    def _action(self, text: str, action: Callable[[], None], during_hand: bool) -> widgets.Button:
        def if_in_turn() -> None:  # a double click's second half is no error
            if bool(self.table.turn) == during_hand:
                action()

        button = self.button(text, if_in_turn)
        button.button_style = "primary"
        return styled(button, "bj-action")

    def _sit(self, _player: str) -> None:
        self.table.sit([control.value for control in self.seats if control.value != NOBODY])

    def _deal_many(self) -> None:
        for _ in range(MANY):
            self.table.deal()

    def _load(self) -> None:
        self.use(load_policy(path := self.file.path), f" from {path.name}")


def _origin(policy: Strategy, rules: BlackjackRules) -> str:
    """Completes "The strategy ...", with any rules that it was made for and this table lacks."""
    stands = rules.dealer_stands
    if not (then := policy.settings):  # a solved strategy keeps no record of its rules
        ours, best = (grade(each, stands).expected_return for each in (policy, solve(stands)))
        if ours < best - 1e-12:
            return "was <b>solved for other rules or rewards</b>, and is not optimal for these."
        return "was solved, and is optimal for these rules."
    others = []
    if then.dealer_stands != stands:
        others.append(f"the dealer stood on {then.dealer_stands} (here {stands})")
    if then.natural_wins != rules.natural_wins:
        natural = "beat other 21s" if then.natural_wins else "was an ordinary 21"
        others.append(f"a two-card 21 {natural}")
    warning = f" <b>It was trained for other rules:</b> {listed(others)}." if others else ""
    return f"has had {count(policy.hands, 'training hand')}.{warning}"


def _spelled(value: float) -> str:
    return signed(round(value, 4), "+.4f")
