import csv
import errno
import io
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pages
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ttt_core import Board, InputError, load_game
from ttt_lab.play.log import GameLog
from ttt_lab.play.notation import read_moves
from ttt_lab.play.records import Record, attempts

SAMPLES = Path(__file__).parents[1] / "samples"
SAMPLE, SECOND = ((SAMPLES / f"games-{n}.csv").read_text() for n in (1, 2))
AGENT = "v1-0123456789ab"
TIC_TAC_TOE, NIM = load_game(), load_game("nim")
HASH = f"h-{TIC_TAC_TOE.rules_hash}"
GAME = Record(TIC_TAC_TOE, "a script", AGENT, "X", (0, 3, 1, 4, 2))


@pytest.fixture(scope="module")
def log_with(tmp_path_factory):
    folder = tmp_path_factory.mktemp("log")
    (folder / "report").mkdir()

    def log_with(content):
        log = GameLog(folder)
        log.path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return log

    return log_with


def append(log, record=GAME):
    log.add(replace(record))
    log.save()


def timeless(log):
    return [replace(record, time="") for record in log.read(TIC_TAC_TOE).records]


def test_the_first_format(log_with):
    contents = log_with(SAMPLE).read(TIC_TAC_TOE)
    assert contents.problems == []
    assert [[game.result for game in ten] for ten in attempts(contents.records, AGENT)] == [
        ["win"], ["draw"],
    ]  # fmt: skip


@pytest.mark.parametrize("start", ["", *"=+-@"])
@given(st.permutations(range(9)), st.sampled_from("XO"), st.booleans(), st.text(max_size=9))
def test_any_game_comes_back(log_with, start, order, seat, helped, name):
    board, moves = Board(), ()
    while not board.is_over:
        moves += (order[len(moves)],)
        board = board.play(moves[-1])
    log = log_with("")
    append(log, Record(TIC_TAC_TOE, start + name, AGENT, seat, moves, helped))
    (game,) = log.read(TIC_TAC_TOE).records
    assert (game.seat, game.moves, game.helped) == (seat, moves, helped)
    assert not game.opponent.startswith(("=", "+", "-", "@"))


@given(
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(",;\t"),
    st.sampled_from([str, str.upper, str.lower, " {} ".format]),
    st.sampled_from(["13.01.2000 10:00", "1/13/00 10:00 AM", "36538,4166", ""]),
    st.permutations(range(9)),
    st.permutations(range(4)),
    st.booleans(),
)
def test_a_spreadsheets_copy_reads_the_same_and_can_be_appended_to(
    log_with, encoding, end, separator, respell, date, columns, order, untidy
):
    clean = log_with(SAMPLE)
    append(clean)
    expected = timeless(clean)
    head, *rows = csv.reader(SAMPLE.splitlines())
    rows = [[row[0], date, *row[2:], 'é, "so";\non'] for row in (rows[n] for n in order)]
    table = [[respell(row[n]) for n in columns] for row in ([*head, "notes"], *rows)]
    if untidy:
        table = [["My games"], [], table[0], [""] * 9, *table[1:], []]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=end).writerows(table)
    saved = (text.getvalue() if untidy else text.getvalue().removesuffix(end)).encode(encoding)
    log = log_with(saved)
    append(log)
    before = saved.decode(encoding).replace(end, "\n")
    if encoding == "cp1252":  # its accents are not text, so a copy keeps them
        assert saved in [copy.read_bytes() for copy in log.path.parent.glob("replaced/*")]
        before = saved.decode(errors="replace").replace(end, "\n")
    after = log.path.read_bytes().decode("utf-8-sig")
    naming = (f"{separator}game{separator}rules_hash", f"{separator}tic-tac-toe{separator}{HASH}")
    assert after.count(naming[0]) == 1 and after.count(naming[1]) == 5
    assert after.replace(naming[0], "").replace(naming[1], "").startswith(before)
    assert log.read(TIC_TAC_TOE).problems == []
    assert [replace(r, opponent="") for r in timeless(log)] == [
        replace(r, opponent="") for r in expected
    ]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (",win,", ",draw,", "says draw, but its moves give a win"),
        ("X2,win", "X3,win", "that square is taken"),
        ("X2,win", "X2 O5,win", "game is over"),
        (" X2,win", ",win", "stop before"),
        ("X2,win", "O2,win", "take turns"),
        ("X2,win", "X9,win", "moves column"),
        ("win,no", "win,", "helped column"),
        ("1,2000", '"1,2000', "number column"),
        (",win,", ",won,", "result column"),
    ],
)
def test_a_bad_row_is_named_and_left_out(log_with, old, new, cause):
    contents = log_with(SAMPLE.replace(old, new, 1)).read(TIC_TAC_TOE)
    (problem,) = contents.problems
    assert "line 2" in problem and cause in problem
    assert [record.number for record in contents.records] == [2, 3, 4]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_row_cut_off_anywhere_costs_no_other_game(log_with, encoding):
    whole, start = SAMPLE.encode(encoding), len(SAMPLE[: SAMPLE.index("4,2000")].encode(encoding))
    last = timeless(log_with(whole))[-1]
    for length in range(start, len(whole)):
        log = log_with(whole[:length])
        append(log)
        records = [record for record in timeless(log) if record != last]
        assert [record.result for record in records] == ["win", "loss", "new ten", "win"]


def test_a_failed_write_is_taken_back_and_tried_again(log_with, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left")

    log = log_with(SAMPLE)
    with monkeypatch.context() as patch, pytest.raises(InputError, match="No space left"):
        patch.setattr(os, "fsync", full)
        append(log)
    assert log.path.read_text() == SAMPLE
    log.save()
    assert [record.number for record in log.read(TIC_TAC_TOE).records] == [1, 2, 3, 4, 5]


def test_a_log_in_utf_16_becomes_utf_8_and_needs_no_copy(project):
    log = GameLog(project)
    log.path.parent.mkdir()
    log.path.write_bytes(f"Đức's games\n{SECOND}".encode("utf-16"))
    append(log)
    assert log.path.read_bytes().startswith(f"\ufeffĐức's games\n{SECOND}7,".encode())
    assert not Path("report/replaced").exists()


def test_a_file_that_is_no_log_is_never_written_to(log_with):
    log = log_with(SAMPLE.replace("moves", "steps"))
    with pytest.raises(InputError, match="no heading row with the columns moves"):
        append(log)
    assert log.unsaved and log.path.read_text() == SAMPLE.replace("moves", "steps")


def test_two_processes_at_once_lose_nothing(project):
    code = f"""
from pathlib import Path
from ttt_core import load_game
from ttt_lab.play.log import GameLog, Record
log = GameLog(Path.cwd())
print(flush=True), input()
for _ in range(60):
    log.add(Record(load_game(), "a script", "{AGENT}", "X", {GAME.moves}))
    log.save()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", code], **pipes) for _ in range(2)]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        print(file=io.TextIOWrapper(writer.stdin), flush=True)
    assert [writer.wait(60) for writer in writers] == [0, 0]
    contents = GameLog(project).read(TIC_TAC_TOE)
    assert [record.number for record in contents.records] == [*range(1, 121)]
    assert contents.problems == []


def test_a_log_pasted_in_twice_counts_once(log_with):
    contents = log_with(SAMPLE * 2).read(TIC_TAC_TOE)
    assert len(contents.records) == len(contents.problems) == 4
    assert "line 7, is left out: it repeats line 2" in contents.problems[0]


def test_stray_quotation_marks_swallow_no_rows(log_with):
    lines = SAMPLE.split("\n")
    lines[1], lines[3] = lines[1].replace("Part", '"Part'), lines[3].replace("agent", 'agent"')
    contents = log_with("\n".join(lines)).read(TIC_TAC_TOE)
    assert [record.number for record in contents.records] == [2, 3, 4]
    assert "line 2" in contents.problems[0]


def test_a_heading_cut_off_anywhere_blocks_nothing(log_with):
    for length in range(SAMPLE.index("\n") + 1):
        log = log_with(SAMPLE[:length])
        append(log)
        assert (len(log.read(TIC_TAC_TOE).records), log.read(TIC_TAC_TOE).problems) == (1, [])


def test_the_second_format(log_with):
    log = log_with(SECOND)
    expected = {
        "tic-tac-toe": (["win"], 5),
        "nim": (["loss", "new ten"], 4),
        "hexapawn": (["win"], 5),
        "dots-and-boxes": (["win"], 5),
        "nim(heaps=[1, 2])": (["win"], 5),
        "misere": ([], 6),
    }
    for name, (results, others) in expected.items():
        contents = log.read(load_game(name))
        assert [record.result for record in contents.records] == results
        assert (contents.others, contents.problems) == (others, [])


def test_a_first_log_gains_the_columns_and_keeps_what_was_typed(log_with):
    lines = SAMPLE.splitlines()
    lines[0] += ",game"  # a column of the user's own
    lines[1] += ",my first,a note beyond the heading"
    log = log_with("\n".join(lines))
    before = log.read(TIC_TAC_TOE).records
    assert len(before) == 4 and log.read(NIM).others == 4
    append(log, Record(NIM, "random", AGENT, "X", (0, 7, 14, 21)))
    after = log.path.read_text().splitlines()
    assert all(new.startswith(old) for old, new in zip(lines, after, strict=False))
    assert after[0].endswith(",game,,rules_hash") and next(csv.reader(after[1:]))[8:] == [
        "my first", "a note beyond the heading", "",
    ]  # fmt: skip
    assert log.read(TIC_TAC_TOE).records == before
    assert [(record.number, record.result) for record in log.read(NIM).records] == [(5, "loss")]


def test_a_row_without_its_hash_goes_by_its_name_and_a_damaged_hash_is_named(log_with):
    hash_of_nim = f"h-{NIM.rules_hash}"
    assert len(log_with(SECOND.replace(hash_of_nim, "")).read(NIM).records) == 2
    contents = log_with(SECOND.replace(hash_of_nim, "1.2E+15", 1)).read(NIM)
    assert len(contents.records) == 1 and "rules_hash column" in contents.problems[0]


@pytest.mark.parametrize("rules", ["nim", "hexapawn", "dots-and-boxes", *pages.PAGES])
def test_a_game_of_any_rules_comes_back(log_with, rules):
    game, log, played = load_game(rules), log_with(""), []
    for seed in range(8):
        played.append(pages.random_game(game, seed))
        append(log, Record(game, "random", AGENT, "O", played[-1]))
    assert [record.moves for record in log.read(game).records] == played
    for moves in played:
        assert read_moves(game, game.notation(moves).swapcase()) == moves


def test_moves_that_can_be_read_in_two_ways_are_refused():
    class Twins(pages.Countdown):
        start, names = 2, ("a", "A")

    game = load_game(Twins())
    assert read_moves(game, "X:a O:a") == ("a", "a")
    Twins.names = ("a", "a O:a")
    with pytest.raises(InputError, match="more than one way"):
        read_moves(load_game(Twins()), "X:a O:a")


def test_rows_keep_their_games_if_the_column_of_hashes_is_renamed(log_with):
    log = log_with(SECOND.replace("rules_hash", "Rules Hash"))
    append(log)
    for game, games in ((TIC_TAC_TOE, 2), (NIM, 2)):
        contents = log.read(game)
        assert (len(contents.records), contents.problems) == (games, [])
