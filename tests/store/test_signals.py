"""Real signals, to real processes."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import pytest

import authorless
from authorless import UserError
from authorless.runtime import parallel
from authorless.settings import ComputeSettings
from authorless.store.ledger import LEDGER

pytestmark = pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")


@contextmanager
def started(*arguments, **environment):
    def as_in_a_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "env": os.environ | environment}
    with subprocess.Popen([sys.executable, *map(str, arguments)], preexec_fn=as_in_a_terminal, **streams) as process:
        try:
            yield process
        finally:
            process.kill()  # or a failing test would wait for it


def wait_for(condition, process):
    give_up = time.monotonic() + 240
    while not condition():
        assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < give_up
        time.sleep(0.02)


@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_a_run_is_held_until_it_is_stopped_and_then_resumes(tmp_path, tiny, name, status):
    corpus, folder = tiny.write(tmp_path / "corpus.csv"), tmp_path / "run"
    manifest = folder / "model/authorless.json"
    options = "--topics=4", "--sweeps=10000000", "--treatment=none", "--max-doc-share=1"
    with started("-m", "authorless", "fit", corpus, "-o", folder, *options) as process:
        try:
            wait_for(lambda: manifest.exists() and json.loads(manifest.read_bytes())["state"], process)
            for second in (lambda: tiny.fit(folder, overwrite=True), lambda: authorless.resume(folder)):
                with pytest.raises(UserError, match="Another process is writing"):
                    second()
        finally:
            process.send_signal(getattr(signal, name))
        said = process.communicate(timeout=60)[1]
    assert process.returncode == status
    assert "Traceback" not in said
    assert (f"Finish it with: authorless resume {folder}" in said) == (name == "SIGINT")
    sweeps = json.loads(manifest.read_bytes())["state"]["history"]["sweeps"] + 60
    unbroken = authorless.fit(corpus, topics=4, sweeps=sweeps, treatment="none", max_doc_share=1)
    assert authorless.resume(folder, sweeps=sweeps).state.sha256() == unbroken.state.sha256()


DEAF = """
import pathlib, time
from authorless.cli.interrupts import answering
from authorless.store import files

with answering():
    files.resumable.add(pathlib.Path("my run"))
    while True:
        try:
            print("ready", flush=True)
            time.sleep(600)
        except KeyboardInterrupt:
            pass
"""


@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 143)])
def test_a_signal_ends_even_work_that_does_not_listen(name, status):
    with started("-c", DEAF) as process:
        process.stdout.readline()
        process.send_signal(getattr(signal, name))
        said = process.communicate(timeout=60)[1]
    assert process.returncode == status
    assert said == "Interrupted. The work so far is saved. Finish it with: authorless resume 'my run'\n"


DISGUISED = """
import time
from authorless.cli.interrupts import answering

with answering():
    try:
        print("ready", flush=True)
        time.sleep(600)
    except KeyboardInterrupt:
        pass
    raise TypeError("as Polars does, when it is interrupted while reading an argument")
"""


def test_an_error_that_a_signal_caused_is_answered_as_the_signal():
    with started("-c", DISGUISED) as process:
        process.stdout.readline()
        process.terminate()
        said = process.communicate(timeout=60)[1]
    assert (process.returncode, said) == (143, "Interrupted. There is nothing to resume. Run the command again.\n")


SLOW_TO_END = """
import time
from authorless.cli.interrupts import answering

class Large:
    def __del__(self, sleep=time.sleep):
        sleep(600)

held = Large()
with answering():
    print("ready", flush=True)
    time.sleep(600)
"""


def test_a_signal_does_not_wait_for_python_to_free_its_objects():
    with started("-c", SLOW_TO_END) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        said = process.communicate(timeout=60)[1]
    assert (process.returncode, said) == (130, "Interrupted. There is nothing to resume. Run the command again.\n")


def test_an_interrupt_does_not_wait_for_other_threads():
    release, ended = threading.Event(), []

    def calls():
        yield (30,)
        raise KeyboardInterrupt

    with parallel.using(ComputeSettings(threads=2)), pytest.raises(KeyboardInterrupt):
        list(parallel.each(lambda seconds: ended.append(release.wait(seconds)), calls()))
    assert ended == []
    release.set()


HOARDER = """
import pathlib, sys, time
from authorless.runtime.scratch import scratch_folder
from authorless.store.files import claim_folder, replacing

kept = scratch_folder()
with claim_folder(sys.argv[1], False, "a run", "marker") as folder, replacing(folder / "table.csv") as half:
    half.write_text("half")
    print("ready", flush=True)
    time.sleep(600)
"""


def test_what_a_killed_process_left_is_cleared_and_a_living_ones_is_not(tmp_path, tiny, monkeypatch, files_in):
    from authorless.runtime.scratch import scratch_folder

    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(temporary))
    with started("-c", HOARDER, tmp_path / "run", TMPDIR=str(temporary)) as process:
        process.stdout.readline()
        scratch_folder().cleanup()
        living = list(temporary.iterdir())
        process.kill()
    assert (len(living), len(files_in(tmp_path / "run"))) == (1, 2)
    tiny.fit(tmp_path / "run")
    assert not living[0].exists()
    assert [path.name for path in (tmp_path / "run").rglob(".*")] == [LEDGER]
