"""Which files a notebook reads and writes, as Python's audit events tell.

A copy of this file is the `sitecustomize` of each kernel, so that the kernel's worker processes
are heard too. That is why it imports only the standard library.
"""

import hashlib
import json
import os
import re
import site
import stat
import sys
import sysconfig
import threading
from contextlib import suppress
from importlib.machinery import PathFinder
from importlib.util import module_from_spec, source_from_cache
from pathlib import Path
from typing import Any, NamedTuple

ABSENT, UNSURE = "absent", "unsure"  # no file ever has the second as its fingerprint
LARGEST_READ = 100_000_000  # bytes
LOG = "opened.log"
STANDARD = (sysconfig.get_path("stdlib") + os.sep, "<frozen")
INSTALLED = tuple(x + os.sep for x in (*site.getsitepackages(), site.getusersitepackages()))
# The system's live files, coverage's records, and the caches of Python, Numba and Matplotlib.
NO_DATA = re.compile(
    r"^/(proc|sys|dev(?!/shm))(/|$)|__pycache__|numba-[0-9a-f]{16}|fontlist-v\d|\.coverage\b"
)
PROGRAMS = {"subprocess.Popen", "os.system", "os.forkpty", "os.posix_spawn", "os.spawn"}
EVENTS = {"open", "os.listdir", "os.scandir", "os.rename", "sqlite3.connect", *PROGRAMS}
CASE_FINDERS = re.compile(r"site-packages\\(coverage|debugpy)\\")  # they list a path's folders
OURS = {"ttt_core", "ttt_lab", "ttt_studies"}
SHELLS = ("IPython", "ipykernel", "pexpect", "ptyprocess")  # they run `!command` and `%%bash`


class Opened(NamedTuple):
    read: dict[str, str]  # fingerprints, as the notebook found them
    written: dict[str, str]  # and as it left them
    ran_program: bool  # which may have read anything


def fingerprint(path: str) -> str:
    """Of a file's content, or a folder's names. A huge file goes by when it was last touched."""
    try:
        found = Path(path).stat()
        if stat.S_ISDIR(found.st_mode):
            names = {x.name for x in Path(path).iterdir()} - {"__pycache__", ".ipynb_checkpoints"}
            return hashlib.sha256(ascii(sorted(names)).encode()).hexdigest()
        if not stat.S_ISREG(found.st_mode):
            return "special"
        if found.st_size > LARGEST_READ:
            return _stamp(path)
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except PermissionError:
        return "forbidden"
    except (OSError, ValueError):
        return ABSENT


def listen_from(folder: Path) -> None:
    """Any Python with this folder first on its PYTHONPATH will keep a log there."""
    folder.mkdir(exist_ok=True)
    (folder / "sitecustomize.py").write_bytes(Path(__file__).read_bytes())


def heard_in(folder: Path) -> Opened:
    read: dict[str, str] = {}
    before: dict[str, str] = {}  # files that were added to, as they were until then
    replaced, ran_program = set(), False
    for line in (folder / LOG).read_bytes().splitlines():
        action, path, real, found = json.loads(line)
        if action == "run":
            ran_program = True
        elif action == "replace":
            replaced.add(real)
        elif action == "add":
            before.setdefault(real, found)
        elif real not in replaced:
            found = before.get(real, found)
            read[path] = found if read.get(path, found) == found else UNSURE
    return Opened(read, {path: fingerprint(path) for path in {*replaced, *before}}, ran_program)


def _stamp(path: str) -> str:
    """Unlike the time of modification, ctime can't be set back, except on Windows."""
    try:
        found = Path(path).stat()
    except (OSError, ValueError):
        return ABSENT
    return f"{found.st_size} {found.st_mtime_ns} {found.st_ctime_ns} {found.st_ino}"


def _may_be_stale(bytecode: Path, source: Path) -> bool:
    """Python would miss an edit that kept the size and the second."""
    # Windows' ctime is that of creation. Only our own source is too long to compile every time.
    if sys.platform == "win32" and not OURS & set(source.parts):
        return True
    found = source.stat()
    return max(found.st_ctime_ns, found.st_mtime_ns) > bytecode.stat().st_mtime_ns


def _actions(flags: int) -> list[str]:
    if flags & (os.O_TRUNC | os.O_EXCL):
        return ["replace"]
    return ["read"] * (not flags & os.O_WRONLY) + ["add"] * bool(flags & (os.O_WRONLY | os.O_RDWR))


def _is_a_librarys_own(frame: Any) -> bool:
    """As when Matplotlib starts a program to list the fonts."""
    while frame:
        file = frame.f_code.co_filename
        if file.startswith(INSTALLED):
            return frame.f_globals.get("__name__", "").partition(".")[0] not in SHELLS
        if not file.startswith(STANDARD):
            break
        frame = frame.f_back
    return False


class _Listener(threading.local):
    def __init__(self) -> None:
        self.is_busy, self.seen = False, set[tuple[str, ...]]()
        self.ignored = (*STANDARD, *INSTALLED, os.environ["TTT_SCRATCH"])

    def hear(self, event: str, arguments: tuple[Any, ...], caller: Any) -> None:
        if event in PROGRAMS:
            if not _is_a_librarys_own(caller):
                self.log("run", "", "", "")
            return
        given = arguments[1] if event == "os.rename" else arguments[0]
        if isinstance(given, int):  # it was heard of when it was opened
            return
        path = Path(os.fsdecode(given or ".")).absolute()
        if str(path).startswith(self.ignored):
            return
        is_import = "importlib" in caller.f_code.co_filename
        if event == "os.rename":
            self.note("replace", path)
        elif event != "open":
            # Or every new file beside a notebook would count, and on Windows every one above it.
            if not (is_import or CASE_FINDERS.search(caller.f_code.co_filename)):
                self.note("read", path)
        elif is_import and path.parent.name == "__pycache__" and path.suffix == ".pyc":
            self.note("read", source := Path(source_from_cache(str(path))))
            if _may_be_stale(path, source):
                raise FileNotFoundError(path)  # so Python compiles it again
        elif not path.is_dir():
            for action in _actions(arguments[2]):
                self.note(action, path)

    def note(self, action: str, path: Path) -> None:
        name = str(path)
        state = (action, name, "" if action == "add" else _stamp(name))
        if state not in self.seen and not NO_DATA.search(name):
            self.seen.add(state)
            self.log(action, name, os.path.realpath(name), fingerprint(name))

    def log(self, *entry: str) -> None:
        with Path(__file__).with_name(LOG).open("ab") as file:
            file.write(f"{json.dumps(entry)}\n".encode())


def _start() -> None:
    listener = _Listener()

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in EVENTS and not listener.is_busy:
            listener.is_busy = True
            try:
                with suppress(ValueError):  # the call itself will say what is wrong with its path
                    listener.hear(event, arguments, sys._getframe(1))
            finally:
                listener.is_busy = False

    Path(__file__).with_name(LOG).touch()
    others = [entry for entry in sys.path if Path(entry) != Path(__file__).parent]
    sys.addaudithook(hook)
    if (hidden := PathFinder.find_spec(__name__, others)) and hidden.loader:  # this Python's own
        hidden.loader.exec_module(module_from_spec(hidden))


if __name__ == "sitecustomize":
    _start()
