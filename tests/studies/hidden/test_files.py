"""Cards, networks and recordings, on disk."""

import json
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ttt_core import InputError, load_agent
from ttt_studies import hidden
from ttt_studies.hidden.duel.card_file import PLACE, read_decks


@pytest.fixture
def text(samples):
    return (samples / "cards-1.toml").read_text(encoding="utf-8")


def test_the_sample_of_cards(standard):
    deck = standard.deck
    assert (deck.size, len(deck.cards)) == (26, 14)
    assert (deck.life, deck.lanes, deck.extra_cards) == (20, 3, 2)
    assert standard.identity == "duel-8ede5c6fcb50"
    assert standard.actions[:3] == ("end", "Squire #1", "Squire #2") and len(standard.actions) == 43


def test_cards_as_people_save_them(text, standard, tmp_path):
    first, second = "Squire = 3\n", "Wolf = 2\n"
    typed = text.replace(first + second, f"{second.upper()}{first}").replace('"flyer"', '" Flyer"')
    typed = typed.replace("life = 20", "Life = 20.0").replace("[decks.standard", "[decks.Standard")
    for encoding in ("utf-8-sig", "utf-16"):
        (tmp_path / "c.toml").write_text(typed, encoding=encoding, newline="\r\n")
        assert hidden.load("STANDARD", tmp_path / "c.toml").deck == standard.deck


def test_names_need_no_quotes_and_are_not_part_of_a_decks_identity(text, standard, tmp_path):
    (tmp_path / "c.toml").write_text(
        text.replace("Wolf", "Dire Wolf").replace("Hawk", "Ястреб"), "utf-8"
    )
    renamed = hidden.load("standard", tmp_path / "c.toml")
    assert {"Dire Wolf #1", "Ястреб #1"} < set(renamed.actions)
    assert renamed.identity == standard.identity


def test_mana_cards_count_towards_what_can_be_paid(text, tmp_path):
    text = text.replace('"draw", amount = 2', '"mana", amount = 2')
    (tmp_path / "c.toml").write_text(text.replace("cost = 6", "cost = 11"))
    assert hidden.load("standard", tmp_path / "c.toml").deck.cards[8].cost == 11
    (tmp_path / "c.toml").write_text(text.replace("cost = 6", "cost = 12"))
    with pytest.raises(InputError, match="never goes above 11"):
        hidden.load("standard", tmp_path / "c.toml")


def test_a_project_uses_its_own_cards(project, text):
    (project / PLACE).parent.mkdir()
    (project / PLACE).write_text(text.replace("life = 20", "life = 77"))
    assert hidden.load("standard").deck.life == 77


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("attack = 6, health = 6", "attack = 6", "card Giant: health is missing"),
        ("attack = 6, health = 6", "attack = 6, helth = 6", "card Giant: .*Did you mean health"),
        ("attack = 6, health = 6", "attack = 6, health = 0", "card Giant: health must be .* 1 to"),
        ("attack = 6,", 'attack = "6",', 'card Giant: attack must be .* not the text "6"'),
        ("attack = 6,", "attack = 6, amount = 1,", "card Giant: a minion has no amount"),
        ('"archer", attack', '"wizard", attack', 'card Longbow: class must be "soldier" or'),
        ('Bolt = { kind = "spell",', "Bolt = {", "card Bolt: kind is missing"),
        ('Bolt = { kind = "spell"', 'Bolt = { knid = "spell"', "card Bolt: .*Did you mean kind"),
        ('"damage", amount = 3', '"damage", amount = "attack"', "card Bolt: amount must be"),
        ("[cards]", "[cards]\nBOLT = 1", "given twice"),
        ("[cards]", "[cards]\nImp = 1", "card Imp: a card must be a table"),
        ("[cards]", '[cards]\n"" = 1', "can't be called ''"),
        ("attack = 6,", "attack = 6,\n", "on one line"),
        ("[cards]", "[card]", "Did you mean cards"),
        ("Dragon = 1", "Dargon = 1", "deck standard: Dargon is not defined.*Did you mean Dragon"),
        ("Dragon = 1", "Dragon = -1", "deck standard: the number of copies of Dragon must be"),
        ("Dragon = 1", "Dragon = 16", "deck standard: it has 41 cards"),
        ("Dragon = 1", "Dragon = 1\nDragon = 1", "given twice"),
        ("most_mana = 7", "most_mana = 5", "deck standard: Dragon costs 6, but mana never"),
        ("rounds = 15", "rounds = 5", "deck standard: Dragon costs 6, but mana never"),
        ("rounds = 15", "", "deck standard: rounds is missing"),
        ("mana = 2\n", "mana = 4\n", "deck pocket: mana starts at 4"),
        ("hand = 3", "hand = 5", "deck pocket: a hand of 5 can't be dealt"),
        (
            "Squire = 1\nPikeman = 1",
            "Storm = 0\nBanner = 2",
            "deck pocket: Catapult needs a minion",
        ),
        ("decks.pocket", "decks.kuhn", "deck kuhn: that name belongs to another game"),
        ("life = 20", "life = = 20", "line 25"),
    ],
)
def test_a_mistake_is_refused_with_its_card_and_cause(text, tmp_path, old, new, message):
    assert old in text
    (tmp_path / "mine.toml").write_text(text.replace(old, new))
    with pytest.raises(InputError, match=f"(?s)^mine.toml: .*{message}"):
        hidden.load("standard", tmp_path / "mine.toml")


@settings(max_examples=60)
@given(st.data())
def test_any_value_anywhere_is_read_or_refused(samples, tmp_path_factory, data):
    text = (samples / "cards-1.toml").read_text(encoding="utf-8")
    spot = data.draw(st.sampled_from(list(re.finditer(r'(?<== )("\w+"|\d+|\{.*\})', text))))
    values = st.one_of(
        st.integers(), st.floats(), st.booleans(), st.text(), st.lists(st.integers())
    )
    path = tmp_path_factory.mktemp("cards") / "c.toml"
    path.write_text(text[: spot.start()] + json.dumps(data.draw(values)) + text[spot.end() :])
    try:
        decks = read_decks(path)
    except InputError as error:
        assert str(error).startswith("c.toml: ")
    else:
        assert all(deck.packed["size"] == len(deck.unshuffled) for deck in decks.values())


@pytest.mark.parametrize(("name", "grade"), [("leduc", 0.98813), ("phantom X4 O0 X1 O7", 0.23688)])
def test_the_sample_networks_play_as_they_did(samples, name, grade):
    game = hidden.load(name)
    policy = hidden.load_policy(samples / f"hidden-{name.split()[0]}-1.npz", game)
    assert hidden.exploitability(game, policy) == pytest.approx(grade, abs=1e-4)


def test_the_sample_duels_replay_and_their_network_makes_the_same_moves(samples, standard):
    recording = hidden.load_recording(samples / "hidden-duels-1.npz", standard)
    policy = hidden.load_policy(samples / "hidden-standard-1.npz", standard)
    assert recording.payoffs.tolist() == [-1, -1, 1, 1, 1, -1]
    assert recording.players[0].tolist() == ["network", "network"] and policy.games == 4000
    same = [policy.chances(seen).argmax(axis=1) == made for _, seen, made in recording.decisions()]
    assert len(same) > 10 and np.concatenate(same).all()


def test_round_trips(standard, kuhn, tmp_path):
    policy = hidden.nfsp(kuhn, games=2000)
    policy.save(tmp_path / "p.npz")
    loaded = hidden.load_policy(tmp_path / "p.npz", kuhn)
    assert loaded.probabilities("Q r") == policy.probabilities("Q r") and loaded.games == 2000
    games = hidden.record(
        standard, hidden.uniform(standard), hidden.rule_based(standard), 9, seed=4
    )
    games.save(tmp_path / "g.npz")
    again = hidden.load_recording(tmp_path / "g.npz", standard)
    assert again.replay(8) == games.replay(8) != games.replay(0)
    assert again.players[8].tolist() == ["random", "rule-based"]


@pytest.mark.parametrize("deck", ["standard", "pocket"])
def test_a_saved_file_outlives_an_edit_of_the_cards(samples, text, tmp_path, deck):
    (cards := tmp_path / "c.toml").write_text(text.replace("Hawk", "Ястреб"), "utf-8")
    game, saved = hidden.load(deck, cards), tmp_path / "saved.npz"
    games = hidden.record(game, hidden.uniform(game), hidden.uniform(game))
    games.save(saved)
    cards.write_text(re.sub(r"life = \d+", "life = 77", text))
    with pytest.raises(InputError, match="its own deck"):
        hidden.load_recording(saved, hidden.load(deck, cards))
    again = hidden.load(deck, cards=saved)
    assert again.deck == game.deck
    assert hidden.load_recording(saved, again).replay(0) == games.replay(0)
    with pytest.raises(InputError, match="holds no cards"):
        hidden.load(deck, cards=samples / "hidden-duels-1.npz")


def test_files_for_other_games_and_functions_are_refused(samples, text, kuhn, standard, tmp_path):
    (tmp_path / "c.toml").write_text(text.replace("life = 20", "life = 21"))
    edited = hidden.load("standard", tmp_path / "c.toml")
    network, games = samples / "hidden-standard-1.npz", samples / "hidden-duels-1.npz"
    for call, message in (
        (lambda: hidden.load_policy(network, kuhn), "for the game 'standard', not 'kuhn'"),
        (lambda: hidden.load_policy(network, edited), "another version of 'standard'"),
        (lambda: hidden.load_recording(games, edited), "another version of 'standard'"),
        (lambda: hidden.load_policy(games, standard), "for hidden.load_recording"),
        (lambda: load_agent(network), "no agents of the kind 'hidden-network'"),
    ):
        with pytest.raises(InputError, match=message):
            call()


@pytest.mark.parametrize(
    ("file", "key", "place", "value", "message"),
    [
        ("duels", "actions", (2, 0), 42, "game 2 has an illegal move"),
        ("duels", "actions", (2, 0), 43, "game 2 has an illegal move"),
        ("duels", "actions", (3, 5), -1, "game 3 does not end when the rules say so"),
        ("duels", "piles", (1, 0, 0), 99, "game 1 has other cards"),
        ("standard", "weights", 0, np.nan, "not finite"),
        ("standard", "sizes", 1, 3, "don't fit"),
    ],
)
def test_damage_is_found(samples, standard, tmp_path, file, key, place, value, message):
    arrays = dict(np.load(samples / f"hidden-{file}-1.npz"))
    arrays[key][place] = value
    np.savez(tmp_path / "x.npz", **arrays)
    load = hidden.load_recording if file == "duels" else hidden.load_policy
    with pytest.raises(InputError, match=message):
        load(tmp_path / "x.npz", standard)
