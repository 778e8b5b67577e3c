"""Fixtures for clicking in a real JupyterLab, on loopback and in a scratch project.

A test's module says what to open with a fixture `notebook`, which puts it there and names it.
"""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect, sync_playwright

KERNEL_IS_READY = """() => {
    const kernel = window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel;
    return kernel?.status === "idle" && kernel.connectionStatus === "connected";
}"""
LAPTOP = {"viewport": {"width": 1366, "height": 768}}
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    reason = "the test in a real JupyterLab needs Chromium or Chrome on the PATH"
    (pytest.fail if os.getenv("TTT_REQUIRE_BROWSER") else pytest.skip)(reason)


@pytest.fixture
def lab_address(chromium, notebook, tmp_path):
    """Start JupyterLab as `make play` does, with none of the user's own Jupyter settings."""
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
    del environment["TQDM_DISABLE"]
    server = subprocess.Popen([sys.executable, "-m", "ttt_core", "lab", notebook], env=environment)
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
def screen():
    """Tall enough for several widgets. A module may override it with LAPTOP."""
    return {"viewport": {"width": 1400, "height": 1600}, "device_scale_factor": 2}


@pytest.fixture
def page(chromium, lab_address, run_all, screen):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        page = browser.new_page(**screen)
        page.set_default_timeout(120_000)
        expect.set_options(timeout=60_000)
        page.goto(lab_address)
        run_all(page)
        yield page
        browser.close()


@pytest.fixture
def run_all():
    def run_all(page):
        page.wait_for_function(KERNEL_IS_READY)
        page.evaluate("window.jupyterapp.commands.execute('notebook:run-all-cells')")
        page.wait_for_function(KERNEL_IS_READY)

    return run_all
