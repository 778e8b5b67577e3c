"""The thread that trains and draws for the Learn widget, so that its buttons stay alive."""

import atexit
import threading
from collections.abc import Callable
from typing import NamedTuple

from ttt_lab.plots.style import quick_png
from ttt_studies.blackjack.plots import plot_learning
from ttt_studies.blackjack.settings import BlackjackSettings
from ttt_studies.blackjack.training import BlackjackRun, BlackjackTraining

# Between two pictures. Most is learned early, so the steps start small.
FEWEST_HANDS, GROWTH, MOST_HANDS = 5_000, 0.12, 10_000_000
MARGINS = {"left": 0.135, "right": 0.98, "bottom": 0.21, "top": 0.98, "hspace": 0.12}


class Frame(NamedTuple):
    run: BlackjackRun
    share_won: float
    picture: bytes


class TrainingThread(threading.Thread):
    """One run. `offer` is given each frame, or an error, and refuses it if just suspended."""

    def __init__(
        self,
        settings: BlackjackSettings,
        offer: Callable[["TrainingThread", Frame | Exception], bool],
    ) -> None:
        super().__init__(daemon=True)
        self._settings, self._offer = settings, offer
        self._free, self._ended = threading.Event(), False
        self.resume()

    def suspend(self) -> None:
        self._free.clear()

    def resume(self) -> None:
        self._free.set()

    def end(self) -> None:
        self._ended = True
        self._free.set()

    def run(self) -> None:
        atexit.register(self._end_and_wait)  # Python would abort if it ended during a drawing
        try:
            self._train()
        except Exception as error:
            self._hand_over(error)
        finally:
            atexit.unregister(self._end_and_wait)

    def _train(self) -> None:
        training = BlackjackTraining(self._settings)
        while self._may_go_on():
            step = min(MOST_HANDS, max(FEWEST_HANDS, int(GROWTH * training.hands)))
            goal = min(self._settings.games, training.hands + step)
            while training.hands < goal:
                training.advance(goal - training.hands)
                if not self._may_go_on():
                    return
            run = training.run()
            self._hand_over(
                Frame(run, training.share_won, quick_png(plot_learning(run), **MARGINS))
            )
            if training.is_over:
                return

    def _hand_over(self, result: Frame | Exception) -> None:
        while self._may_go_on():
            if self._offer(self, result):
                return

    def _may_go_on(self) -> bool:
        """Wait while suspended."""
        self._free.wait()
        return not self._ended

    def _end_and_wait(self) -> None:
        self.end()
        self.join(30)
