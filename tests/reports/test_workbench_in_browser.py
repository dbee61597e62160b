"""Whole tasks in the served page, in each browser."""

import polars as pl
import pytest
from browsing import HOSTILE, eventually, number, shares
from selenium.webdriver import Keys

import authorless


def test_a_document_is_read_whole_and_stepped_through_on_a_topic(tmp_path, opened_in_each):
    pages = [("Whale, ship and SEA! " if n in (1, 20, 29) else "Judge, court and law. ") * 5 for n in range(30)]
    texts = ["".join(pages), *["whale ship sea " * 6, "judge court law " * 6] * 6]
    options = {"topics": 2, "sweeps": 50, "page_words": 20, "min_tokens": 1, "thin_common": 0}
    model = authorless.fit(texts, ids=[f"book {n}" for n in range(13)], **options)
    topic = model.top_words.filter(word="whale").sort("count")["topic"][-1]
    with authorless.open(model, browser=False) as workbench:
        reader = opened_in_each(workbench.url).go("document/book%200")
        eventually(lambda: reader.run("scrollTo(0, 1e6)") or len(reader.all("#reader section")) == 30)
        assert reader.text("#reader [data-passage]") == texts[0].strip()

        reader.reload().click(".legend button", "whale")
        for step, page in enumerate([2, 21, 30], 1):
            reader.click(".steps [rel=next]")
            assert reader.address == f"#document/book%200?page={page}&topic={topic}"
            assert f"{step} of 3 pages on this topic" in reader.text(".steps")
            marked = reader.texts("#reader [aria-current] mark:not([data-colour='-1'])")
            assert marked == ["Whale", "ship", "SEA"] * 5
            assert (
                0
                < reader.run("return arguments[0].getBoundingClientRect().top", reader.find("#reader [aria-current]"))
                < 900
            )
        assert not reader.all(".steps [rel=next]")


def test_a_search_leads_to_the_very_place_and_is_exported(served, opened_in_each):
    reader, pages = opened_in_each(served.url).click("nav a", "Search"), served.model.corpus.prepared.text
    texts = pl.Series(pages.of(range(served.model.corpus.page_count)))
    reader.type("[name=q]", "NameAbAa" + Keys.ENTER)
    uses = texts.str.count_matches("nameabaa").sum()
    assert f"used {uses} times" in reader.find("#uses", "used").text
    assert [row[:2] for row in reader.rows("[data-each=sources]")] == [["Author ab", str(uses)]]
    assert len(reader.click("button", "Show more").rows(".concordance")) == uses

    reader.choose(".narrowing [name=field]", "year").choose(".narrowing [name=sign]", ">=")
    reader.type("[name=wanted]", "1904" + Keys.ENTER).find(".conditions a", "year>=1904")
    lines = pl.read_csv(reader.wait().download("a", "Export"))
    assert f"used {len(lines)} times" in reader.text("#uses")
    assert 0 < len(lines) < uses
    assert (lines["year"].min(), set(lines["match"])) == (1904, {"nameabaa"})

    reader.click(".concordance .after a", nth=2)
    assert reader.text("h1") == lines["title"][2]
    assert reader.text("#reader [aria-current] > a") == f"page {lines['page'][2]}"
    assert reader.text("#reader strong") == "nameabaa"


def test_passages_are_filtered_extended_and_exported_as_the_command_gives_them(served, opened_in_each):
    reader = opened_in_each(served.url).go("topic/1").click("a", "More passages")
    reader.choose(".narrowing [name=field]", "paper").type("[name=wanted]", "paper 1" + Keys.ENTER)
    reader.find(".conditions a")
    reader.wait().click("button", "Show more")
    expected = authorless.passages(served.model, topic=1, where="paper=paper 1", top=30)
    assert sorted(reader.texts("[data-text=citation]")) == sorted(expected["citation"])
    assert sorted(pl.read_csv(reader.download("a", "Export"))["text"]) == sorted(expected["text"])
    assert len(expected) > 10
    reader.type("[name=wanted]", "no such paper" + Keys.ENTER)
    assert reader.find(".note", "no such paper")


def test_topics_are_shaped_in_two_tabs_and_all_can_be_undone(workbench, own_run, model, opened_in_each):
    reader, other = opened_in_each(workbench.url), opened_in_each(workbench.url)
    first, second, third = model.listed["topic"][:3]
    share = dict(model.topics["topic", "share"].rows())
    other.go(f"topic/{third}").type("[name=note]", "A note" + Keys.TAB)
    reader.go(f"topic/{first}").type("[name=label]", HOSTILE + Keys.TAB).find("h1", HOSTILE)

    reader.choose("[name=other]", second).click("button", "Merge into this").find("#said", "Merged")
    assert [number(reader.wait().text("#lead [data-text=share]"))] == shares([share[first] + share[second]])
    word = reader.texts("[data-each=ranked] a")[0].split()[0]
    reader.click("[data-each=ranked] button", "stop").find("#said", word)
    assert not reader.wait().all("[data-each=ranked] a", word)
    other.click("button", "Drop this topic").find("#said", "Dropped")
    eventually(lambda: len(other.rows("#topics tbody")) == 6 and other.all("#topics strong", HOSTILE))

    eventually(lambda: not workbench.tables_are_stale)
    table = pl.read_csv(own_run / "topics.csv")
    assert sorted(table["topic"]) == sorted(set(range(8)) - {second, third})
    assert table.filter(topic=first)["label"].item() == HOSTILE
    assert word not in " ".join(table["words"].drop_nulls()).split()
    assert f"merged into topic {first}" in (own_run / "methods.txt").read_text("utf-8")
    assert reader.go("methods").find("#paragraph", f"topic {third} was dropped")

    reader.go("changes")
    for left in range(4, -1, -1):
        reader.click("td button", "Undo")
        eventually(lambda left=left: len(reader.all("td button")) == left)
    assert len(reader.go("overview").rows("#topics tbody")) == 8
    assert authorless.load(own_run).topics.equals(model.topics)


def test_groups_are_compared_with_the_intervals_of_effects(served, opened_in_each):
    reader = opened_in_each(served.url).go("topic/1").click("a", "Test this")
    assert reader.all("[name=runs]", "after training 4")
    reader.choose("[name=by]", "year").choose("[name=runs]", 1).click("button", "Estimate").find("#effects")
    expected = authorless.effects(served.model, by="year", runs=1).table.filter(topic=1)
    [[_, _, estimate, interval, _]] = reader.wait().rows("#effects tbody")
    shown = [float(text.replace("−", "-")) / 100 for text in (estimate, *interval.split(" to "))]
    assert shown == pytest.approx(expected["estimate", "low", "high"].row(0), rel=0.006)
    assert reader.all("[data-figure=shares] .mark-area path")
    assert len(pl.read_csv(reader.download("a", "Export all"))) == 8
