"""The duel's rules: scenes worked out by hand, and what holds for any deck."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ttt_core import InputError
from ttt_studies import hidden
from ttt_studies.hidden.duel import cards
from ttt_studies.hidden.duel.batches import copied
from ttt_studies.hidden.duel.cards import MINION, SACRIFICE, SPELL, Card, Deck
from ttt_studies.hidden.duel.game import Duel
from ttt_studies.hidden.duel.histories import as_states, set_name
from ttt_studies.hidden.duel.rules import EMPTY, UNKNOWN
from ttt_studies.hidden.duel.sitting import DuelSitting
from ttt_studies.hidden.duel.situation import Minion, Side, Situation
from ttt_studies.hidden.playing import choose, play
from ttt_studies.hidden.policies import as_policy

CARDS = [Card(name, MINION, 1, n, attack=2, health=3) for n, name in enumerate(cards.CLASSES)]
CARDS += [Card(name, SPELL, 1, n, amount=2) for n, name in enumerate(cards.EFFECTS)]
CARDS += [Card("hurl", SACRIFICE, 1, cards.BURN, amount=cards.ITS_ATTACK)]
CARDS += [Card("pyre", SACRIFICE, 1, cards.DAMAGE, amount=3)]
NUMBER = {card.name: number for number, card in enumerate(CARDS)}
ALL = Duel(Deck("all", tuple(replace(c, copies=2) for c in CARDS), 10, 2, 26, 0, 3, 4, 3))


def scene(*turns, game=ALL):
    """Each turn is a text like "archer 0, damage 1, end". Nearly all the cards are in hand."""
    sitting = DuelSitting(game, np.tile(game.deck.unshuffled, (2, 1)) % 14)
    sitting._states["hand"][0, :, :14] = 2
    for step in ", ".join(turns).split(", "):
        name, lane = f"{step} 0".split()[:2]
        sitting.act(0 if name == "end" else sitting.plays[NUMBER[name], int(lane)])
    return sitting


@pytest.mark.parametrize(
    ("turns", "life", "health"),
    [
        (["soldier, end"], [10, 10], [3, 0]),
        (["soldier, end", "end", "end"], [10, 8], [3, 0]),
        (["raider, end"], [10, 8], [3, 0]),
        (["guard, end", "end", "end"], [10, 10], [3, 0]),
        (["soldier, end", "guard, end", "end"], [10, 10], [1, 1]),
        (["soldier, end", "raider, end", "end"], [10, 10], [0, 0]),
        (["archer, end", "guard, end", "end"], [10, 10], [3, 1]),
        (["archer, end", "raider, end"], [10, 10], [1, 1]),
        (["flyer, end", "guard, end", "end"], [10, 8], [3, 3]),
        (["soldier, end", "guard 1, end", "end"], [10, 8], [3, 0]),
        (["end", "raider, end", "damage"], [8, 10], [0, 1]),
        (["end", "raider, end", "heal, heal"], [10, 10], [0, 3]),
        (["burn, soldier"], [10, 8], [3, 0]),
        (["raider, rally, end"], [10, 6], [5, 0]),
        (["soldier, rally, hurl"], [10, 6], [0, 0]),
        (["end", "guard, end", "soldier, pyre"], [10, 10], [0, 0]),
    ],
)
def test_scenes_in_the_first_lane(turns, life, health):
    view = scene(*turns).view
    assert (view["life"].tolist(), view["health"][:, 0].tolist()) == (life, health)


def test_spells_hit_the_right_lanes():
    for spell, health in (("damage 1", [3, 1]), ("damage 0", [1, 3]), ("sweep", [1, 1])):
        view = scene("guard, guard 1, end", f"archer, {spell}").view
        assert view["health"][:, :2].tolist() == [health, [3, 0]]
        assert view["face_down"][0, :2].tolist() == [left == 3 for left in health]


def test_mana_and_drawing():
    assert [scene(*["end"] * n).view["mana"] for n in range(1, 6)] == [3, 4, 4, 4, 4]
    assert scene("mana").view["mana"] == 4 and not scene("burn, burn, heal").plays
    assert scene("end").view["drawn"].tolist() == [26, 27]
    assert scene("draw").view["drawn"][0] == scene("draw, draw, end", "end").view["drawn"][0] == 28


def test_what_is_legal():
    def legal(sitting):
        return {f"{CARDS[card].name} {lane}" for card, lane in sitting.plays}

    always = {"burn 0", "heal 0", "draw 0", "mana 0"}
    assert legal(scene("heal")) == always | {f"{name} 0" for name in cards.CLASSES}
    own = {"rally 0", "hurl 0"} | {f"{name} 1" for name in cards.CLASSES}
    assert legal(scene("guard")) == always | own
    assert legal(scene("guard, end", "guard")) == always | own | {"damage 0", "sweep 0", "pyre 0"}


def test_how_games_end():
    frail = Duel(replace(ALL.deck, life=2))
    for turns, game, winner, words in (
        (["burn"], frail, 0, "Player 1 wins."),
        (["end", "raider, end"], frail, 1, "Player 2 wins."),
        (["end"] * 6, ALL, None, "A draw: after 3 rounds the heroes are level."),
        (["end"] * 5 + ["burn, end"], ALL, 1, "Player 2 wins, with more life left."),
    ):
        sitting = scene(*turns, game=game)
        assert sitting.is_over and (sitting.winner, sitting.story[-1][-1]) == (winner, words)


def test_the_story():
    story = scene("archer, flyer 1, end", "raider, heal, end", "burn, end").story
    assert " ".join(story[2]) == (
        "Round 2. Player 1 plays burn. Player 2 loses 2 life. Player 1 ends the turn. archer "
        "attacks raider in lane 1. flyer attacks Player 2 in lane 2. Player 2 loses raider and "
        "2 life."
    )


any_card = st.one_of(
    st.builds(Card, st.just(""), st.just(MINION), *(st.integers(low, 4) for low in (0, 0, 0, 1))),
    st.builds(
        Card,
        st.just(""),
        st.just(SPELL),
        st.integers(0, 3),
        st.integers(0, 6),
        amount=st.integers(1, 20),
    ),
    st.builds(
        Card,
        st.just(""),
        st.just(SACRIFICE),
        st.integers(0, 3),
        st.integers(0, 6),
        amount=st.sampled_from([-1, 2]),
    ),
)


@st.composite
def duels(draw, most=8, rounds=9):
    kinds = draw(st.lists(any_card, min_size=1, max_size=most))
    kinds = [
        replace(c, name=f"c{n}", copies=draw(st.integers(1, 1 + most // 3)))
        for n, c in enumerate(kinds)
    ]
    hand = draw(st.integers(0, len(kinds) - 1))
    numbers = [
        draw(st.integers(*span))
        for span in ((1, 12), (1, most // 2), (hand, hand), (0, 1), (0, 3), (3, 6), (1, rounds))
    ]
    return Duel(Deck("any", tuple(kinds), *numbers))


@settings(max_examples=40)
@given(duels())
def test_every_game_ends_with_all_its_cards_and_can_be_replayed(game):
    deck, rng = game.deck, np.random.default_rng(0)
    players = [hidden.rule_based(game), hidden.uniform(game)]
    recording = hidden.record(game, *players, 20)
    assert recording._actions.shape[1] <= 2 * (deck.size + deck.rounds)
    for sitting in recording.positions(7):
        view = sitting.view
        for player in (0, 1):
            placed = [card for card in view["minion"][player] if card != EMPTY]
            left = view["pile"][player, view["drawn"][player] : deck.size].tolist()
            total = np.bincount(placed + left, minlength=24) + view["hand"][player]
            assert (total + view["gone"][player] == deck.packed["copies"][0]).all()
            assert view["held"][player] == view["hand"][player].sum() and view["mana"] >= 0
    assert {None: 0, 0: 1, 1: -1}[sitting.winner] == recording.payoffs[7]
    seen = play(game, game.deal(20, rng), players, np.tile([1, 0], (20, 1)), rng).seen
    assert np.isfinite(seen.features).all() and (seen.legal.sum(axis=1) > 1).all()


@settings(max_examples=12)
@given(duels(most=2, rounds=2))
def test_any_tiny_deck_can_be_solved(game):
    assert hidden.exploitability(game, hidden.cfr_plus(game, 200)) < 0.01


def test_changing_hidden_cards_changes_nothing_that_a_player_gets(standard):
    rng, deck, changed = np.random.default_rng(0), standard.deck, 0
    states = standard.deal(300, rng)
    while len(states := states[states["over"] == 0]):
        others = copied(states)
        for other in others:
            foe = 1 - other["turn"] % 2
            other["pile"], other["memory"][foe] = rng.integers(14, size=(2, 40)), rng.integers(99)
            other["hand"][foe, :14] = rng.multinomial(other["held"][foe], [1 / 14] * 14)
            for lane in np.flatnonzero(other["face_down"][foe]):
                card, changed = deck.cards[number := rng.integers(9)], changed + 1
                other["minion"][foe, lane] = number
                other["attack"][foe, lane], other["health"][foe, lane] = card.attack, card.health
        seen, again = standard.look(states), standard.look(others)
        assert [column.tobytes() for column in seen] == [column.tobytes() for column in again]
        actions = choose(hidden.uniform(standard).chances(seen), rng)
        one, other = (standard.act(each, actions, skipping=False) for each in (states, others))
        mover = np.arange(len(states)), states["turn"] % 2
        assert ((one["minion"][mover] == other["minion"][mover]).all(axis=1) | (actions == 0)).all()
        states = standard.act(states, actions)
    assert changed > 1000


def test_a_face_down_minion_leaves_no_trace_in_the_others_memory_or_story():
    dear = replace(ALL.deck.cards[1], cost=3, trait=cards.GUARD)
    game = Duel(replace(ALL.deck, cards=(ALL.deck.cards[0], dear, *ALL.deck.cards[2:])))
    told = []
    for card in (0, 1):
        sitting = DuelSitting(game, np.tile(game.deck.unshuffled, (2, 1)), viewer=1)
        sitting.act(sitting.plays[card, 0])
        assert sitting.view["minion"][0, 0] == UNKNOWN
        during = sitting.view.tobytes()
        sitting.act(0)
        before = during, sitting.view.tobytes(), str(sitting.story)
        sitting.act(sitting.plays[NUMBER["damage"], 0])
        told.append((before, sitting.view["memory"][1]))
    assert told[0][0] == told[1][0] and told[0][1] != told[1][1]


def test_the_tree_is_the_game_that_is_played(pocket):
    """Also: an information set determines the view, and matches find the exact score."""
    assert (pocket.tree.size, len(pocket.information_sets)) == (74_209, 9058)
    rng, chance = np.random.default_rng(0), hidden.uniform(pocket)
    seen = play(pocket, pocket.deal(3000, rng), [chance], np.zeros((3000, 2), int), rng).seen
    known = pocket.every_set().rows(pocket.sets_of(seen.views))
    assert known.views.tobytes() == seen.views.tobytes()
    rough, rules = hidden.cfr_plus(pocket, 4), hidden.rule_based(pocket)
    for one, other in (
        (rough, chance),
        (rules, rough),
        (hidden.best_response(pocket, rules), rules),
    ):
        exact = 0.5 + (hidden.value(pocket, one, other) - hidden.value(pocket, other, one)) / 4
        score = hidden.match(pocket, one, other, 4000)
        assert score.value == pytest.approx(exact, abs=score.high - score.low + 1e-9)


def test_matches_swap_seats_and_deals(standard, monkeypatch):
    rules, chance = hidden.rule_based(standard), hidden.uniform(standard)
    assert hidden.match(standard, rules, rules, 40).value == 0.5
    assert max(hidden.match(standard, rules, chance, 24, seed).low for seed in range(4)) < 0.8
    score = hidden.match(standard, rules, chance, 2400, seed=1)
    assert 0.95 < score.low < score.value < score.high
    assert score == hidden.match(standard, rules, chance, 2400, seed=1)
    begin, dealt = Duel.begin, []
    monkeypatch.setattr(
        Duel, "begin", lambda self, piles: dealt.append(piles) or begin(self, piles)
    )
    hidden.match(standard, rules, chance, 24)
    first, swapped, again, _ = dealt[0].reshape(4, 6, 2, -1)
    assert (first == swapped[:, ::-1]).all() and (first == again).all() and (first != swapped).any()


@pytest.mark.parametrize(
    ("turns", "life", "hand", "choice"),
    [
        (["guard"], 2, "soldier hurl", ("hurl", 0)),
        (["end", "raider, end", "damage"], 10, "soldier damage", ("damage", 0)),
        (["end", "guard, end"], 10, "damage hurl", None),
        (["end", "raider, end", "damage"], 10, "soldier", ("soldier", 0)),
        (["guard"], 10, "hurl", None),
        (["heal"], 2, "soldier raider", ("raider", 0)),
        (["raider"], 4, "soldier rally", ("rally", 0)),
        (["raider"], 5, "soldier rally", ("soldier", 1)),
    ],
)
def test_the_rule_based_agents_habits(turns, life, hand, choice):
    sitting = scene(*turns)
    sitting._states["life"][0, 1], sitting._states["hand"][0, 0] = life, 0
    sitting._states["hand"][0, 0, [NUMBER[name] for name in hand.split()]] = 1
    action = hidden.rule_based(ALL).chances(sitting.seen).argmax()
    assert action == (sitting.plays[NUMBER[choice[0]], choice[1]] if choice else 0)


def test_a_memory_determines_the_view_on_several_lanes(standard):
    cards = (standard.deck.cards[0], standard.deck.cards[-1])
    game = Duel(replace(standard.deck, cards=cards, hand=2, extra_cards=0, rounds=4))
    rng, seating, found = np.random.default_rng(0), np.zeros((1500, 2), int), {}
    views = play(game, game.deal(1500, rng), [hidden.uniform(game)], seating, rng).seen.views
    for view in views:
        assert found.setdefault(set_name(view), view.tobytes()) == view.tobytes()
    assert len(found) < 0.7 * len(views)


def test_the_chances_of_a_deal(standard):
    rules = Duel(replace(standard.deck, hand=2)).rules
    hands = rules.luck(rules.start())
    squires = {as_states(state)["hand"][0, 0, 0]: chance for state, chance in hands.items()}
    assert sum(hands.values()) == pytest.approx(1) and squires[2] == pytest.approx(3 / 26 * 2 / 25)


def test_a_deck_with_millions_of_hands_is_refused_without_listing_them():
    cards = tuple(replace(CARDS[0], name=f"c{n}", copies=1 + (n < 16)) for n in range(24))
    with pytest.raises(InputError, match=r"too big .* fewer cards"):
        hidden.cfr_plus(Duel(replace(ALL.deck, cards=cards, hand=10, extra_cards=10)))


def test_an_amount_from_an_attack_has_a_limit():
    sitting = scene("soldier")
    sitting._states["attack"][0, 0, 0] = 30_000
    sitting.act(sitting.plays[NUMBER["hurl"], 0])
    assert sitting.view["life"][1] == 10 - 99


def test_a_function_gets_the_situation_in_the_order_of_its_actions():
    sitting, asked = scene("raider, guard 1, burn, end", "archer"), []

    def agent(situation, actions):
        asked.append(situation)
        return "damage #1"

    sitting.act(as_policy(ALL, agent).chances(sitting.seen).argmax())
    assert sitting.view["health"][0, :2].tolist() == [3, 1]
    own = Side(6, 26, (None, Minion("archer", 2, 3, True)), ())
    enemy = Side(10, 23, (Minion(None, 0, 0, True), Minion("raider", 2, 3, False)), ("burn",))
    hand = tuple(name for name in NUMBER for _ in range({"archer": 1, "pyre": 3}.get(name, 2)))
    assert asked == [Situation(1, 2, hand, own, enemy)]
    assert hidden.match(ALL, lambda *_: "end", hidden.rule_based(ALL), 24).value == 0
