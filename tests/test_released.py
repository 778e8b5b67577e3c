"""What has been released keeps working: its names, commands and targets, and its projects.

Only add to `samples/interface.txt`. `samples/project-1.zip` is what the first `ttt init` wrote.
"""

import inspect
import re
import runpy
import sys
import tomllib
import zipfile
from importlib import import_module
from importlib.metadata import entry_points
from inspect import Parameter
from pathlib import Path

import pytest
from pypdf import PdfReader

import ttt_core as ttt
from ttt_core import notebook as nb

ROOT = Path(__file__).parents[1]
INTERFACE = (ROOT / "tests/samples/interface.txt").read_text(encoding="utf-8")
OWNERS = dict(re.findall(r"(?m)^(\w.*)\n((?:  .*\n)+)", INTERFACE))
COMMANDS = {
    "init": "--exercise, [folder]", "report": "--strict, --fresh",
    "studies": "--strict, --fresh, [NOTEBOOK ...]",
    "pdf": "-o FILE, --paper {a4,letter}, --single-spaced, --no-input, --no-prompt, --execute, "
    "--allow-errors, NOTEBOOK", "lab": "[notebook]",
    "handin": "", "clean": "", "train": "--preset NAME, --network, --seed SEED, --save FILE.npz",
    "play": "--seat {alternate,x,o}, --opponent NAME",
    "grade": "--json, FILE [FILE ...], --csv FILE, --feedback FOLDER, --read CHOICE, --together, "
    "--students PATTERN, --program COMMAND, --verify, --deadline SECONDS",
    "verify": "--whole, --deadline SECONDS, HANDIN.zip",
    "export": "AGENT.npz [TABLE.csv]", "check": "[FILE.py[:CLASS]]",
    "arena serve": "--game GAME, --host HOST, --port PORT, --folder FOLDER, --championship NAME, "
    "--rounds N, --total SECONDS, --allowance SECONDS, --increment SECONDS, --cards FILE",
    "arena join": "[HOST:PORT], --player PLAYER, --uci COMMAND, --name NAME, --password PASSWORD, "
    "--games N, --seed SEED, --think SECONDS, --cards FILE",
}  # fmt: skip
TARGETS = {"help", "report", "studies", "lab", "play", "handin", "test", "lint", "bench", "clean"}


def ttt_command(*arguments):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as end:
        patch.setattr(sys, "argv", ["ttt", *arguments])
        runpy.run_module("ttt_core", run_name="__main__")
    return end.value.code


def takes_every_call(function, arguments):
    """Whether each call that fits these arguments means the same to the function."""
    then = list(inspect.signature(eval(f"lambda {arguments}: 0")).parameters.values())
    now = {
        name: each.replace(annotation=Parameter.empty)
        for name, each in inspect.signature(function).parameters.items()
    }
    in_order = [each for each in then if each.kind == each.POSITIONAL_OR_KEYWORD]
    added = [each for each in now.values() if each not in then]
    return (
        list(now.values())[: len(in_order)] == in_order
        and all(now.get(each.name) == each for each in then)
        and all(each.default is not each.empty or "*" in str(each) for each in added)
    )


def test_only_an_optional_argument_may_be_added():
    assert takes_every_call(lambda a, b=1, c=2, *, d=3, e=4: 0, "a, b=1, *, e=4")
    changed = lambda b, a=1: 0, lambda a, b=2: 0, lambda a: 0, lambda a, b=1, *, c: 0
    assert not any(takes_every_call(function, "a, b=1") for function in changed)


@pytest.mark.parametrize("owner", OWNERS)
def test_every_name_takes_its_arguments(owner):
    module, _, expression = owner.partition(": ")
    found = (pytest.importorskip if re.search("studies|envs", module) else import_module)(module)
    if expression:
        names = {name: getattr(found, name) for name in found.__all__}
        found = eval(expression, names | {"ttt": ttt, "import_module": import_module})
    for name, arguments in re.findall(r"(\w+)(\(.*?\))?;", " ".join(OWNERS[owner].split())):
        member = getattr(found, name)
        assert expression or name in found.__all__
        if arguments:
            function = member.__init__.__get__(member) if inspect.isclass(member) else member
            assert takes_every_call(function, arguments[1:-1]), name


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_its_flags(command, capsys):
    assert ttt_command(*command.split(), "--help") == 0
    usage = " ".join(capsys.readouterr().out.partition("\n\n")[0].split())
    assert [flag for flag in COMMANDS[command].split(", ") if flag not in usage] == []


def test_the_targets_extras_and_entry_points():
    makefile = (ROOT / "Makefile").read_text(encoding="utf-8")
    assert set(re.findall(r"(?m)^(\w+):.*\n\t", makefile)) >= TARGETS
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert set(project["optional-dependencies"]) >= {"envs", "cluster", "peers", "sb3"}
    assert entry_points(group="console_scripts")["ttt"].load()([]) == 0
    assert (
        entry_points(group="nbconvert.exporters")["PDF_without_LaTeX"].load()().file_extension
        == ".pdf"
    )


def test_a_released_project_still_builds(project):
    """On small budgets. .ci/small-studies does the same for its companion volume."""
    zipfile.ZipFile(ROOT / "tests/samples/project-1.zip").extractall()
    Path("empty.toml").touch()
    assert nb.load_file() == nb.load_file("empty.toml")  # no default has been retuned
    text = Path("settings.toml").read_text(encoding="utf-8")
    text = re.sub(r"(?m)^(seeds|epochs) = \d+", r"\1 = 6", text)
    Path("settings.toml").write_text(text, encoding="utf-8")
    assert ttt_command("report", "--strict") == 0
    printed = " ".join(
        " ".join(p.extract_text() for p in PdfReader("report/report.pdf").pages).split()
    )
    for run in (ttt.train(ttt.Settings.load()), ttt.train_network(ttt.NetworkSettings.load())):
        assert f"{ttt.grade(run.agent).expected_score:.4f} on average" in printed
