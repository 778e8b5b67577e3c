import ctypes
import signal
import threading

import pytest

from ttt_core.support.interrupts import reraising_ctrl_c
from ttt_lab.support.interrupts import finishing_first


@pytest.mark.parametrize("then", [lambda: None, lambda: 1 / 0, lambda: threading.Event().wait(0.5)])
def test_ctrl_c_in_a_callback_from_c_is_not_lost(then):
    callback = ctypes.CFUNCTYPE(None)(lambda: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt), reraising_ctrl_c():
        callback()
        then()


def test_ctrl_c_waits_for_a_piece_of_work_but_a_second_one_does_not():
    done = []
    for presses in (1, 2):
        with pytest.raises(KeyboardInterrupt), finishing_first():
            for _ in range(presses):
                signal.raise_signal(signal.SIGINT)
            done.append(presses)
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert done == [1]
