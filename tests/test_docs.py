import importlib.util
import json
import os
import re
import shlex
import tomllib
from collections import defaultdict
from dataclasses import asdict, fields
from pathlib import Path

import pytest
from nbformat.v4 import new_markdown_cell, new_notebook

import ttt_core as ttt
from ttt_core import notebook as nb
from ttt_lab.cli import main
from ttt_lab.printing.exporter import ReportExporter
from ttt_lab.settings_file import TABLES, class_of

ROOT = Path(__file__).parents[1]
PAGES = {
    p.name: p.read_text(encoding="utf-8")
    for p in (ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/*.md"))
}


def examples(language, text):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


@pytest.mark.parametrize("page", [name for name in PAGES if examples("python", PAGES[name])])
def test_python_examples_run(page, tmp_path, monkeypatch, capsys):
    for optional in ("ttt_core.envs", "ttt_studies", "torch"):
        if any(re.search(rf"\b{optional}\b", code) for code in examples("python", PAGES[page])):
            pytest.importorskip(optional)
    monkeypatch.chdir(tmp_path)
    if "nb.part1()" in PAGES[page]:
        Path("settings.toml").touch()
    names = {"__name__": "__main__"}
    for code in examples("python", PAGES[page]):
        if "distributed" not in code or importlib.util.find_spec("distributed"):
            exec(code, names)
    assert capsys.readouterr().out
    check_sessions(PAGES[page], capsys)


def test_the_command_line_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert check_sessions(PAGES["commands.md"], capsys) >= 4


def check_sessions(page, capsys):
    """Run each `$ ttt` line of the console examples, and hold its output against the page."""
    steps = [x for text in examples("console", page) for x in re.split(r"(?m)^\$ ", text)[1:]]
    for command, _, output in (step.partition("\n") for step in steps):
        program, *arguments = shlex.split(command)
        assert program == "ttt" and main(arguments) == 0
        assert output in capsys.readouterr().out
    return len(steps)


def test_the_markdown_example_typesets():
    cells = [new_markdown_cell(text) for text in examples("markdown", PAGES["writing.md"])]
    html = (
        ReportExporter(with_html=True)
        .from_notebook_node(new_notebook(cells=cells))[1]["typeset"]
        .html
    )
    assert "Table 1 follows from Equation 1" in " ".join(re.sub("<.*?>", "", html).split())


def test_every_public_name_is_documented():
    names = (*ttt.__all__, *nb.__all__)
    assert [name for name in names if not re.search(rf"`(nb\.)?{name}\b", PAGES["api.md"])] == []


def documented_defaults():
    """A heading or a bold row names tables. A row has keys, and then their defaults in each."""
    found, tables = defaultdict(dict), []
    for line in "".join(PAGES.values()).splitlines():
        if re.match(r"#+ |\| \*\*", line):
            tables = re.findall(r"`\[(\w+)\]`", line)
        elif line.startswith("| `"):
            keys, *cells = (cell.strip().replace("`", "") for cell in line.split("|")[1:])
            for table, cell in zip(tables, cells, strict=False):
                plain = re.sub(r"(?<=\d),(?=\d)", "", cell).replace("−", "-")
                if values := tomllib.loads(f"values = [{plain}]")["values"]:
                    found[table] |= dict(zip(keys.split(", "), values, strict=True))
    return found


@pytest.mark.parametrize("table", [name for name in TABLES if class_of(name)])
def test_the_manual_has_every_default(table):
    assert documented_defaults()[table] == json.loads(json.dumps(asdict(class_of(table)())))


def test_the_shipped_settings_are_the_defaults():
    file = nb.load_file(ROOT / "settings.toml")
    if not (ROOT / ".ci").exists() or file.report.author or file.training.seed:
        reason = "settings.toml is an author's own"
        (pytest.fail if os.getenv("TTT_REQUIRE_DEFAULTS") else pytest.skip)(reason)
    typed = tomllib.loads((ROOT / "settings.toml").read_text(encoding="utf-8"))
    for name, table in vars(file).items():
        assert table == class_of(name)(), "If these settings are your own, enter your name too."
        keys = {spec.name for spec in fields(table) if not spec.metadata["follows"]}
        assert keys - {"font", "exercise", "course_game", "learner", "options"} == set(typed[name])


@pytest.mark.parametrize("part", ["", ".notebook"])
@pytest.mark.parametrize("study", ["search", "blackjack", "hidden", "ppo", "arena"])
def test_every_public_name_of_a_study_is_documented(study, part):
    names = pytest.importorskip(f"ttt_studies.{study}{part}").__all__
    page = PAGES[f"{study}.md"]
    if study == "search":
        page += PAGES["parallel.md"]
    if study == "hidden":
        page += PAGES["geister.md"]
        names = [*names, *pytest.importorskip("ttt_studies.hidden.geister.notebook").__all__]
    assert [name for name in names if not re.search(rf"`{name}\b", page)] == []


def test_every_command_is_documented(capsys):
    main([])
    commands = re.findall(r"(?m)^    (\w+)", capsys.readouterr().out)
    assert "grade" in commands
    assert [name for name in commands if f"`ttt {name}" not in PAGES["commands.md"]] == []


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    text = re.sub(r"(?s)```.*?```", "", PAGES[name])
    assert name == "README.md" or any(f"{name})" in PAGES[x] for x in ("README.md", "studies.md"))
    for file, anchor in re.findall(r"\]\((?:docs/)?(\w+\.md|(?=#))#?([\w-]*)\)", text):
        headings = re.findall(r"(?m)^#+ (.*)", PAGES[file or name])
        slugs = [re.sub(r"[^\w -]", "", x.lower()).replace(" ", "-") for x in headings]
        assert anchor in ["", *slugs], f"{file}#{anchor}"
