"""Reading and shaping a model in the browser: `open`."""

import threading
import webbrowser

from authorless.model import Run
from authorless.runtime.errors import UserError
from authorless.workbench.server import Workbench
from authorless.workbench.session import Session


def open(run: Run, *, port: int | None = None, browser: bool = True) -> Workbench:
    """Start the workbench, in which to read and search the texts, and to name, merge and drop topics.

    It returns at once. The result has the address as `url` and the changed model as `model`; its `wait()` serves until
    Ctrl-C, and its `close()` stops it.

    Args:
        run: a run folder, in which every change is saved; or a model. One that is in no folder is copied to a temporary
            one, so save the workbench's `model` to keep the changes.
        port: where to listen on this machine. Without it, a free port is taken.
        browser: open the address in a web browser.
    """
    if port is not None and (type(port) is not int or not 0 <= port < 1 << 16):
        raise UserError(f"--port is {port!r}, but it must be a whole number up to 65535.")
    workbench = Workbench(Session(run), port or 0)
    if browser:
        threading.Thread(target=webbrowser.open, args=[workbench.url], daemon=True).start()  # some browsers block
    return workbench
