"""A model that cannot fit is refused before training, with the estimate and the remedy."""

import re
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest
from support import run, spelled

from authorless import UserError
from authorless.data.corpus import Corpus
from authorless.run import memory
from authorless.settings import TrainSettings

# With 10,000 topics, each of these words has 10,000 counts of a byte: 4 GB in all.
WORDS = 400_000


@pytest.fixture(scope="module")
def corpus():
    return Corpus.from_tokens([[str(n) for n in range(first, first + 100)] for first in range(0, WORDS, 100)])


@pytest.mark.parametrize("name", ["this machine has", "this container or job allows"])
def test_the_tightest_limit_is_named_with_a_number_of_topics_that_fits(corpus, monkeypatch, name):
    size = psutil.Process().memory_info().rss + 10**9
    machine, container = (size, 10**12) if "machine" in name else (10**12, size)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=machine))
    monkeypatch.setattr("proclimits.get_memory_budget", lambda: SimpleNamespace(limit=container))
    with pytest.raises(UserError, match=f"10,000 topics .* 400,000 words .* but {name} {size / 1e9:.1f} GB") as refused:
        memory.require_memory(corpus, TrainSettings(topics=10_000))
    most = int(re.search(r"at most --topics (\d+)", str(refused.value))[1])
    assert 1000 < most < 3500
    memory.require_memory(corpus, TrainSettings(topics=most))


CAPPED = """
import resource, psutil
from authorless import pipeline
from authorless.cli.app import main

def capped(job, save, trained=pipeline.trained):
    # How much address space the libraries reserve depends on the number of cores.
    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 10**9,) * 2)
    return trained(job, save)

pipeline.trained = capped
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
main()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_under_caps_on_memory_and_time_the_command_refuses_and_leaves_nothing(tmp_path):
    pages = (" ".join(spelled("w", n) for n in range(first, first + 100)) for first in range(0, WORDS, 100))
    (tmp_path / "corpus.csv").write_text("text\n" + "\n".join(pages))
    options = "fit corpus.csv -o run --pretokenized --topics 10000 --treatment none".split()
    done = subprocess.run([sys.executable, "-c", CAPPED, *options], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2, done.stderr
    assert re.search(r"needs about [\d.]+ GB .*\(ulimit -v\).* Use at most --topics", done.stderr)
    assert not (tmp_path / "run").exists()


def test_too_many_topics_are_refused_before_reading(tmp_path):
    refused = run("fit", tmp_path / "absent", "-o", tmp_path / "run", "--topics", 10_001)
    assert (refused.status, "at most 10,000" in refused.err) == (2, True)
