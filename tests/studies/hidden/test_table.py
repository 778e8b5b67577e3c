"""The duel's widget, without a browser. test_browser.py clicks it in one."""

import re
from dataclasses import replace
from unittest.mock import Mock

import ipywidgets as widgets
import numpy as np
import pytest

from ttt_core import InputError
from ttt_studies import hidden
from ttt_studies.hidden import notebook as study
from ttt_studies.hidden.duel.game import Duel
from ttt_studies.hidden.duel.instructions import how_to_play
from ttt_studies.hidden.duel.series import Series
from ttt_studies.hidden.duel.widget import DuelWidget


def table(game, seed=0, **others):
    return DuelWidget(Series(game, others | {"rules": hidden.rule_based(game)}, seed))


def everything_sent(part):
    state = {k: v for k, v in part.get_state().items() if "IPY_MODEL" not in str(v)}
    return [state, part.layout.display, *map(everything_sent, getattr(part, "children", ()))]


def finish(panel, each_step=lambda: None):
    while not panel.series.sitting.is_over:
        if plays := panel.series.sitting.plays:
            card, lane = max(plays)
            panel.cards[card].button.click()
            assert "duel-target" in panel.lanes[lane]._dom_classes
            panel.lanes[lane].button.click()
        else:
            panel.end.click()
        assert not panel.errors.value
        each_step()


def test_games_are_counted_saved_and_replayed(standard, project):
    panel = table(standard)
    panel.save.click()
    assert "Finish a game first" in panel.saver.note.value
    (project / "duels.npz").write_text("mine")
    finish(panel)
    assert not panel.saver.note.value
    panel.save.click()
    assert "there already" in panel.saver.note.value
    assert (project / "duels.npz").read_text() == "mine"
    panel.saver.file.value = "new"
    panel.save.click()
    panel.again.click()
    assert "you go second" in panel.about.value
    finish(panel)
    panel.end.click()
    panel.save.click()
    saved = hidden.load_recording("new.npz", standard)
    assert saved.players.tolist() == [["person", "rules"], ["rules", "person"]]
    won, lost = (((saved.payoffs * [1, -1]) == result).sum() for result in (1, -1))
    assert f"won {won}, drawn {2 - won - lost} and lost {lost}" in panel.about.value


def test_how_to_play_follows_the_deck(standard):
    def told(**changes):
        deck = replace(standard.deck, **changes)
        return re.sub("<.*?>", "", how_to_play(deck))

    for words in ("20 life", "round 15", "up to 7", "Spells", "Sacrifices", "swap", "2 more cards"):
        assert words in told()
    assert "3 in round 1, and one more in each later round, up to 4." in told(mana=3, rounds=2)
    bare = told(cards=standard.deck.cards[:1], mana=7, lanes=1, extra_cards=0)
    assert "get 7 in each turn." in bare and "Minions" in bare
    assert not re.search("Spell|Sacrifice|more card|on offer", bare)


def test_nothing_that_is_sent_depends_on_the_opponents_secrets(standard):
    panel, rng, checked = table(standard), np.random.default_rng(0), []

    def with_other_secrets():
        states, shown = panel.series.sitting._states, everything_sent(panel.view)
        kept, state = states.copy(), states[0]
        state["pile"] = rng.integers(14, size=(2, 40))
        state["hand"][1] = np.roll(state["hand"][1], 1)
        for field in ("minion", "attack", "health"):
            state[field][1][state["face_down"][1] > 0] = 8
        checked.append(state["face_down"][1].any())
        panel.act(lambda: None)
        assert everything_sent(panel.view) == shown
        states[:] = kept

    finish(panel, with_other_secrets)
    assert any(checked) and "puts a minion face down" in panel.story.value


def test_clicks_that_do_nothing_say_why(standard):
    panel = table(standard)
    state = panel.series.sitting._states[0]
    state["hand"][0, :14] = 1
    for name, words in (
        ("Dragon", "Dragon costs 6 mana, and you have 1"),
        ("Offering", "Offering needs a minion to act on"),
        ("Squire", "Click a lane for Squire"),
    ):
        next(tile for tile in panel.cards if tile.button.description == name).button.click()
        assert words in panel.status.value
    panel.lanes[2].button.click()
    assert "only to lane 1" in panel.status.value and not panel.series.sitting.story


def test_a_game_that_is_left_keeps_the_seat(standard):
    panel = table(standard)
    for button in (panel.again, panel.end):
        button.click()
    assert (panel.series.seat, panel.series.sitting.view["turn"]) == (0, 2)


def test_every_kind_of_policy_can_be_played(pocket, monkeypatch):
    panel = table(pocket, solved=hidden.cfr_plus(pocket, 2), network=hidden.nfsp(pocket, games=0))
    for name in ("network", "solved", "rules", "solved"):
        policy = panel.series.opponents[name]
        monkeypatch.setattr(policy, "chances", asked := Mock(wraps=policy.chances))
        panel.opponent.value = name
        finish(panel)
        assert asked.called
    assert [name for _, name in panel.series.finished] == ["network", "solved", "rules", "solved"]


def test_names_stay_text(standard):
    cards = tuple(replace(card, name=f"<u>{card.name}") for card in standard.deck.cards)
    game = Duel(replace(standard.deck, cards=cards))
    panel = table(game, **{"<u>me": hidden.uniform(game)})
    pages = [each for each in vars(panel).values() if isinstance(each, widgets.HTML)]
    pages += [tile.picture for tile in panel.cards + panel.lanes]

    def is_escaped():
        assert not any("<u>" in page.value for page in pages)

    finish(panel, is_escaped)
    assert "&lt;u&gt;" in panel.story.value


def test_bad_input(standard, pocket, kuhn):
    for arguments, message in (
        ((kuhn,), "Give a duel"),
        ((standard, hidden.uniform(standard)), "Give a dictionary"),
        ((standard, {"a": hidden.uniform(pocket)}), "for the game 'pocket'"),
        ((standard, None, "x"), "seed must be"),
    ):
        with pytest.raises(InputError, match=message):
            study.play(*arguments)
