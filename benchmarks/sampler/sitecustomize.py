"""Notes what each process of a build spends processor time on. `build.py` puts this on the path.

Python imports a module of this name as it starts, so kernels and workers are sampled too.
"""

import json
import os
import sys
import threading
import time
import traceback
from collections import Counter
from pathlib import Path
from types import FrameType

import psutil

INTERVAL = 0.02  # seconds
# A thread is at the first of these kinds of work for which its stack has a function or a file.
KINDS = {
    "compiling, or loading compiled code": ("_compile_for_args",),
    "importing": ("_find_and_load",),
    "listing the game": ("list_game",),
    "probing the learners": ("probed", "sample_of_play", "forecast"),
    "training your learner": ("train_user_learner",),
    "training networks": ("train_network",),
    "training matrices": ("train_compiled",),
    "drawing figures": (f"{os.sep}matplotlib{os.sep}",),
    "working out intervals": ("estimates.py", "intervals.py"),
    "typesetting and spelling": (f"{os.sep}typeset{os.sep}", "_typeset"),
    "the rest of the cells": ("run_cell",),
}
OTHER = "starting, passing messages and ending"


def kind_of(frame: FrameType) -> str:
    codes = [each.f_code for each, _ in traceback.walk_stack(frame)]
    functions, files = {code.co_name for code in codes}, {code.co_filename for code in codes}
    for kind, signs in KINDS.items():
        if any(sign in functions or any(sign in file for file in files) for sign in signs):
            return kind
    return OTHER


def sample(log: Path) -> None:
    process, used, spent = psutil.Process(), Counter[int](), Counter[str]()
    while True:
        time.sleep(INTERVAL)
        frames = sys._current_frames()
        stacks = {each.native_id: frames.get(each.ident or 0) for each in threading.enumerate()}
        for number, user, system in process.threads():
            more, used[number] = user + system - used[number], user + system
            if more > 0 and number != threading.get_native_id():
                frame = stacks.get(number)
                spent[kind_of(frame) if frame else OTHER] += more
        with log.open("a") as file:  # at once, since a kernel may be killed
            file.write(json.dumps(spent) + "\n")
        spent.clear()


if folder := os.environ.get("TTT_SAMPLES"):
    threading.Thread(target=sample, args=[Path(folder, str(os.getpid()))], daemon=True).start()
