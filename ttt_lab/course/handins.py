"""A hand-in's files, read without running any of them."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from nbformat import NotebookNode

from ttt_core.learning.agent import Agent, agent_in
from ttt_core.learning.network_settings import NetworkSettings
from ttt_core.support.errors import InputError
from ttt_core.support.project import PACKAGE
from ttt_lab.course.notebooks import notebook_in
from ttt_lab.course.trees import Budget, File
from ttt_lab.report.outputs import AGENT, NETWORK, RECORD, REPORT, SOURCE

Parts = tuple[str, ...]
FORMAT_VERSION = 2  # in format 1, our code lies at the top, with our manual and our tests


@dataclass(frozen=True)
class HandIn:
    path: str
    files: Mapping[Parts, File]
    budget: Budget

    def read(self, name: str | Path, *largest: int) -> bytes | None:
        file = self.files.get(Path(name).parts)
        return self.budget.read(file, *largest) if file else None

    @property
    def source(self) -> Parts:
        """The folder with our code."""
        is_apart = any(parts[:2] == (SOURCE, PACKAGE.name) for parts in self.files)
        return (SOURCE,) if is_apart else ()

    def agent(self) -> Agent:
        version = self.record.get("format_version")
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise InputError(f"A newer release wrote it (format {version}). Upgrade to grade it.")
        agent = agent_in(self.read(AGENT) or b"", AGENT)
        if isinstance(agent.settings, NetworkSettings):
            raise InputError(f"{AGENT} holds a network, and not Part 1's Q-matrix.")
        return agent

    def network(self) -> Agent | None:
        if (NETWORK,) not in self.files:
            return None
        network = agent_in(self.read(NETWORK) or b"", NETWORK)
        if not isinstance(network.settings, NetworkSettings):
            raise InputError(f"{NETWORK} holds a Q-matrix, and not a network.")
        return network

    @cached_property
    def record(self) -> dict[str, object]:
        """Anyone can write it, so it holds only claims."""
        with suppress(ValueError, TypeError, RecursionError):
            return dict(json.loads(self.read(RECORD) or b""))
        return {}

    @cached_property
    def notebooks(self) -> dict[Parts, NotebookNode | None]:
        """Those of the report, in order. One that can't be read is None."""
        names = sorted(filter(is_in_report, self.files))
        return {parts: notebook_in(self.budget.read(self.files[parts])) for parts in names}


def is_in_report(parts: Parts) -> bool:
    *folder, name = parts
    is_numbered = name[:1].isdigit() and name.endswith(".ipynb") and "-Copy" not in name
    return folder == [REPORT.notebooks.name] and is_numbered
