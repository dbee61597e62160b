"""The commands of the manual's page on clusters open no port but on the address that they name."""

import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest
from loopback import eventually

PAGE = (Path(__file__).parents[1] / "docs" / "clusters.md").read_text("utf-8").replace("\\\n", "")
COMMANDS = re.findall(r"^(?:srun )?(dask (?:scheduler|worker) .*)", PAGE, re.MULTILINE)


def test_every_command_keeps_the_http_server_on_loopback():
    assert len(COMMANDS) >= 2
    assert all("--dashboard-address 127.0.0.1:0" in command for command in COMMANDS)


def test_the_first_cluster_listens_only_where_it_is_told(tmp_path):
    distributed = pytest.importorskip("distributed")
    scheduler, worker = (re.sub(r"10\.0\.0\.\d", "127.0.0.1", command) for command in COMMANDS[:2])
    file = tmp_path / "scheduler.json"
    with ExitStack() as stack:
        for command in (f"{scheduler} --port 0", re.sub(r"tcp://\S+", "--no-nanny", worker)):
            words = [sys.executable, "-m", *shlex.split(command), "--scheduler-file", file]
            stack.callback(stack.enter_context(started := psutil.Popen(words, stderr=subprocess.DEVNULL)).kill)
            client = stack.enter_context(distributed.Client(scheduler_file=file, set_as_default=False, timeout=120))
            if "worker" in words:
                assert eventually(client.nthreads)
            listening = [found.laddr.ip for found in started.net_connections() if found.status == psutil.CONN_LISTEN]
            assert listening == ["127.0.0.1"] * 2  # for work, and for HTTP
