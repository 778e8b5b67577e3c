"""The table: click a card and then a lane. The browser is sent nothing but the person's view."""

from collections.abc import Callable
from functools import partial
from html import escape
from pathlib import Path

import ipywidgets as widgets

from ttt_lab.play.controls import dim
from ttt_lab.play.panel import Panel, row, show_if, styled
from ttt_lab.play.saving import Saver
from ttt_lab.support.wording import count, listed
from ttt_studies.hidden.duel import markup
from ttt_studies.hidden.duel.cards import MINION, SACRIFICE
from ttt_studies.hidden.duel.instructions import how_to_play
from ttt_studies.hidden.duel.series import Series


class Tile(widgets.Box):  # type: ignore[misc]
    """A picture under a clear button, which gives it a name and lets a keyboard reach it."""

    def __init__(self, button: widgets.Button) -> None:
        self.picture, self.button = widgets.HTML(), button
        super().__init__([self.picture, button], _dom_classes=["duel-tile"])

    def show(self, html: str, tooltip: str, **states: bool) -> None:
        self.picture.value, self.button.tooltip = html, tooltip
        self._dom_classes = ["duel-tile", *(f"duel-{name}" for name in states if states[name])]


class DuelWidget(Panel):
    def __init__(self, series: Series) -> None:
        super().__init__(markup.CSS)
        self.series, deck = series, series.game.deck
        self._chosen: int | None = None  # the card in the person's fingers
        self._notice, self.saver = "", Saver("duels.npz")
        self.discards = widgets.HTML()
        self.foe, self.own, self.status, self.story, self.about = (widgets.HTML() for _ in range(5))
        self.cards = [
            Tile(self._button(card.name, partial(self._pick, number)))
            for number, card in enumerate(deck.cards)
        ]
        self.lanes = [
            Tile(self._button(f"Lane {lane + 1}", partial(self._aim, lane)))
            for lane in range(deck.lanes)
        ]
        self.end = self._button("End turn", self._end)
        self.again = self._button("New game", self._new)
        self.end.button_style = "primary"
        names = widgets.Dropdown(options=list(series.opponents), description="Opponent")
        self.opponent = self.watched(names, self._challenge)
        self.save = self._button("Save the finished games", partial(self.saver.save, self._write))
        lanes = styled(widgets.HBox(self.lanes), "duel-lanes")
        board = styled(widgets.VBox([self.foe, lanes, self.own]), "duel-board")
        prompt = styled(widgets.HBox([self.status, styled(self.end, "duel-end")]), "duel-prompt")
        rules = styled(widgets.HTML(how_to_play(deck)), "duel-rules")
        hand = styled(widgets.HBox(self.cards), "duel-hand")
        table = widgets.VBox([board, prompt, hand, rules])
        side = [self.opponent, row(self.again), self.about, self.story, self.discards]
        side += [self.saver.file, row(self.save), self.saver.note, self.errors]
        beside = styled(widgets.VBox(side), "ttt-side")
        self.lay_out(styled(table, "duel-table"), styled(beside, "duel-side"))

    def redraw(self) -> list[str]:
        series, sitting = self.series, self.series.sitting
        deck, view, seat, plays = series.game.deck, sitting.view, series.seat, sitting.plays
        held, mana = markup.backs(int(view["held"][1 - seat])), markup.mana(int(view["mana"]))
        self.foe.value = markup.hero(deck, view, 1 - seat, series.opponent, held)
        self.own.value = markup.hero(deck, view, seat, "You", "" if sitting.is_over else mana)
        for lane, tile in enumerate(self.lanes):
            cards = [deck.cards[n] for n in view["minion"][[1 - seat, seat], lane] if n >= 0]
            html = markup.lane(deck, view, lane, seat)
            tile.show(html, markup.in_full(cards), target=self._action(lane) is not None)
        playable = {card for card, _ in plays}
        for number, (card, tile) in enumerate(zip(deck.cards, self.cards, strict=True)):
            copies = int(view["hand"][seat, number])
            html = about = ""
            if copies:
                html = markup.face(card, note=f"× {copies}" if copies > 1 else "")
                about = markup.in_full([card])
            tile.show(html, about, chosen=number == self._chosen, idle=number not in playable)
            show_if(tile, copies > 0)
        dim(self.end, sitting.is_over)
        self.status.value = f'<div role="status">{self._status(bool(plays))}</div>'
        self.story.value = markup.story(sitting.story)
        self.discards.value = markup.discards(deck, view, seat)
        won, drawn, lost = series.tally()
        self.about.value = (
            f"In this game you go {'second' if seat else 'first'}. "
            f"Against this opponent you have won {won}, drawn {drawn} and lost {lost}."
        )
        return []

    def _status(self, can_play: bool) -> str:
        sitting, deck = self.series.sitting, self.series.game.deck
        head = f"Round {sitting.view['turn'] // 2 + 1} of {deck.rounds}."
        text = "Pick a card, or end your turn." if can_play else "You can only end your turn."
        if sitting.is_over:
            head, text = sitting.result(), "Press New game for another."
        elif self._chosen is not None:
            card = deck.cards[self._chosen]
            task = {MINION: "a lane for", SACRIFICE: "the minion to give up for"}.get(card.kind)
            task = task or ("the target of" if card.needs_lane else "any lane to cast")
            text = f"Click {task} {card.name}."
        return f"<b>{head}</b> {escape(self._notice or text)}"

    def _button(self, text: str, action: Callable[[], None]) -> widgets.Button:
        def afresh() -> None:
            self._notice = self.saver.note.value = ""
            action()

        return self.button(text, afresh)

    def _action(self, lane: int) -> int | None:
        if self._chosen is None:
            return None
        aim = lane if self.series.game.deck.cards[self._chosen].needs_lane else 0
        return self.series.sitting.plays.get((self._chosen, aim))

    def _pick(self, number: int) -> None:
        sitting, card = self.series.sitting, self.series.game.deck.cards[number]
        playable = any(each == number for each, _ in sitting.plays)
        self._chosen = number if playable and number != self._chosen else None
        if not playable and not sitting.is_over:
            mana = int(sitting.view["mana"])
            lack = "a free lane" if card.kind == MINION else "a minion to act on"
            self._notice = f"{card.name} needs {lack}."
            if card.cost > mana:
                self._notice = f"{card.name} costs {card.cost} mana, and you have {mana}."

    def _aim(self, lane: int) -> None:
        if (action := self._action(lane)) is not None:
            self._chosen = None
            self.series.act(action)
        elif self._chosen is not None:
            lanes = [str(n + 1) for n in range(len(self.lanes)) if self._action(n) is not None]
            self._notice = f"That card can go only to lane {listed(lanes, 'or')}."

    def _end(self) -> None:
        if not self.series.sitting.is_over:
            self._chosen = None
            self.series.act(0)

    def _new(self) -> None:
        self._challenge(self.series.opponent)

    def _challenge(self, opponent: str) -> None:
        self._chosen, self._notice = None, ""
        self.series.begin(opponent)

    def _write(self, path: Path) -> str:
        recording = self.series.recording()
        recording.save(path)
        return count(len(recording), "game")
