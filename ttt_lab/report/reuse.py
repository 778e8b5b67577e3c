"""When a notebook's last outputs still hold. docs/rebuilding.md gives the rules."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict
from pathlib import Path

from nbformat import NotebookNode, from_dict

from ttt_core.support.errors import InputError
from ttt_core.support.wording import first_few, listed
from ttt_lab.report import store
from ttt_lab.report.inputs import code_cells, key_of, survey
from ttt_lab.report.opened import ABSENT, UNSURE, Opened, fingerprint
from ttt_lab.report.passages import Method


class Reuse:
    """One build's dealings with the earlier ones and the next."""

    def __init__(
        self,
        project: Path,
        notebooks: Mapping[Path, NotebookNode],
        at_start: dict[str, str],
        learner: str,
        tell: Callable[[str], None],
    ) -> None:
        self._project, self._notebooks, self._tell = project, notebooks, tell
        self._at_start = self._now = at_start
        self._keys = {path: key_of(notebook, learner) for path, notebook in notebooks.items()}
        self.kept: dict[Path, store.Record] = {}

    def find(self) -> None:
        """Take up the results that still hold, and name the files that have outdated others."""
        if not self._at_start:
            self._tell("The project's folder is too large to check for changes, so all is run.")
            return
        changed = set[str]()
        for path, key in self._keys.items():
            if (record := store.load(self._project, path)) and record.key == key:
                changed |= (changes := self._changes(record))
                if not changes:
                    self.kept[path] = record
        if changed:
            self._tell(f"Changed since the last build: {self._named(changed)}.")

    def forget(self) -> None:
        """Or old outputs could come back after a fresh build that fails."""
        for path in self._notebooks:
            store.forget(self._project, path)

    def method(self) -> Method | None:
        """What the probes of the learner gave, if no notebook has to run."""
        found = [record.method for record in self.kept.values()]
        is_whole = found and found.count(found[0]) == len(self._notebooks)
        return Method(**found[0]) if is_whole else None

    def insist_on(self, method: Method) -> None:
        """It decides which cells run."""
        self.kept = {path: x for path, x in self.kept.items() if x.method == asdict(method)}

    def outdated(self) -> list[Path]:
        """After notebooks have run, give up the results whose files have changed meanwhile."""
        self._now = survey(self._project)
        changes = {path: found for path, x in self.kept.items() if (found := self._changes(x))}
        if changes:
            self._tell(f"Changed during this build: {self._named(set().union(*changes.values()))}.")
        self.kept = {path: record for path, record in self.kept.items() if path not in changes}
        return list(changes)

    def fill_in(self) -> None:
        for path, record in self.kept.items():
            cells = code_cells(self._notebooks[path])
            for cell, (count, outputs) in zip(cells, record.results, strict=True):
                cell.execution_count, cell.outputs = count, from_dict(outputs)
        if self.kept:
            names = listed([path.name for path in self.kept])
            self._tell(f"Reused the last outputs of {names}; --fresh runs everything.")

    def keep(self, method: Method, ran: Mapping[Path, Opened]) -> None:
        """If a file changed and no notebook wrote it so, which version they saw is unsure."""
        if not (self._at_start and self._now):
            return
        written = {entry for opened in ran.values() for entry in opened.written.items()}
        changed = _differences(self._at_start, self._now)
        unsure = {x: UNSURE for x in changed if (x, self._now.get(x, ABSENT)) not in written}
        for path, opened in sorted(ran.items()):
            if opened.ran_program:
                self._tell(f"{path.name} starts another program, so it runs in every build.")
                continue
            files = [*opened.read.items(), *opened.written.items()]
            results = [(x.execution_count, x.outputs) for x in code_cells(self._notebooks[path])]
            record = store.Record(
                self._keys[path], asdict(method), self._now | unsure, files, results
            )
            try:
                store.save(self._project, path, record)
            except InputError as error:  # the report doesn't need it
                self._tell(f"The outputs can't be kept for the next build. {error}")
                return

    def _changes(self, record: store.Record) -> set[str]:
        opened = {path for path, then in record.opened if fingerprint(path) != then}
        return opened | _differences(record.surveyed, self._now)

    def _named(self, files: Iterable[str]) -> str:
        home = os.path.realpath(self._project) + os.sep
        return first_few(sorted({os.path.realpath(file).removeprefix(home) for file in files}))


def _differences(then: dict[str, str], now: dict[str, str]) -> set[str]:
    return {path for path, _ in then.items() ^ now.items()}
