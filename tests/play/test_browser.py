"""Whole games, played by clicking in a real JupyterLab, on loopback and in a scratch project."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from ttt_core import Board
from ttt_core.play.log import GameLog

NOTEBOOK = Path(__file__).parents[2] / "notebooks" / "05_play.ipynb"
KERNEL_IS_READY = """() => {
    const kernel = window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel;
    return kernel?.status === "idle" && kernel.connectionStatus === "connected";
}"""
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    reason = "the test in a real JupyterLab needs Chromium or Chrome on the PATH"
    (pytest.fail if os.getenv("TTT_REQUIRE_BROWSER") else pytest.skip)(reason)


@pytest.fixture
def lab_address(chromium, project, tmp_path):
    """Start JupyterLab as `make play` does, with none of the user's own Jupyter settings."""
    for path in (NOTEBOOK, NOTEBOOK.with_name("board.png")):
        shutil.copy(path, project / "notebooks")
    home, token = tmp_path / "jupyter", secrets.token_hex()
    quiet = (
        home / "lab/user-settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings"
    )
    quiet.parent.mkdir(parents=True)
    quiet.write_text('{"fetchNews": "false", "checkForUpdates": false}')
    config = {
        "ServerApp": {"ip": "127.0.0.1", "port": 0, "open_browser": False},
        "LabApp": {
            "expose_app_in_browser": True,
            "open_browser": False,
            "extension_manager": "readonly",
        },
    }
    (home / "jupyter_server_config.json").write_text(json.dumps(config))
    (home / "jupyter_lab_config.json").write_text(json.dumps(config))
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | dict.fromkeys(folders, str(home)) | {"JUPYTER_TOKEN": token}
    server = subprocess.Popen([sys.executable, "-m", "ttt_core", "lab", "05_play"], env=environment)
    try:
        deadline = time.monotonic() + 120
        while not list(home.glob("jpserver-*-open.html")):  # written after the server's details
            assert server.poll() is None and time.monotonic() < deadline, "JupyterLab didn't start"
            time.sleep(0.1)
        port = json.loads(next(home.glob("jpserver-*.json")).read_text())["port"]
        yield f"http://127.0.0.1:{port}/?token={token}"
    finally:
        server.terminate()
        server.wait(60)


@pytest.fixture
def page(chromium, lab_address):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        page = browser.new_page(viewport={"width": 1400, "height": 1600}, device_scale_factor=2)
        page.set_default_timeout(120_000)
        expect.set_options(timeout=60_000)
        page.goto(lab_address)
        run_all(page)
        yield page
        browser.close()


def run_all(page):
    page.wait_for_function(KERNEL_IS_READY)
    page.evaluate("window.jupyterapp.commands.execute('notebook:run-all-cells')")
    page.wait_for_function(KERNEL_IS_READY)


def cells(board):
    """The marks that the page shows, read from the squares' accessible names."""
    names = board.locator(".ttt-square").evaluate_all("all => all.map(square => square.title)")
    return "".join(re.search(r": (X|O|empty)", name)[1] for name in names).replace("empty", ".")


def play_out(board, press):
    """Take the first open square until the game is over, and return those squares."""
    pressed = []
    while not (position := Board.parse(cells(board))).is_over:
        pressed.append(square := position.legal_moves[0])
        press(board.locator(".ttt-square").nth(square))
        marks = 9 - position.cells.count(".") + (1 if position.play(square).is_over else 2)
        expect(board.locator(".ttt-x, .ttt-o")).to_have_count(marks)
    return pressed


def test_games_played_in_jupyterlab_reach_the_log(page, project):
    board, played = page.locator(".ttt", has=page.locator(".ttt-grid")).last, []
    ways = [lambda b: b.click(), lambda b: b.dblclick(), lambda b: b.press("Enter")]
    for number, press in enumerate(ways, 1):
        expect(board).to_contain_text(f"counts: game {number} of 10")
        played.append(play_out(board, press))
        expect(board).to_contain_text(f"recorded: game {number} of 10")
        board.locator(".ttt-square").first.click()
        if number == 2:
            run_all(page)
        else:
            board.get_by_role("button", name="New game").click()

    values = board.get_by_role("checkbox")
    values.check()
    expect(board.locator(".ttt-grid")).to_contain_text("Q ")
    values.uncheck()
    expect(board.locator(".ttt-grid")).not_to_contain_text("Q ")

    lab = page.locator(".ttt", has_text="Trained against")
    lab.get_by_role("slider").first.press("Home")
    expect(lab).to_contain_text("Exact score 0.5000")
    lab.get_by_role("button", name="Play this agent").click()
    expect(page.locator(".ttt").nth(1)).to_contain_text("practice, because this is not")

    expect(page.locator(".ttt-error")).to_have_count(0)
    games = GameLog(project).read().records
    assert [(game.seat, game.helped) for game in games] == [
        ("X", False),
        ("O", False),
        ("X", False),
    ]
    assert [list(game.moves["XO".index(game.seat) :: 2]) for game in games] == played
