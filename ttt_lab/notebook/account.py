"""`method`: the report's account of what really ran."""

import inspect
from collections.abc import Callable

from ttt_core.learning import q_learning
from ttt_core.learning.learner_source import class_source, name_of, read_learner
from ttt_core.learning.network_settings import AnySettings
from ttt_core.learning.settings import Settings, game_of
from ttt_core.support.errors import choose, expect
from ttt_lab.method.profile import profile
from ttt_lab.method.traits import SETTINGS, TRAITS
from ttt_lab.method.variations import of_matrix, of_network
from ttt_lab.method.words import caveat, credit, literal, method_name
from ttt_lab.notebook.display import code, say
from ttt_lab.support.wording import listed


class Method:
    """docs/learners.md describes the traits."""

    def __init__(self, settings: AnySettings) -> None:
        self._settings, self._profile = settings, profile(settings)

    def has(self, trait: str) -> bool:
        choose(dict.fromkeys((*TRAITS, *SETTINGS)), trait, "trait")
        return trait in self._profile.traits

    @property
    def name(self) -> str:
        """As in "after 100 games of ..."."""
        return method_name(self._settings, self._profile)

    @property
    def matrix(self) -> str:
        """Sentences on the starting values, and on symmetry. A user's network has none."""
        if self._settings.learner and not isinstance(self._settings, Settings):
            return ""
        low, high = self._profile.lowest_start, self._profile.highest_start
        start = (
            f"Every entry starts at ${low:.10g}$"
            if low == high
            else f"The entries start between ${low:.3f}$ and ${high:.3f}$"
        )
        if not game_of(self._settings).has_symmetry:
            return f"**{start}.**"
        sharing = "share one entry" if self._profile.shares else "are learned separately"
        return f"**{start}.** Moves that are symmetric copies of each other **{sharing}**."

    @property
    def rewards(self) -> str:
        """A sentence or two on the rewards."""
        loss, draw, win = self._settings.rewards
        text = (
            f"The game gives a reward only when it ends: **${win:.10g}$ for a win, "
            f"${draw:.10g}$ for a draw and ${loss:.10g}$ for a loss.**"
        )
        if isinstance(self._settings, Settings) and not self.has("rewards"):
            text += " These make no difference to what this learner learns."
        return text

    @property
    def variations(self) -> str:
        """What the settings choose within the method, such as SARSA's target or Double DQN."""
        if isinstance(self._settings, Settings):
            return of_matrix(self._settings, self._profile)
        return of_network(self._settings, self._profile)

    @property
    def caveat(self) -> str:
        """A sentence for the summary, or nothing if the built-in learner ran the usual rule."""
        return caveat(self._settings, self._profile)

    @property
    def credit(self) -> str:
        return credit(self._settings, self._profile)

    def show(self, opening: str = "") -> None:
        """The code that runs, and where it departs from the assignment's rule."""
        part = "update" if isinstance(self._settings, Settings) else "network"
        sources = self._sources()
        names = [f"{part}-code-{n}" if n else f"{part}-code" for n in range(len(sources))]
        if sources:
            links = listed([f'[the listing below](#{name} "Listing")' for name in names])
            opening += f" The code that runs is in {links}."
        if text := f"{opening} {self._verdict()}".strip():
            say(text)
        for name, (source, caption) in zip(names, sources, strict=True):
            code(source, name, caption)

    def _verdict(self) -> str:
        text = ""
        if self._profile.is_unknown:
            text += (
                "**The learning code has been changed, and the method may differ from the standard "
                "one.** Our probes could not confirm the standard description, so we leave out the "
                "passages that rely on it. "
            )
        if self.has("own-numbers"):
            text += "This is Q-learning with a step size, a discount or rewards of its own. "
        if self._profile.findings:
            findings = "".join(f"\n- {literal(finding)}" for finding in self._profile.findings)
            return (
                f"{text}**This learner departs from the assignment's rule**, and we leave out "
                "what no longer applies. Short probes, with parameters of their own, show how:\n"
                f"{findings}"
            )
        if self._profile.is_unknown:
            return text
        if not self.has("epsilon-greedy"):
            return "**Its choice of moves is not ε-greedy.**"
        if self._profile.remarks:
            return " ".join(["Short probes found no fault.", *map(literal, self._profile.remarks)])
        if self._settings.learner and not isinstance(self._settings, Settings):
            return "In short probes, it chose ε-greedily and learned the assignment's targets."
        if self._settings.learner:
            return "In several hundred probing games, it chose and learned as the assignment says."
        return ""

    def _sources(self) -> list[tuple[str, str]]:
        """Each piece of code, with its caption."""
        learner, is_matrix = self._settings.learner, isinstance(self._settings, Settings)
        who = "The learner" if is_matrix else "The network"
        if isinstance(learner, type):
            return [(class_source(learner), f"{who} `{name_of(learner)}`.")]
        if learner:
            texts = reversed(list(read_learner(learner).texts.items()))
            return [(text, f"{who}, from `{path.name}`.") for path, text in texts]
        if not is_matrix:
            return []

        pieces = {"update": "The update rule"}
        if not self.has("one-step"):
            pieces["learn_from_move"] = "The learning from one move"
        if not self.has("epsilon-greedy"):
            pieces["epsilon_greedy"] = "The choice of a move"
            pieces["best_of"] = "The search for the best move"
        if self._profile.is_unknown:
            pieces["learn_from_game"] = "One training game"
        functions = vars(q_learning)  # an author may have renamed any of them
        return [_listing(functions[x], what) for x, what in pieces.items() if x in functions]

    def __repr__(self) -> str:
        return f"<{self.name}: {', '.join(sorted(self._profile.traits))}>"


def method(settings: AnySettings) -> Method:
    """What training with these settings really does, found by probing it."""
    return Method(expect(settings, AnySettings, "method takes a Settings or NetworkSettings"))


def _listing(compiled: Callable[..., object], what: str) -> tuple[str, str]:
    function = getattr(compiled, "py_func", compiled)
    return inspect.getsource(
        function
    ), f"{what}, from `{function.__module__.replace('.', '/')}.py`."
