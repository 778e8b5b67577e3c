"""Fixtures for clicking in a real JupyterLab, on loopback and in a scratch project.

A test's module says what to open with a fixture `notebook`, which puts it there and names it.
The tests of one process share a server and a browser. Each test gets an emptied project, new
kernels and a new browser context. Jupyter settings that it writes below `tmp_path / "jupyter"`,
in `lab/user-settings`, apply to its page.
"""

import json
import os
import secrets
import shutil
import subprocess
import sys
import sysconfig
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote
from urllib.request import ProxyHandler, Request, build_opener

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

from ttt_lab.cli.notebooks import find_notebook

KERNEL_IS_READY = """() => {
    const kernel = window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel;
    return kernel?.status === "idle" && kernel.connectionStatus === "connected";
}"""
LAPTOP = {"viewport": {"width": 1366, "height": 768}}
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
HEADLESS = [
    "--headless", "--no-sandbox", "--no-first-run", "--hide-scrollbars", "--disable-extensions",
    "--disable-dev-shm-usage", "--disable-background-timer-throttling", "--password-store=basic",
    "--disable-renderer-backgrounding", "--force-color-profile=srgb", "--use-mock-keychain",
    "--disable-gpu",
]  # fmt: skip
FIRST_NOTEBOOK = "00_first"  # the one that the server is told to open


def wait_for(is_ready, process, name):
    deadline = time.monotonic() + 120
    while not is_ready():
        assert process.poll() is None and time.monotonic() < deadline, f"{name} didn't start"
        time.sleep(0.1)


@pytest.fixture(scope="session")
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    reason = "the test in a real JupyterLab needs Chromium or Chrome on the PATH"
    (pytest.fail if os.getenv("TTT_REQUIRE_BROWSER") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def browser_address(chromium, tmp_path_factory):
    """Playwright doesn't launch the browser: while it is open, no other test can use asyncio."""
    profile = tmp_path_factory.mktemp("chromium")
    arguments = [f"--user-data-dir={profile}", "--remote-debugging-port=0", *HEADLESS, *OFFLINE]
    process = subprocess.Popen([chromium, *arguments, "about:blank"], stderr=subprocess.DEVNULL)
    try:
        note = profile / "DevToolsActivePort"
        wait_for(lambda: note.exists() and "\n" in note.read_text(), process, "Chromium")
        port, path = note.read_text().split()
        yield f"ws://127.0.0.1:{port}{path}"
    finally:
        process.terminate()
        process.wait(60)


@pytest.fixture
def browser(browser_address):
    with sync_playwright() as playwright:
        connection = playwright.chromium.connect_over_cdp(browser_address)
        yield connection
        connection.close()  # with the pages that it opened; the browser stays


@dataclass(frozen=True)
class LabServer:
    project: Path
    home: Path
    address: str
    token: str

    def open(self, path, method="GET"):
        request = Request(f"{self.address}/{path}?token={self.token}", method=method)
        return build_opener(ProxyHandler({})).open(request)

    def reset(self):
        """End all that a test has started, and forget its files, tabs and settings."""
        for kind, key in (("sessions", "id"), ("kernels", "id"), ("terminals", "name")):
            with self.open(f"api/{kind}") as answer:
                running = json.load(answer)
            for each in running:
                self.open(f"api/{kind}/{each[key]}", "DELETE").close()
        for path in (*self.project.iterdir(), *self.home.glob("lab/*")):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        extension = self.home / "lab/user-settings/@jupyterlab/apputils-extension"
        extension.mkdir(parents=True)
        quiet = '{"fetchNews": "false", "checkForUpdates": false}'
        (extension / "notification.jupyterlab-settings").write_text(quiet)


def lab_environment(home, token):
    """As after `make lab`, which doesn't activate .venv. The user's Jupyter settings stay out."""
    home.mkdir()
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
    path = [x for x in os.environ["PATH"].split(os.pathsep) if x != sysconfig.get_path("scripts")]
    environment["PATH"] = os.pathsep.join(path)
    del environment["TQDM_DISABLE"]
    return environment


@pytest.fixture(scope="session")
def lab_server(chromium, tmp_path_factory):
    """JupyterLab, started as `make play` does. For its tests, `project` is this server's folder."""
    folder, token = tmp_path_factory.mktemp("lab"), secrets.token_hex()
    project, home = folder / "my café", folder / "jupyter"
    (project / "notebooks").mkdir(parents=True)
    (project / "settings.toml").touch()
    nbformat.write(nbformat.v4.new_notebook(), project / f"notebooks/{FIRST_NOTEBOOK}.ipynb")
    command = [sys.executable, "-m", "ttt_core", "lab", FIRST_NOTEBOOK]
    process = subprocess.Popen(command, cwd=project, env=lab_environment(home, token))
    try:
        # That page is written after the server's details.
        wait_for(lambda: list(home.glob("jpserver-*-open.html")), process, "JupyterLab")
        port = json.loads(next(home.glob("jpserver-*.json")).read_text())["port"]
        yield LabServer(project, home, f"http://127.0.0.1:{port}", token)
    finally:
        process.terminate()
        process.wait(60)


@pytest.fixture
def lab_address(lab_server, notebook):
    return f"{lab_server.address}/?token={lab_server.token}"


@pytest.fixture
def screen():
    """Tall enough for several widgets. A module may override it with LAPTOP."""
    return {"viewport": {"width": 1400, "height": 1600}}


@pytest.fixture
def page(browser, lab_server, project, notebook, run_all, screen, tmp_path):
    if (tmp_path / "jupyter").exists():
        shutil.copytree(tmp_path / "jupyter", lab_server.home, dirs_exist_ok=True)
    page = browser.new_page(**screen)
    page.set_default_timeout(120_000)
    expect.set_options(timeout=60_000)
    path = quote(find_notebook(project, notebook).relative_to(project).as_posix())
    page.goto(f"{lab_server.address}/lab/tree/{path}?token={lab_server.token}")
    run_all(page)
    return page


@pytest.fixture
def run_all():
    def run_all(page):
        page.wait_for_function(KERNEL_IS_READY)
        page.evaluate("window.jupyterapp.commands.execute('notebook:run-all-cells')")
        page.wait_for_function(KERNEL_IS_READY)

    return run_all
