"""The report in Chromium, offline. Numbers are checked against the CSV files beside it."""

import re
import shutil

import altair as alt
import polars as pl
import pytest
from support import planted, run

import authorless
from authorless.reports import entry_tables, write_report
from authorless.reports.page import Figure, Heading, Page, Table

HOSTILE = '</script><img src=x onerror="alert(1)"><!-- {{7*7}} #%/'


def number(text):
    return float(text.replace(",", "").removesuffix("%")) / (100 if text.endswith("%") else 1)


def shares(values):
    """Shown to a tenth of a percent."""
    return pytest.approx(list(values), abs=0.00051)


def test_the_topic_list_and_a_topic_show_the_numbers_of_the_tables(run_folder, tmp_path, opened):
    reader = opened(shutil.copy(run_folder / "report.html", tmp_path / "copied élsewhere.html"))
    topics, documents, sources = (pl.read_csv(run_folder / f"{n}.csv") for n in ("topics", "documents", "sources"))
    largest = topics.sort("tokens", descending=True, maintain_order=True)
    listed = list(zip(*reader.rows("#topics tbody"), strict=True))
    assert list(map(int, listed[0])) == largest["topic"].to_list()
    assert [words.split() for words in listed[1]] == [words.split()[:10] for words in largest["words"]]
    assert list(map(number, listed[2])) == shares(largest["tokens"] / largest["tokens"].sum())
    assert list(map(number, listed[3])) == shares(documents[f"topic_{k}"].mean() for k in largest["topic"])
    assert list(map(number, listed[4])) == pytest.approx(largest["author_entropy"].to_list(), abs=0.0051)
    assert ["repeated text" in flags for flags in listed[5]] == largest["taken_over"].to_list()

    view, topic = reader.click("#topics tbody a"), largest.row(0, named=True)
    column = f"topic_{topic['topic']}"
    assert [row[0].split()[0] for row in reader.rows("[data-each=ranked]")] == topic["words"].split()
    for name in ("minus_major", "balanced", "minus_major_shuffled", "balanced_shuffled"):
        shown = map(float, view.locator(f"[data-text={name}]").all_inner_texts())
        assert list(shown) == shares([topic[name], topic[f"{name}_paper"]])
    ranked = sources.sort(column, descending=True)
    assert [row[0] for row in reader.rows("[data-each=sources]")] == ranked["source"].to_list()
    assert [number(row[2]) for row in reader.rows("[data-each=sources]")] == shares(ranked[column])
    assert [number(row[2]) for row in reader.rows("[data-each=documents]")] == shares(
        documents[column].sort(descending=True)[:10]
    )
    view.get_by_text("Number of tokens").last.click()
    amounts = (documents[column] * documents["tokens"]).sort(descending=True)[:10].to_list()
    assert [number(row[1]) for row in reader.rows("[data-each=documents]")] == pytest.approx(amounts, abs=0.51)

    by_year = documents.group_by("year").agg(share=pl.col(column).dot("tokens") / pl.sum("tokens")).sort("year")
    points = view.locator("[data-figure=timeline] .mark-symbol path").evaluate_all("p => p.map(p => p.ariaLabel)")
    assert [number(re.search(r"tokens: ([\d.]+%)", point)[1]) for point in points] == shares(by_year["share"])
    view.locator("select").select_option("sent")
    view.locator("[data-figure=calendar]").get_by_text("March").wait_for()
    view.locator("select").select_option("paper")
    view.locator("[data-figure=ranking]").get_by_text("paper 1").wait_for()


def test_a_source_a_word_and_a_document_show_the_numbers_of_the_tables(run_folder, opened):
    reader = opened(run_folder / "report.html")
    removed, documents, sources = (pl.read_csv(run_folder / f"{n}.csv") for n in ("removed", "documents", "sources"))
    reader.click("nav >> text=Sources")
    view = reader.click("text=Author ab")
    source = sources.filter(source="Author ab")
    assert f"removed {source['tokens_removed'].item():,} " in view.inner_text()
    for topic, share in reader.rows("[data-each=topics]"):
        assert [number(share)] == shares(source[f"topic_{topic.split()[0]}"])
    thinned = removed.filter(source="Author ab").sort("removed", "word", descending=[True, False])
    rows = reader.rows("[data-each=removed]")
    assert [(word.split()[0], int(count), int(lost)) for word, count, lost, _ in rows] == thinned.select(
        "word", "count", "removed"
    ).rows()
    assert [number(row[3]) for row in rows] == shares(thinned["stop_rate"])

    view = reader.click("[data-each=removed] a")
    assert f"used {thinned['count'][0]} times, by 1 of the 5 sources" in view.inner_text()
    assert view.locator("svg").get_by_text("cut-off").is_visible()

    reader.click("nav >> text=Documents")
    reader.page.get_by_role("searchbox").fill("shelf/7.")
    view = reader.click("[data-list=documents] tbody a")
    assert view.locator("h1").inner_text() == "Book 7"
    for topic, share in reader.rows("[data-each=topics]"):
        assert [number(share)] == shares([documents[f"topic_{topic.split()[0]}"][7]])
    pages = pl.read_parquet(run_folder / "pages.parquet").filter(id="shelf/7.txt")
    assert view.locator("[data-figure] .role-mark path").count() == 8 * len(pages) > 8
    assert "paper" in reader.go("source/paper%201/paper").locator(".eyebrow").text_content()


def test_the_overview_shows_the_baseline_and_the_repeated_text(run_folder, opened):
    reader = opened(run_folder / "report.html")
    before, after = (pl.read_csv(f / "topics.csv") for f in (run_folder / "baseline", run_folder))
    counts = [str(topics["source_specific"].sum()) for topics in (before, after)]
    assert ["Source-specific topics", *counts] in reader.rows("#baseline")
    reader.page.locator("#repeats summary").click()
    [[group, _, taken]] = reader.rows("#repeats tbody")
    assert re.findall(r"shelf/(\d+)", group) == [str(n) for n in range(40, 52)]
    assert list(map(int, re.findall(r"\d+", taken))) == after.filter("taken_over")["topic"].to_list() != []
    assert reader.click("#repeats details a").locator("h1").inner_text() == "Book 40"


def test_search_sort_keyboard_map_and_back_button(run_folder, opened):
    reader = opened(run_folder / "report.html")
    page, topics = reader.page, pl.read_csv(run_folder / "topics.csv")
    page.get_by_role("button", name="Share of tokens").press("Enter")
    smallest = topics.sort("tokens", maintain_order=True)
    assert [(int(row[0]), row[1].split()[0]) for row in reader.rows("#topics tbody")] == [
        (k, words.split()[0]) for k, words in smallest.select("topic", "words").rows()
    ]
    page.get_by_role("searchbox").fill("STÓCK")
    found = smallest.filter(pl.col("words").str.contains("stock"))["topic"]
    assert [int(row[0]) for row in reader.rows("#topics tbody")] == found.to_list()

    while not page.evaluate("document.activeElement.matches('#topics tbody a')"):
        page.keyboard.press("Tab")
    place = page.evaluate("new Promise(done => requestAnimationFrame(() => done(scrollY)))")
    page.keyboard.press("Enter")
    reader.wait()
    assert page.url.endswith(f"#topic/{found[0]}")
    assert page.evaluate("[document.activeElement.tagName, scrollY]") == ["H1", 0]
    page.go_back()
    assert reader.wait().get_attribute("data-view") == "overview"
    assert page.evaluate("scrollY") == place > 0

    page.locator("[data-figure=topic_map] .role-mark path").first.click(force=True)
    page.wait_for_url(f"**#topic/{topics['tokens'].arg_max()}")
    page.reload()
    assert reader.wait().get_attribute("data-view") == "topic"
    for address in ("topic/99", "word/constructor", "__proto__", "word/%E0"):
        assert reader.go(address).locator("h1").inner_text() == "Not in this report"


def test_downloaded_labels_are_no_formulas_and_read_back_exactly(own_run, opened):
    labels = ["=1+1", "'=quoted", 'sea, "ships"; 海', "007", "NA", HOSTILE, "-44"]
    reader = opened(own_run / "report.html")
    for topic, label in enumerate(labels):
        view = reader.go(f"topic/{topic}")
        view.get_by_role("textbox").fill(label)
        assert view.locator("h1").inner_text() == label
    reader.page.reload()
    with reader.page.expect_download() as download:
        reader.wait().get_by_text("Download names").click()
    download.value.save_as(file := own_run / "labels.csv")
    assert not pl.read_csv(file, infer_schema=False)["label"].str.contains("^[=+@-]").any()

    assert run("report", own_run, "--labels", file).status == 0
    assert authorless.load(own_run).topics["label"].to_list() == [*labels, None]
    assert pl.read_csv(own_run / "topics.csv")["label"][0] == "'=1+1"
    assert opened(own_run / "report.html").go("topic/5").locator("h1").inner_text() == HOSTILE


def test_markup_stays_text_and_passages_keep_their_wording_in_any_script(tmp_path, opened):
    word = "<img/src=x/onerror=alert(1)>"
    texts = [f"😀 {word} </script> 海洋 __proto__ {word}", "שלום עולם ספר", f"ship 海洋 {word}", "ship sea __proto__"]
    table = pl.DataFrame(
        {"text": texts, "source": [HOSTILE, "constructor"] * 2, "title": HOSTILE, HOSTILE: list("abab")}
    )
    table = table.with_columns(id=pl.Series([HOSTILE, "b", "c", "d"]))
    model = authorless.fit(table, topics=1, sweeps=1, pretokenized=True, treatment="none").edit(stoplist=["sea"])
    write_report(model, tmp_path / "report.html")
    reader = opened(tmp_path / "report.html")
    view = reader.click("#topics tbody a")
    assert sorted(view.locator("blockquote").all_inner_texts()) == sorted(texts)
    assert view.locator("blockquote", has_text="😀").locator("mark").all_inner_texts() == texts[0].split()
    assert view.locator("blockquote del").all_inner_texts() == ["sea"]
    assert view.locator("blockquote:dir(rtl)").all_inner_texts() == [texts[1]]
    view = reader.click("[data-each=ranked] a")
    assert view.locator("h1").inner_text() == word
    view.locator("svg .role-mark.mark-symbol path").first.hover()
    assert HOSTILE in reader.page.locator(".vg-tooltip").inner_text()
    reader.go("sources")
    assert reader.click("[data-list=sources] tbody a").locator("h1").inner_text() == HOSTILE
    assert reader.click("[data-each=works] a").locator("h1").inner_text() == HOSTILE
    assert reader.page.locator("img").count() == 0


def test_every_view_fits_a_phone_and_follows_dark_mode(run_folder, opened):
    reader = opened(run_folder / "report.html", viewport={"width": 360, "height": 700}, color_scheme="dark")
    views = "topic/0 sources source/Author%20aa words word/themeaaab documents document/shelf%2F0.txt methods overview"
    for address in views.split():
        assert reader.go(address).get_attribute("data-view") == address.split("/")[0]
        assert reader.page.evaluate("document.documentElement.scrollWidth") == 360
    reader.page.locator("[data-figure=trace] [stroke='#56b4e9']").wait_for()
    reader.page.emulate_media(color_scheme="light")
    reader.page.locator("[data-figure=trace] [stroke='#0072b2']").wait_for()
    for kind, start in ("SVG", b"<svg"), ("PNG", b"\x89PNG"):
        with reader.page.expect_download() as download:
            reader.page.locator("#training").get_by_text(kind).click()
        assert download.value.path().read_bytes().startswith(start)


def test_a_report_without_sources_or_with_empty_topics_says_so(tmp_path, opened):
    model = authorless.fit(["a b", "a c", ""], ids=list("xyz"), topics=9, sweeps=5, pretokenized=True, treatment="none")
    write_report(model, tmp_path / "report.html")
    reader = opened(tmp_path / "report.html")
    assert "no known source" in reader.wait().inner_text()
    assert "No token has this topic" in reader.go(f"topic/{model.topics['tokens'].arg_min()}").inner_text()
    assert "one source" not in reader.go(f"topic/{model.topics['tokens'].arg_max()}").inner_text()
    assert "used 2 times" in reader.go("word/a").inner_text()
    assert "no topics" in reader.go("document/z").inner_text()


def test_a_report_that_leaves_entries_out_says_so(tmp_path, opened, monkeypatch):
    for limit in ("SOURCES", "DOCUMENTS", "WORDS"):
        monkeypatch.setattr(entry_tables, limit, 3)
    texts, sources = planted(sources=4, documents=5)
    write_report(authorless.fit(texts, sources=sources, topics=3, sweeps=5, treatment="none"), tmp_path / "r.html")
    reader = opened(tmp_path / "r.html")
    for kind in ("sources", "documents", "words"):
        assert re.search(rf"holds 3 of the \d+ {kind}", reader.go(kind).inner_text())
        assert len(reader.rows("tbody")) == 3


def test_a_static_page_draws_its_figures_and_sorts_its_tables(tmp_path, opened):
    table = pl.DataFrame({"name": [HOSTILE, "b", "c"], "size": [900, None, 10_000]})
    chart = alt.Chart(table).mark_bar().encode(x="size", y="name")
    reader = opened(Page(HOSTILE, [Heading(HOSTILE), HOSTILE, Table(table), Figure(chart)]).write(tmp_path / "p.html"))
    assert reader.page.title() == HOSTILE
    assert reader.page.locator("svg .role-mark path").count() == 2
    reader.page.get_by_role("button", name="size").click()
    assert reader.rows("tbody") == [["c", "10,000"], [HOSTILE, "900"], ["b", ""]]
