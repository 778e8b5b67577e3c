import json
import math
import shutil
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from ttt_core import InputError
from ttt_studies.arena import pairing, server
from ttt_studies.arena.journal import Journal
from ttt_studies.arena.pairing import Championship, League
from ttt_studies.arena.records import Result, opened
from ttt_studies.arena.standings import standings

SAMPLE = Path(__file__).parents[2] / "samples/arena-1"
LINES = (SAMPLE / "games.jsonl").read_bytes().splitlines(keepends=True)
ABOUT = {"game": "3,3,3", "event": "league"}
GAME = {"id": 99, "first": "a", "second": "b", "score": 1, "reason": "LINE"}


def reopened(data, about=ABOUT):
    """The games found in a file, the notes, and the file after one more game."""
    with tempfile.TemporaryDirectory() as scratch:
        (path := Path(scratch, "games.jsonl")).write_bytes(data)
        try:
            with opened(path.parent, about) as folder:
                found = len(folder.records)
                folder.records.add(GAME)
        except InputError:
            assert path.read_bytes() == data
            raise
        return found, folder.journals[0].notes, path.read_bytes()


def test_format_1_still_opens(host, tmp_path):
    shutil.copytree(SAMPLE, tmp_path / "records")
    hall = host()
    assert "another password" in hall.connect().send("LOGIN random wrong").read()
    assert hall.log_in("random", "sample") and hall.log_in("new").summary()["Game_ID"] == "6"
    rows = {row.name: row[2:6] for row in hall.server.standings}
    assert (rows["minimax"], rows["random"]) == ((4, 1, 0, 0), (0, 1, 3, 0))


@given(st.integers(0, len(b"".join(LINES))))
def test_a_file_that_is_cut_anywhere_keeps_its_whole_games(length):
    data = b"".join(LINES)[:length]
    whole = [line for line in LINES if line.strip() in data]
    found, notes, after = reopened(data)
    assert found == len(whole[1:]) and bool(notes) == (len(data) > len(b"".join(whole)))
    assert after == b"".join(whole or LINES[:1]) + json.dumps(GAME).encode() + b"\n"


def test_a_file_that_an_editor_has_saved():
    data = b"\xef\xbb\xbf" + b"\r\n\r\n".join(line.strip() for line in LINES)
    assert reopened(data)[:2] == (5, [])


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ([b"my notes"], "line 1: this is not one JSON object"),
        (LINES[1:], "line 1: this is not the first line"),
        ([LINES[0].replace(b": 1", b": 2")], "needs a newer release"),
        ([LINES[0].replace(b"3,3,3", b"4,4,4")], "for the game '4,4,4', not '3,3,3'"),
        ([LINES[0].replace(b"league", b"championship")], "for the event 'championship'"),
        ([LINES[0], LINES[1][:50] + b"\n", LINES[2]], "line 2: this is not one JSON object"),
        ([LINES[0], b"[" * 200_000], "line 2: this is not one JSON object"),
        ([*LINES, LINES[1]], "line 7: game 1 is there twice"),
        ([LINES[0], json.dumps(GAME | {"score": 2}).encode()], "score must be 1, 0.5 or 0"),
        ([LINES[0], json.dumps(GAME | {"second": "a"}).encode()], "a plays both sides"),
        ([LINES[0], json.dumps(GAME).replace(": 1", ": .5").encode()], "line 2: .* Mend the line"),
        ([LINES[0].replace(b": 1", b': "1"')], "format_version must be a whole number"),
    ],
    ids=range(12),
)
def test_a_file_that_is_refused_stays_as_it_is(lines, cause):
    with pytest.raises(InputError, match=cause):
        reopened(b"".join(lines))


@given(st.sampled_from(list(GAME)), st.none() | st.floats() | st.text() | st.lists(st.integers()))
def test_any_value_is_read_or_refused(key, value):
    try:
        assert reopened(LINES[0] + json.dumps(GAME | {"id": 1, key: value}).encode())[0] == 1
    except InputError as error:
        assert "line 2" in str(error) or value == GAME["id"]


@pytest.mark.parametrize("how", ["in place", "by renaming", "deleted"])
def test_a_file_that_is_edited_under_the_server_stops_it(how, tmp_path):
    if how != "in place" and sys.platform == "win32":
        pytest.skip("Windows itself forbids that")
    with opened(tmp_path, ABOUT) as folder:
        folder.records.add(GAME)
        data = (path := tmp_path / "games.jsonl").read_bytes()
        if how != "in place":
            path.unlink()
        if how != "deleted":
            path.write_bytes(data.replace(b": 1,", b": 0.5,") if how == "in place" else data)
        with pytest.raises(InputError, match="changed or moved while the server ran"):
            folder.records.add(GAME | {"id": 100})


def test_a_game_that_cannot_be_written_is_not_announced(host, monkeypatch):
    def no_room(journal, entry):
        raise InputError(f"Can't write {journal.path.name}: No space left on device.")

    hall = host()
    x, o = hall.started()
    monkeypatch.setattr(Journal, "append", no_room)
    assert x.send("nonsense").read() == o.read() == ""
    with pytest.raises(InputError, match="Can't write games"):
        hall.stop()


def test_stopping_the_server_costs_nobody_a_game(host):
    hall = host()
    x, o = hall.started()
    hall.server.loop.call_soon_threadsafe(hall.server.stop)
    assert x.read() == o.read() == ""
    hall.stop()
    assert hall.games == []


def test_a_killed_championship_goes_on_from_its_records(serve, host):
    flags = "--game", "3,3,3", "--folder", "records", "--championship", "a", "b", "--rounds", "4"

    def play(hall, games):
        pair = hall.log_in("a"), hall.log_in("b")
        with ThreadPoolExecutor(2) as threads:
            return next(threads.map(lambda x: [x.play()[0] for _ in range(games)], pair))

    hall = serve(*flags, folder="records")
    heard = play(hall, 3)
    with pytest.raises(InputError, match="Another server is using"):
        host(scheme=Championship("ab", 4))
    hall.process.kill()
    hall.process.wait()
    with (hall.folder / "games.jsonl").open("ab") as file:
        file.write(b'{"id": 4, "fir')
    hall = serve(*flags, folder="records")
    assert "not entered" in hall.connect().send("LOGIN c secret").read()
    heard += play(hall, 5)
    output = hall.process.communicate()[0]
    assert hall.process.returncode == 0 and "line 5, was half written" in output
    assert "3 of 8 games recorded. Waiting for a and b." in output and "8 of 8 games" in output
    assert [line.split()[0] for line in output.splitlines()[-3:-1]] == ["1", "1"]  # a dead heat
    assert [game["id"] for game in hall.games] == heard == list(range(1, 9))
    assert Counter(game["first"] for game in hall.games) == {"a": 4, "b": 4}


def test_names_stay_text_in_the_records_and_the_page(host):
    names = ["<script>alert(1)</script>", '"},\\=1+1&amp;']
    hall = host()
    x, o = hall.started(*names)
    x.send("LOGOUT", "no"), o.send("LOGOUT").lines(2)
    hall.stop()
    assert [hall.games[0][side] for side in ("first", "second")] == names
    served = host().connect().send("GET / HTTP/1.1\r", "Host: localhost\r", "\r").file.read()
    assert served.startswith(b"HTTP/1.0 200 OK\r\n")
    for html in (served.partition(b"\r\n\r\n")[2], (hall.folder / "standings.html").read_bytes()):
        page = BeautifulSoup(html, "html.parser")
        rows = [[cell.text for cell in row("td")] for row in page.table("tr")[1:]]
        assert not page.script and [row[1] for row in rows] == names[::-1]
        assert rows[1][3:9] == ["0.0", "1", "0", "0", "1", "1"]


def fetch(hall):
    return BeautifulSoup(hall.connect().send("GET / HTTP/1.1").file.read(), "html.parser")


def test_an_open_page_gets_the_final_standings_and_then_stays(host, monkeypatch):
    monkeypatch.setattr(server, "FAREWELL", 4)
    hall = host(scheme=Championship("ab", 1))
    pair = hall.log_in("a"), hall.log_in("b")
    assert fetch(hall).find("meta", {"http-equiv": "refresh"})
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(lambda client: (client.play(), client.play()), pair))
    while (page := fetch(hall)).find("meta", {"http-equiv": "refresh"}):
        pass
    assert "2 of 2 games recorded. The server has stopped" in page.text
    assert [row.td.text for row in page.table("tr")[1:]] == ["1", "1"]  # the starter won each
    assert "stopping" in hall.connect().send("LOGIN a secret").read()
    hall.stop()
    assert "refresh" not in (hall.folder / "standings.html").read_text(encoding="utf-8")


def test_the_page_of_a_stopped_league_says_so(host):
    (hall := host()).stop()
    html = (hall.folder / "standings.html").read_text(encoding="utf-8")
    assert "has stopped" in html and "refresh" not in html


@pytest.mark.parametrize("by_points", [True, False])
def test_players_who_are_level_share_a_rank(by_points):
    results = {Result(x, y, 1, "LINE"): 1 for x, y in ("ab", "ba", "ac", "bc")}
    rows = standings(results, "de", by_points)
    assert [(row.name, row.rank) for row in rows] == list(
        zip("abcde", (1, 1, 3, 4, 4), strict=True)
    )


def test_ratings_follow_the_scores_and_leave_out_games_that_never_started():
    results = {Result("a", "b", 1, "LINE"): 3000, Result("b", "a", 1, "TIME_UP"): 1000}
    results[Result("c", "a", 1, "NO_START")] = 5000
    a, b, c = standings(results, [], by_points=False)
    assert a.rating == pytest.approx(-b.rating) == pytest.approx(200 * math.log10(3), abs=0.1)
    assert math.isnan(c.rating) and (a.forfeits, b.forfeits) == (6000, 0)
    assert [row.name for row in standings(results, "d", by_points=True)] == list("cabd")
    assert math.isfinite(standings({Result("a", "b", 1, "LINE"): 9}, [], False)[0].rating)


def test_a_league_pairs_by_rating_but_moves_on():
    league = League()
    league.records, league.ratings = SimpleNamespace(met=Counter()), {"b": 900, "c": 50, "d": 100}
    waiting = {"b": 0.1, "a": 0.3, "c": 0.2, "d": 0}
    assert [league.next_pair(waiting, False)[1] for _ in range(3)] == ["c", "d", "c"]
    assert league.next_pair({"a": 0, "c": 0}, others_play=True) is None
    assert league.next_pair({"a": 2, "c": 2}, others_play=True) == ("a", "c")
    league.records.met.update({("a", "c"): 1000, ("c", "a"): 1000})
    assert league.next_pair({"a": 0, "c": 0}, others_play=False) is None
    assert league.next_pair({"a": 2, "c": 2}, others_play=False) == ("a", "c")


def test_commas_between_entrants_are_refused():
    with pytest.raises(InputError, match="no commas"):
        Championship(["ann,", "bob"], 1)


def test_a_forfeit_that_is_corrected_to_a_draw_is_nobodys():
    rows = standings({Result("a", "b", 0.5, "DISCONNECTED"): 1}, [], by_points=True)
    assert [row.forfeits for row in rows] == [0, 0]


def test_a_withdrawn_entrant_no_longer_counts(host, tmp_path):
    hall = host(scheme=Championship("abc", 1))
    x, o = hall.started("a", "c")
    x.send("LOGOUT", "no"), o.send("LOGOUT").lines(2)
    hall.stop()
    assert sum(row.games for row in hall.server.standings) == 2
    (hall := host(scheme=Championship("ab", 1))).stop()
    assert [(row.name, row.games) for row in hall.server.standings] == [("a", 0), ("b", 0)]
    assert ">c<" not in (hall.folder / "standings.html").read_text(encoding="utf-8")


def test_a_full_folder_ends_the_league(host, monkeypatch):
    monkeypatch.setattr(pairing, "MOST_GAMES", 1)
    x, _ = host().started()
    assert x.send("no").lines(3) == ["#ILLEGAL_MOVE", "#LOSE", ""]
