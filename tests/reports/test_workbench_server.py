"""The workbench's server, on loopback: its guards, what it saves, and how it ends."""

import json
import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from types import SimpleNamespace
from urllib.parse import urlencode, urlsplit

import polars as pl
import psutil
import pytest
from browsing import eventually
from support import run

import authorless
from authorless.reports.contents import Contents
from authorless.store.locks import held
from authorless.workbench.text_index import TextIndex


def sent(url, path="", body=None, headers=None, **choices):
    """The answer to a request. A path that begins with a slash is sent as it is, without the secret."""
    place = urlsplit(url)
    connection = HTTPConnection(place.hostname, place.port, timeout=120)
    target = path if path.startswith("/") else f"{place.path}{path}?{urlencode(choices)}"
    connection.request("GET" if body is None else "POST", target, body and json.dumps(body), headers or {})
    response = connection.getresponse()
    text = response.read().decode()
    connection.close()
    is_json = response.headers["content-type"] == "application/json"
    return SimpleNamespace(
        status=response.status, headers=response.headers, text=text, json=is_json and json.loads(text)
    )


def stored_files(folder):
    return {path.name: path.read_bytes() for path in (folder / "model").iterdir() if path.is_file()}


def test_it_listens_on_loopback_alone_and_each_address_has_its_own_secret(served, workbench):
    port = urlsplit(served.url).port
    listening = [c.laddr for c in psutil.Process().net_connections() if c.status == "LISTEN" and c.laddr.port == port]
    assert listening == [("127.0.0.1", port)]
    assert len(urlsplit(served.url).path) > 30
    assert sent(served.url, urlsplit(workbench.url).path).status == 403


@pytest.mark.parametrize("path", ["/", "/state", "/steps", "/favicon.ico", "/%C3%A9/state", "//state"])
def test_a_request_without_the_secret_is_refused(served, path):
    for body in None, {"action": "drop", "topic": 0}:
        answer = sent(served.url, path, body)
        assert (answer.status, urlsplit(served.url).path[1:-1] in answer.text) == (403, False)


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.test"},
        {"Host": "127.0.0.1.example.test"},
        {"Host": "localhost:80@example.test"},
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused_even_with_the_secret(served, headers):
    assert sent(served.url, "state", headers=headers).status == 403
    assert sent(served.url, "steps", {"action": "drop", "topic": 0}, headers).status == 403
    assert sent(served.url, "state", headers={"Host": "localhost:9000"}).json["history"] == []


@pytest.mark.parametrize("path", ["../", "topics.csv", "model/authorless.json", "%2e%2e/%2e%2e/pyproject.toml"])
def test_no_file_is_served(served, path):
    assert sent(served.url, path).status == 404


def test_the_page_may_reach_only_its_own_server_and_passes_on_no_address(served):
    answer = sent(served.url)
    assert "default-src &#39;none&#39;" in answer.text
    assert "connect-src &#39;self&#39;" in answer.text
    assert (answer.headers["referrer-policy"], answer.headers["cache-control"]) == ("no-referrer", "no-store")


@pytest.mark.parametrize(
    ("path", "given", "message"),
    [
        ("topic", {"key": "99"}, "numbered from 0 to 7"),
        ("topic", {"key": "x"}, "Expected `int`"),
        ("passages", {"limit": -1}, "limit"),
        ("passages", {"where": "yaer>1"}, "Did you mean 'year'"),
        ("search", {"q": "* ?"}, "Give a word or a phrase"),
        ("list", {"name": "files"}, "no list"),
        ("compare", {"by": "year", "runs": 500}, "runs"),
        ("steps", {"body": {"action": "merge", "topics": [1, 1]}}, "twice"),
        ("steps", {"body": {"action": "stop", "words": ["unheard"]}}, "no word 'unheard'"),
        ("steps", {"body": {"action": "train"}}, "train"),
        ("undo", {"body": {"number": 7}}, "no such step"),
    ],
)
def test_a_wrong_request_gets_its_cause(served, path, given, message):
    answer = sent(served.url, path, **given)
    assert (answer.status, message in answer.text) == (400, True), answer.text


def test_a_merge_is_shown_at_once_with_the_shares_that_measuring_gives_later(workbench, model):
    def topics():
        answer = sent(workbench.url, "contents").json
        table = answer["tables"]["topics"]
        return answer["facts"].get("provisional"), dict(zip(table["keys"], table["columns"]["share"], strict=True))

    topics()
    with workbench._session._lock:  # keeps the measuring back
        workbench._session.run.do(authorless.run.edits.Merge((3, 1)))
        early = workbench._session.shown().contents
    expected = dict(model.edit(merge=[3, 1]).topics["topic", "share"].rows())
    assert early.facts["provisional"]
    assert dict(early.tables["topics"]["topic", "share"].rows()) == pytest.approx(expected, rel=1e-4)
    eventually(lambda: not topics()[0])
    assert topics()[1] == pytest.approx(expected, rel=1e-4)


def test_steps_from_many_tabs_are_all_saved_while_a_command_holds_the_run(workbench, own_run):
    before, steps = stored_files(own_run), [{"action": "name", "topic": k, "text": f"name {k}"} for k in range(8)]
    with held(own_run), ThreadPoolExecutor(8) as tabs:
        assert {answer.status for answer in tabs.map(lambda step: sent(workbench.url, "steps", step), steps)} == {200}
        assert len(authorless.load(own_run).job.labels) == 8
    workbench.close()
    assert pl.read_csv(own_run / "topics.csv")["label"].to_list() == [step["text"] for step in steps]
    assert stored_files(own_run) == before


def test_names_and_further_sweeps_from_a_command_beside_it_are_noticed(workbench, own_run):
    revision = sent(workbench.url, "steps", {"action": "name", "topic": 0, "text": "Sea"}).json["revision"]
    authorless.report(own_run, labels={1: "Law"})
    authorless.resume(own_run, sweeps=105)
    state = sent(workbench.url, "state").json
    assert (state["names"]["label"], state["revision"] != revision) == ({"0": "Sea", "1": "Law"}, True)
    assert "105 sweeps" in sent(workbench.url, "contents").json["facts"]["advice"]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize("ending", ["SIGKILL", "SIGINT"])
def test_the_command_prints_its_address_and_no_ending_loses_a_step(own_run, ending):
    command = [sys.executable, "-m", "authorless", "open", own_run, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert sent(server.stdout.readline().strip(), "steps", {"action": "drop", "topic": 2}).status == 200
        finally:
            server.send_signal(getattr(signal, ending))
        assert ("Your changes are saved" in server.communicate()[1]) == (ending == "SIGINT")
    authorless.open(own_run, browser=False).close()
    assert 2 not in pl.read_csv(own_run / "topics.csv")["topic"]


def test_a_port_in_use_and_a_folder_that_is_no_run_are_named(run_folder, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "cannot be used" in run("open", run_folder, "--no-browser", "--port", taken.getsockname()[1]).err
    assert "up to 65535" in run("open", run_folder, "--no-browser", "--port", 70000).err
    assert "not a run folder" in run("open", tmp_path / "nothing", "--no-browser").err


def test_a_model_without_a_folder_is_shaped_in_a_copy_and_one_with_a_folder_in_that(model, own_run):
    edited = model.edit(drop=0)
    with authorless.open(edited, browser=False) as workbench:
        sent(workbench.url, "steps", {"action": "name", "topic": 1, "text": "Sea"})
    assert (workbench.model.job.labels, edited.folder) == ({1: "Sea"}, None)
    workbench.model.save(own_run.with_name("kept"))
    with authorless.open(authorless.load(own_run).named({2: "Law"}), browser=False):
        assert authorless.load(own_run).job.labels == {2: "Law"}


def test_no_running_text_is_served_once_passages_are_turned_off(workbench, own_run):
    asked = {"key": "shelf/0.txt", "q": "themeaaab"}
    paths = "pages", "passages", "search", "passages.csv", "concordance.csv"
    assert {sent(workbench.url, path, **asked).status for path in paths} == {200}
    authorless.report(own_run, passages=False)
    assert all("shows no running text" in sent(workbench.url, path, **asked).text for path in paths)
    assert not sent(workbench.url, "contents").json["facts"]["shows_text"]


def test_a_large_run_opens_from_what_it_kept_unless_that_is_damaged(own_run, monkeypatch):
    def answers():
        with authorless.open(own_run, browser=False) as workbench:
            return sent(workbench.url, "contents").json, sent(workbench.url, "search", q="themeaaab").json

    monkeypatch.setattr("authorless.store.cache.LEAST_TOKENS", 0)
    authorless.report(own_run)
    first = answers()
    with monkeypatch.context() as patch:
        for kind, method in (Contents, "of"), (TextIndex, "built"):
            patch.delattr(kind, method)
        assert answers() == first
    for path in (own_run / "model" / "derived").rglob("*.*"):
        if path.is_file():
            path.write_bytes(path.read_bytes()[:50])
    assert answers() == first


def test_a_stem_is_looked_up_by_any_form_and_stopped_with_all():
    texts = ["policy policies trade", "policy trade war"]
    model = authorless.fit(texts, ids=["a", "b"], topics=1, sweeps=1, pretokenized=True).edit(stem="english")
    with authorless.open(model, browser=False) as workbench:
        assert sent(workbench.url, "word", key="policies").json["words"][0]["word"] == "policy"
        assert sent(workbench.url, "steps", {"action": "stop", "words": ["policy"]}).status == 200
    assert sorted(workbench.model.corpus.vocabulary) == ["trade", "war"]
