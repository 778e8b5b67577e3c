"""Which files a hand-in takes. Nothing is built here."""

import os
import string
from pathlib import Path

import nbformat
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from ttt_core import InputError
from ttt_lab.handin.selection import Selection
from ttt_lab.settings_file import load_file

PRIVATE = [
    "notebooks/.env", ".git/config", "kaggle.json", "docs/diary.md", "notebooks/bank.json",
    "notebooks/rent.txt", "notebooks/run away.txt", "data/medical.txt", "report/notes.txt",
    "report/agents/notes.txt", "notebooks/studies/a.txt", "src/other.py", "../beside.csv",
    "notebooks/openai_api_key.txt", "notebooks/service_account.json", "api_keys.py",
]  # fmt: skip


def put(name, text=""):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


@pytest.fixture
def select(project):
    for name in PRIVATE:
        put(name)

    def select(*cells):
        cells = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
        nbformat.write(new_notebook(cells=cells), "notebooks/01_a.ipynb")
        return Selection(project, load_file())

    return select


def names(selection):
    return {name.as_posix() for name in selection.unusual}


@pytest.mark.parametrize(
    ("cells", "files"),
    [
        (["pd.read_csv('my data.csv')"], ["notebooks/my data.csv"]),
        ([r"open('..\\data\\a.csv')"], ["data/a.csv"]),
        (["DATA = Path('..') / 'data'", "%time open(DATA / 'a.csv')"], ["data/a.csv"]),
        (["open(os.path.join('..', 'data', 'in', 'a'))"], ["data/in/a"]),
        (["for x in ['a.csv', 'b.csv']: open(f'../data/{x}')"], ["data/a.csv", "data/b.csv"]),
        (["np.load(f'run{n}.npy')"], ["notebooks/run1.npy", "notebooks/run2.npy"]),
        (["Path('../data').glob('*.csv')"], ["data/a.csv"]),
        (["DATA: Path = Path('../data')", "DATA.glob('*.csv')"], ["data/a.csv"]),
        (["'../data/%d.csv' % n, '../data/{}.npy'.format(n)"], ["data/1.csv", "data/2.npy"]),
        (["# It reads data/*.csv."], ["data/a.csv", "data/b.csv"]),
        (["glob.glob('*.csv')"], ["notebooks/a.csv"]),
        (["os.listdir('pictures')"], ["notebooks/pictures/a.png"]),
        (["open('a[1].csv')"], ["notebooks/a[1].csv"]),
        (["sys.path.append('../src')", "import net"], ["src/net.py"]),
        (["from nets.deep import big"], ["nets/__init__.py", "nets/deep/big.py"]),
        (["importlib.import_module('nets.big')"], ["nets/big.py"]),
        (["%%time\nimport nets.big"], ["nets/big.py"]),
        (["%run ../src/go.py", "not Python"], ["src/go.py"]),
        (["# It also needs data/é.bin."], ["data/é.bin"]),
        ([new_markdown_cell("![](my%20plot.png 'Mine')")], ["notebooks/my plot.png"]),
        ([new_markdown_cell("[It](<../docs/my proof.pdf>)")], ["docs/my proof.pdf"]),
        ([new_markdown_cell('<img src="a (1).png">')], ["notebooks/a (1).png"]),
        ([new_markdown_cell("The proof is in docs/proof.md.")], ["docs/proof.md"]),
        ([], ["train.py", "notebooks/helper.py", "tests/test_mine.py"]),
    ],
)
def test_what_is_named_is_taken_and_nothing_else(select, cells, files):
    for name in files:
        put(name)
    assert names(select(*cells)) == set(files)


@pytest.mark.parametrize(
    "cell",
    [
        "print('*' * 20, '**', '*.json', 'docs', 'data', '.', '..', '')",
        "open(f'{name}.json'), f'run {n}', f'../docs/{page}'",
        "os.listdir(), os.listdir('..'), Path().iterdir(), folder.glob('*.txt')",
        "open('.env'), open('../.git/config'), open('../kaggle.json'), open('../../beside.csv')",
        "# Try it: open('/etc/hosts')\nopen('/etc/hosts')",
        "open('/etc/hosts'), open('openai_api_key.txt'), open('service_account.json')",
        new_markdown_cell("My docs and data, in `docs/` and `data`, but not `kaggle.json`."),
    ],
)
def test_a_vague_or_a_secret_name_takes_nothing(select, cell):
    assert names(select(cell)) == set()


def test_names_are_followed_through_modules_and_from_the_settings(select):
    put("settings.toml", "[training]\nlearner = 'src/mine.py:Q'\noptions = {start = 'q.npy'}")
    put("src/mine.py", "from pack import inner")
    put("src/pack/inner.py", "from . import last\nPath(__file__).parent / 'weights'")
    for name in ("src/pack/last.py", "src/pack/weights", "q.npy"):
        put(name)
    assert names(select()) == {
        "src/mine.py", "src/pack/inner.py", "src/pack/last.py", "src/pack/weights", "q.npy",
    }  # fmt: skip


@pytest.mark.skipif(os.name == "nt", reason="links need special rights")
def test_a_link_is_followed_only_to_what_could_be_packed_itself(select, tmp_path):
    put("data/a.csv")
    links = {"in.csv": "../data/a.csv", "out.csv": "../../beside.csv", "env.txt": ".env"}
    for name, target in (links | {"up": tmp_path, "out.py": "../../beside.csv"}).items():
        Path("notebooks", name).symlink_to(target)
    selection = select("'in.csv', 'out.csv', 'env.txt', 'up/beside.csv'")
    assert names(selection) == {"notebooks/in.csv"}
    assert "leads out of the project" in selection.refused["notebooks/out.csv"]
    Path("mynet.py").symlink_to("../beside.csv")
    with pytest.raises(InputError, match=r"imports mynet\.py, but it is a link"):
        select("import mynet")


@pytest.mark.parametrize(
    "code",
    [
        "open(r'{project}/data/medical.txt')",
        "os.chdir(r'{project}')",
        "open('~/beside.csv')",
        "open(Path.home() / 'beside.csv')",
        "sys.path.append(r'{project.parent}'); import far",
    ],
)
def test_a_full_path_is_refused(select, project, monkeypatch, code):
    put("../far.py")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(project.parent))
    with pytest.raises(InputError, match="by its full path"):
        select(code.format(project=project))


def test_a_page_of_rules_and_a_saved_opponent_are_taken(select, project):
    put("rules/game.py", "import steps\nraise SystemExit('Selecting runs nothing.')")
    put("rules/steps.py"), put("rules/other.py"), put("old/rival.npz"), put("old/other.npz")
    put(
        "settings.toml",
        '[training]\ngame = "rules/game.py:Mine(size=2)"\nopponent = "old/rival.npz"',
    )
    assert names(select()) == {"rules/game.py", "rules/steps.py", "old/rival.npz"}
    for key, name in (("game", "rules/game.py"), ("opponent", "old/rival.npz")):
        put("settings.toml", f"[training]\n{key} = '{project / name}'")
        with pytest.raises(InputError, match="by its full path"):
            select()


def test_a_checkouts_manual_and_tests_are_not_the_authors(select):
    for name in ("ttt_core/__init__.py", "README.md", "tests/test_ours.py"):
        put(name)
    selection = select("import ttt_core", new_markdown_cell("See `README.md`."))
    assert names(selection) == set() and not selection.uses_studies
    assert select("from ttt_studies import search").uses_studies


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text() | st.text(string.punctuation + "a \0\n"))
def test_no_text_takes_a_file_that_it_does_not_name(select, text):
    assert names(select(text, f"print({text!r})", new_markdown_cell(text))) == set()
