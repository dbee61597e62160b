"""Answering Ctrl-C, SIGTERM and SIGHUP at once, whatever the program is doing."""

import atexit
import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from authorless.runtime.terminal import plain

GRACE_SECONDS = 0.4
NOTHING_SAVED = "There is nothing to resume. Run the command again."
_ENDINGS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]  # Windows lacks the second
_SHOW_CURSOR = "\x1b[?25h"


@contextmanager
def answering() -> Iterator[None]:
    """End the process soon after any of them, with the shell's status for it and a word on how to go on.

    The block first gets a moment to unwind. Python notices a signal only between library calls and may lose it inside
    a callback, so a thread then ends the process regardless. That is safe, as what we store survives any kill.
    """
    listener, sender = socket.socketpair()
    sender.setblocking(False)
    answer = _Answer()
    threading.Thread(target=answer.watch, args=[listener], daemon=True).start()
    atexit.register(answer.end)  # before the work registers its own clearing up, and so run after that
    # Under `nohup`, SIGHUP is ignored and must stay so.
    heeded = [number for number in _ENDINGS if signal.getsignal(number) != signal.SIG_IGN]
    handlers = {number: signal.signal(number, signal.default_int_handler) for number in heeded}
    wakeup = signal.set_wakeup_fd(sender.fileno())
    try:
        yield
    except BaseException as error:
        failure = error
    else:
        return
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        signal.set_wakeup_fd(wakeup)
        sender.close()
    # Typer turns the interrupt into a silent exit, and a library may turn it into any error, with no trace of it.
    cause: BaseException | None = failure
    while cause is not None and not isinstance(cause, KeyboardInterrupt):
        cause = cause.__context__
    answer.listened.wait()
    if cause is None and not answer.signal:
        raise failure
    answer.say([*getattr(cause, "__notes__", ())] or [*getattr(failure, "__notes__", ())])
    sys.exit(128 + (answer.signal or signal.SIGINT))


class _Answer:
    """The one message, from whichever thread is ready first."""

    signal = 0  # until one is heard

    def __init__(self) -> None:
        self._lock, self._said = threading.Lock(), False
        self.listened = threading.Event()  # set once a signal is heard, or none can come

    def say(self, notes: list[str]) -> None:
        with self._lock, suppress(OSError):  # after SIGHUP there may be no terminal to tell
            if not self._said:
                self._said = True
                print(plain(" ".join(["Interrupted.", *(notes or [NOTHING_SAVED])])), file=sys.stderr, flush=True)

    def watch(self, listener: socket.socket) -> None:
        with listener:
            while (heard := listener.recv(1)) and heard[0] not in (signal.SIGINT, *_ENDINGS):
                pass
        self.signal = heard[0] if heard else 0
        self.listened.set()
        if not heard:
            return
        notes = _saved_notes()
        threading.Event().wait(GRACE_SECONDS)
        try:
            sys.stderr = sys.__stderr__  # past the progress display
            if not self._said and sys.stderr is not None and sys.stderr.isatty():
                print(_SHOW_CURSOR, file=sys.stderr)
            self.say(_saved_notes() or notes)
        finally:
            self.end()

    def end(self) -> None:
        """After a signal, leave without taking Python apart: that can last seconds, in which no other thread runs."""
        if self.signal:
            os._exit(128 + self.signal)


def _saved_notes() -> list[str]:
    # Importing could wait for the main thread, and nothing is saved before this module has been imported.
    files = sys.modules.get("authorless.store.files")
    return [files.saved_note(folder) for folder in list(getattr(files, "resumable", ()))] if files else []
