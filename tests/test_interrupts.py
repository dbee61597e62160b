"""SIGHUP, as a closed terminal sends it."""

import os
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")

HOLDING_TEXTS = """
import sys
from authorless.cli.interrupts import answering
from authorless.runtime.scratch import scratch_folder

with answering():
    held = scratch_folder()
    print("ready", flush=True)
    print(sys.stdin.read())
"""


@pytest.mark.parametrize(("nohup", "status"), [(False, 129), (True, 0)])
def test_a_hang_up_leaves_no_temporary_text_and_is_ignored_under_nohup(tmp_path, nohup, status):
    with subprocess.Popen(
        [sys.executable, "-c", HOLDING_TEXTS],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN if nohup else signal.SIG_DFL),
    ) as process:
        process.stdout.readline()
        assert list(tmp_path.iterdir())
        process.send_signal(signal.SIGHUP)
        process.communicate(timeout=60)
    assert process.returncode == status
    assert not list(tmp_path.iterdir())
