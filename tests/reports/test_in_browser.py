"""The report in a browser. Numbers are checked against the CSV files beside it."""

import re
import shutil
from xml.etree import ElementTree

import altair as alt
import polars as pl
import pytest
from browsing import HOSTILE, eventually, number, shares
from selenium.webdriver import ActionChains, Keys
from support import planted, run

import authorless
from authorless.reports import entry_tables, word_tables, write_report
from authorless.reports.page import Figure, Heading, Page, Table


def tables(folder, *names):
    return [pl.read_csv(folder / f"{name}.csv") for name in names]


def report_of(model, folder):
    write_report(model, folder / "report.html")
    return folder / "report.html"


@pytest.fixture(params=["file", "served"])
def page(request, run_folder, tmp_path):
    """The same run, as a file that was sent elsewhere and as the workbench serves it."""
    if request.param == "served":
        return request.getfixturevalue("served").url
    return shutil.copy(run_folder / "report.html", tmp_path / "copied élsewhere.html")


def test_the_topic_list_and_a_topic_show_the_numbers_of_the_tables(run_folder, page, opened):
    reader, (topics, documents, sources) = opened(page), tables(run_folder, "topics", "documents", "sources")
    topics = topics.sort("rank")
    listed = list(zip(*reader.rows("#topics tbody"), strict=True))
    assert list(map(int, listed[0])) == topics["topic"].to_list()
    assert [words.split() for words in listed[1]] == [words.split()[:10] for words in topics["words"]]
    assert list(map(number, listed[3])) == shares(topics["share"])
    assert list(map(number, listed[4])) == shares(documents[f"topic_{k}"].mean() for k in topics["topic"])
    assert list(map(number, listed[5])) == pytest.approx(topics["author_entropy"].to_list(), abs=0.0051)
    assert ["repeated text" in flags for flags in listed[6]] == topics["taken_over"].to_list()

    assert reader.click("nav a", "Topics").run("return scrollY") > 0
    reader.click("#topics tbody a")
    topic = topics.row(0, named=True)
    column = f"topic_{topic['topic']}"
    assert [row[0].split()[0] for row in reader.rows("[data-each=ranked]")] == topic["words"].split()
    for name in ("minus_major", "balanced", "minus_major_shuffled", "balanced_shuffled"):
        assert list(map(float, reader.texts(f"[data-text={name}]"))) == shares([topic[name], topic[f"{name}_paper"]])
    ranked = sources.sort(column, descending=True)
    assert [row[0] for row in reader.rows("[data-each=sources]")] == ranked["source"].to_list()
    assert [number(row[2]) for row in reader.rows("[data-each=sources]")] == shares(ranked[column])
    reader.click("label", "Number of tokens", nth=1)
    amounts = (documents[column] * documents["tokens"]).sort(descending=True)[:10].to_list()
    assert [number(row[1]) for row in reader.rows("[data-each=documents]")] == pytest.approx(amounts, abs=0.51)
    source, amount, _ = reader.click("label", "Number of tokens").rows("[data-each=sources]")[0]
    assert f"Its largest source is {source}, with {amount}." in reader.text("#lead")

    by_year = documents.group_by("year").agg(share=pl.col(column).dot("tokens") / pl.sum("tokens")).sort("year")
    reader.click("[data-if=timeline] button", "Table")
    assert [number(row[1]) for row in reader.rows(".values tbody")] == shares(by_year["share"])
    assert f"Highest: {by_year.sort('share')['year'][-1]}, at" in reader.text(".peak")
    assert "Jan 2020" in reader.choose("[name=by]", "sent").text("[data-figure=calendar] text")
    assert "paper 1" in reader.choose("[name=by]", "paper").text("[data-figure=ranking] text")


def test_a_source_a_word_and_a_document_show_the_numbers_of_the_tables(run_folder, page, opened):
    reader, (removed, documents, sources) = opened(page), tables(run_folder, "removed", "documents", "sources")
    reader.click("nav a", "Sources").click("td a", "Author ab")
    source = sources.filter(source="Author ab")
    assert f"of which {source['tokens_removed'].item():,} " in reader.text()
    for topic, share in reader.rows("[data-each=topics]"):
        assert [number(share)] == shares(source[f"topic_{topic.split()[0]}"])
    thinned = removed.filter(pl.col("removed") > 0, source="Author ab").sort(-pl.col("removed"), "word")
    rows = reader.rows("[data-each=removed]")
    assert [(word, int(count), int(lost)) for word, count, lost, _ in rows] == thinned[
        "word", "count", "removed"
    ].rows()

    reader.click("[data-each=removed] a")
    _, count, lost = thinned["word", "count", "removed"].row(0)
    assert f"used {count} times" in reader.text("#account")
    assert "thinned where a source uses the word far more" in reader.text("#account")
    assert f"Author ab ({lost} of {count} uses)" in reader.text("#thinned")
    assert reader.choose("[name=column]", "paper").all("[data-figure=rates] text", "paper 1")

    reader.click("nav a", "Documents").type("[name=q]", "shelf/7.").click("tbody a")
    assert reader.text("h1") == "Book 7"
    for topic, share in reader.rows("[data-each=topics]"):
        assert [number(share)] == shares([documents[f"topic_{topic.split()[0]}"][7]])
    pages = pl.read_parquet(run_folder / "pages.parquet").filter(id="shelf/7.txt")
    assert len(reader.all("[data-figure] .role-mark path")) == 8 * len(pages) > 8
    assert "paper" in reader.go("source/paper%201/paper").text(".eyebrow").lower()


def test_the_overview_shows_the_baseline_and_the_repeated_text(run_folder, opened):
    reader = opened(run_folder / "report.html")
    before, after = (pl.read_csv(f / "topics.csv") for f in (run_folder / "baseline", run_folder))
    counts = [str(topics["source_specific"].sum()) for topics in (before, after)]
    assert ["Source-specific topics", *counts] in reader.rows("#baseline")
    reader.click("#repeats summary")
    [[group, _, _]] = reader.rows("#repeats tbody")
    assert re.findall(r"shelf/(\d+)", group) == [str(n) for n in range(40, 52)]
    assert list(map(int, reader.texts("#repeats .badge"))) == after.filter("taken_over")["topic"].to_list() != []
    assert reader.click("#repeats details a").text("h1") == "Book 40"


def test_a_lists_search_order_and_place_outlast_the_back_button_and_a_reload(run_folder, page, opened_in_each):
    reader = opened_in_each(page).go("words").type("[name=q]", "THÉME").click("th button", "Word")
    words = [row[0] for row in reader.click("button", "Show more").rows("tbody")]
    assert words == sorted(words)
    assert len(words) == 240
    reader.run("arguments[0].focus()", reader.find("tbody a", words[150]))
    place = reader.run("return scrollY")
    reader.find("tbody a", words[150]).send_keys(Keys.ENTER)
    eventually(lambda: reader.address == f"#word/{words[150]}")
    assert reader.wait().run("return [document.activeElement.tagName, scrollY]") == ["H1", 0]
    for go_on in reader.back, reader.reload:
        assert [row[0] for row in go_on().rows("tbody")] == words
        assert reader.find("[name=q]").get_property("value") == "THÉME"
        assert reader.run("return scrollY") == pytest.approx(place, abs=2)
    assert place > 1000


def test_a_topic_is_found_by_any_of_its_words_and_a_word_by_itself_first(model, page, opened):
    reader, shown = opened(page), set(model.shown_words["word"]) | set(model.top_words["word"])
    word = next(word for word in model.corpus.vocabulary if word not in shown and word.startswith("theme"))
    counts = model.whole.topic_word[:, [model.whole.corpus.vocabulary.index_of(word)]].toarray().ravel()
    [first, *_] = reader.type("[name=q]", word).rows("#topics tbody")
    assert counts[int(first[0])] == counts.max()
    assert f"{word} {counts.max()} times" in first[1]
    for address in ("topic/99", "word/constructor", "__proto__", "word/%E0"):
        assert reader.go(address).text("h1").startswith("Not in this")


def test_an_exact_match_comes_before_commoner_words_that_hold_it(tmp_path, opened):
    model = authorless.fit(
        ["party party start art", "party start"], ids=["a", "b"], topics=1, sweeps=1, pretokenized=True
    )
    with authorless.open(model, browser=False) as workbench:
        for page in report_of(model, tmp_path), workbench.url:
            assert [row[0] for row in opened(page).go("words?q=art").rows("tbody")] == ["art", "party", "start"]


def test_names_typed_in_a_file_outlast_two_tabs_more_sweeps_and_a_colleagues_names(own_run, opened_in_each):
    labels = ["=1+1", "'=quoted", 'sea, "ships"; 海', HOSTILE]
    tabs = [opened_in_each(own_run / "report.html") for _ in range(2)]
    tabs[0].run("localStorage.clear()")
    for topic, label in enumerate(labels):
        assert tabs[topic % 2].go(f"topic/{topic}").type("[name=label]", label).text("h1") == label
    assert "kept in this browser" in tabs[1].type("[name=note]", "See page 3").text(".naming")

    authorless.resume(own_run, sweeps=110)
    authorless.report(own_run, labels={0: "Theirs", 5: "Law"})
    reader = tabs[0].reload()
    assert [reader.go(f"topic/{k}").text("h1") for k in (1, 2, 3, 5, 0)] == [*labels[1:], "Law", "Theirs"]
    assert reader.click("button", "Use mine").text("h1") == labels[0]

    file = reader.download("button", "Download names")
    assert not pl.read_csv(file, infer_schema=False)["label"].str.contains("^[=+@-]").any()
    assert run("report", own_run, "--labels", file).status == 0
    job = authorless.load(own_run).job
    assert (job.labels, job.annotations) == ({**dict(enumerate(labels)), 5: "Law"}, {3: "See page 3"})
    reader.run("localStorage.clear()")


def test_an_edited_copy_has_names_of_its_own(model, run_folder, tmp_path, opened):
    reader = opened(run_folder / "report.html").go("topic/0").type("[name=label]", "Mine")
    assert opened(report_of(model.edit(stem="english"), tmp_path)).go("topic/0").text("h1") != "Mine"
    reader.run("localStorage.clear()")


def test_a_name_shows_everywhere_and_a_saved_chart_is_ready_for_an_article(model, tmp_path, opened_in_each):
    name, topic = "The sea, its ships and all who sail in them, from the first page to the very last one", 2
    reader = opened_in_each(report_of(model.named({topic: f"{name}\x0b."}), tmp_path))
    assert reader.all("[data-figure=topic_map] text", "The sea, its")
    assert name in reader.click("[data-if=before_after] figure button", "Table").text("#baseline .values")
    saved = reader.go(f"topic/{topic}").download("[data-if=timeline] button", "SVG")
    assert re.fullmatch("topic-2-the-sea-.*-by-year.svg", saved.name)
    texts = list(ElementTree.parse(saved).getroot().itertext())
    assert {f"Topic 2: {name} .", "year", "Share of tokens"} <= set(texts)
    assert reader.download("[data-if=timeline] button", "PNG").read_bytes().startswith(b"\x89PNG")


def test_a_cell_of_a_document_leads_to_its_own_place_or_says_that_the_file_lacks_it(run_folder, opened_in_each):
    reader = opened_in_each(run_folder / "report.html").go("topic/0")
    passage = reader.text("figure:first-child blockquote")
    reader.click(".passages figcaption a")
    assert reader.address.startswith("#document/")
    assert passage in reader.text(".held")
    reader.go("document/shelf%2F51.txt?page=1")
    assert "does not hold page 1" in reader.text("#lacking")
    reader.go("document/shelf%2F0.txt").click("[data-figure=stretches] .role-mark path", nth=1)
    eventually(lambda: reader.address.startswith("#document/shelf%2F0.txt?page=2&topic="))


def test_markup_stays_text_and_passages_keep_their_wording_in_any_script(tmp_path, opened):
    word = "<img/src=x/onerror=alert(1)>"
    texts = [f"😀 {word} </script> 海洋 __proto__ {word}", "שלום עולם ספר", f"ship 海洋 {word}", "ship sea __proto__"]
    columns = {"source": [HOSTILE, "constructor"] * 2, "title": HOSTILE, HOSTILE: list("abab"), "^x.*$": list("ccdd")}
    table = pl.DataFrame({"text": texts, "id": [HOSTILE, "b", "c", "d"], **columns})
    model = authorless.fit(table, topics=1, sweeps=1, pretokenized=True, treatment="none").edit(stoplist=["sea"])
    with authorless.open(model, browser=False) as workbench:
        for page in report_of(model, tmp_path), workbench.url:
            reader = opened(page)
            assert reader.click("#stopped summary").texts("#stopped a") == ["sea"]
            reader.click("#topics tbody a")
            assert sorted(reader.texts("blockquote")) == sorted(texts)
            assert set(texts[0].split()) <= set(reader.texts("blockquote mark"))
            assert reader.texts("blockquote del") == ["sea"]
            assert reader.texts("blockquote:dir(rtl)") == [texts[1]]
            assert reader.choose("[name=by]", "meta_^x.*$").all("[data-figure=ranking] text", "d")
            assert reader.click("[data-each=ranked] a", word).text("h1") == word
            ActionChains(reader.browser).move_to_element(reader.find(".role-mark.mark-symbol path")).perform()
            assert HOSTILE in reader.find(".vg-tooltip", "Source").text
            assert reader.go("sources").click("tbody a", "script").text("h1") == HOSTILE
            assert reader.click("[data-each=works] a").text("h1") == HOSTILE
            assert reader.run("return document.images.length") == 0


def test_every_view_fits_a_phone(page, opened_in_each):
    reader = opened_in_each(page, width=360, height=700)
    views = "topic/0 sources source/Author%20aa words word/themeaaab documents document/shelf%2F0.txt methods overview"
    views += " search?q=themeaaab passages?topic=0 compare changes" * isinstance(page, str)
    clipped = (
        "return arguments[0].filter((e) => e.scrollWidth > e.clientWidth + 1).map((e) => e.outerHTML.slice(0, 200))"
    )
    for address in views.split():
        assert reader.go(address).find("article").get_attribute("data-view") == re.split("[/?]", address)[0]
        assert reader.run(clipped, reader.all("html, .scrolls, [data-figure]")) == [], address


def test_figures_follow_dark_mode(run_folder, opened):
    reader = opened(run_folder / "report.html")
    assert reader.all("[data-figure=trace] [stroke='#0072b2']")
    dark = {"features": [{"name": "prefers-color-scheme", "value": "dark"}]}
    reader.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", dark)
    assert reader.find("[data-figure=trace] [stroke='#56b4e9']")


def test_a_time_chart_breaks_at_an_empty_period_and_passes_over_an_undated_text(tmp_path, opened):
    years = ["1900", "1901", "1902", "1906", "1907", "n.d."]
    table = pl.DataFrame({"text": ["sea ship"] * 6, "id": list("abcdef"), "printed": years})
    reader = opened(report_of(authorless.fit(table, topics=1, sweeps=1, pretokenized=True), tmp_path)).go("topic/0")
    lines = reader.all("[data-figure=timeline] .mark-line path")
    assert [line.get_attribute("d").count("L") + 1 for line in lines] == [3, 2]


def test_a_report_without_sources_or_with_empty_topics_says_so(tmp_path, opened):
    model = authorless.fit(["a b", "a c", ""], ids=list("xyz"), topics=9, sweeps=5, pretokenized=True, treatment="none")
    reader = opened(report_of(model, tmp_path))
    assert "no known source" in reader.text()
    assert "No token has this topic" in reader.go(f"topic/{model.topics['tokens'].arg_min()}").text()
    assert "source" not in reader.go(f"topic/{model.topics['tokens'].arg_max()}").text("#lead")
    assert "used 2 times" in reader.go("word/a").text()
    assert "no topics" in reader.go("document/z").text()


def test_a_report_that_leaves_entries_out_says_so(tmp_path, opened, monkeypatch):
    for module, limit in (entry_tables, "SOURCES"), (entry_tables, "DOCUMENTS"), (word_tables, "WORDS"):
        monkeypatch.setattr(module, limit, 3)
    texts, sources = planted(sources=4, documents=5)
    reader = opened(report_of(authorless.fit(texts, sources=sources, topics=3, sweeps=5, treatment="none"), tmp_path))
    for kind in ("sources", "documents", "words"):
        assert re.search(rf"holds 3 of the \d+ {kind}", reader.go(kind).text())
        assert len(reader.rows("tbody")) == 3


def test_a_static_page_draws_its_figures_and_sorts_its_tables(tmp_path, opened_in_each):
    table = pl.DataFrame({"name": [HOSTILE, "b", "c"], "size": [900, None, 10_000]})
    chart = alt.Chart(table).mark_bar().encode(x="size", y="name")
    page = Page(HOSTILE, [Heading(HOSTILE), HOSTILE, Table(table), Figure(chart)])
    reader = opened_in_each(page.write(tmp_path / "p.html"))
    assert reader.browser.title == HOSTILE
    assert len(reader.all("svg .role-mark path")) == 2
    assert reader.click("th button", "size").rows("tbody") == [["c", "10,000"], [HOSTILE, "900"], ["b", ""]]
    assert reader.click("button", "Table").rows(".values tbody")[2] == ["c", "10000"]


def test_panels_stand_one_under_another_on_a_phone(tmp_path, opened):
    panel = alt.Chart(pl.DataFrame({"x": [1, 2]})).mark_point().encode(x="x").properties(width=240, height=40)
    page = Page("Panels", [Figure(alt.concat(panel, panel, panel, columns=3))]).write(tmp_path / "p.html")
    widths = [int(opened(page, width=width).find("svg").get_dom_attribute("width")) for width in (360, 1280)]
    assert widths[0] < 300 < 720 < widths[1]
