"""PDF, the files of word processors, e-books, captions and e-mail."""

import base64
import gzip
import os
import struct

import pytest
from written_documents import (
    PICTURE,
    docx_parts,
    epub_parts,
    mbox,
    message,
    odt_parts,
    pdf,
    printed,
    run,
    srt,
    zipped,
)

from authorless.prepare import prepare
from authorless.read import read
from authorless.runtime import parallel
from authorless.runtime.errors import UserError
from authorless.runtime.processes import ProcessDiedError, Processes
from authorless.settings import ComputeSettings, PrepareSettings, ReadSettings

BODIES = ["whales swim\nfar in the con-", "stitution of seas\nthey say", "", "ships sail\nat dawn", "courts\nhold so"]


@pytest.fixture
def pdf_here(monkeypatch):
    """Spare a test the start of a process."""
    monkeypatch.setattr(Processes, "call", lambda _, function, *arguments: function(*arguments))


def pages_of(path, **limits):
    settings = PrepareSettings(min_docs=0, min_tokens=0, max_doc_share=1, **limits)
    corpus = prepare(read(path, ReadSettings()), settings).prepared
    texts = corpus.text.of(range(len(corpus.page_number)))
    return [(number, " ".join(text.split())) for number, text in zip(corpus.page_number.tolist(), texts, strict=True)]


def test_a_pdf_keeps_its_pages_and_loses_its_running_heads(write):
    heads = [f"{n} A History of the Sea" if n % 2 else f"Chapter One {n}" for n in range(11, 16)]
    pages = [f"{head}\n{body}\nDownloaded in 2020" for head, body in zip(heads, BODIES, strict=True)]
    texts = ["whales swim far in the constitution", "of seas they say", "", "ships sail at dawn", "courts hold so"]
    assert pages_of(write("sea.pdf", pdf(*pages))) == list(enumerate(texts, 1))


def test_a_running_foot_is_found_behind_a_caption(read_all, write, pdf_here):
    pages = [f"{body}\nPage {n} of 4" for n, body in enumerate(["whales", "ships", "seas", "courts"], 1)]
    assert read_all(write("a.pdf", pdf(pages[0] + "\ncaption", *pages[1:]))).texts == [
        "whales\ncaption\fships\fseas\fcourts"
    ]


def test_pages_have_the_numbers_that_the_pdf_labels_them_with(write, pdf_here):
    write("in/a.pdf", pdf("preface", "whales", "ships", catalog="/PageLabels<</Nums[0<</S/r>> 1<</S/D/St 345>>]>>"))
    write("in/b.pdf", pdf("title", "preface", "courts", catalog="/PageLabels<</Nums[0<</S/r>> 2<</S/D>>]>>"))
    folder = write("in/c.txt", "plain\ftext").parent
    assert [number for number, _ in pages_of(folder)] == [344, 345, 346, -1, 0, 1, 1]
    assert pages_of(folder, page_words=0)[0] == (1, "preface whales ships")


def test_pages_that_are_alike_throughout_have_no_running_heads(read_all, write, pdf_here):
    form = "\n".join(f"question {letter}" for letter in "abcdefg")
    assert read_all([write("a.pdf", pdf(*[form] * 3)), write("b.pdf", pdf(*["one line"] * 3))]).texts == [
        "\f".join([form] * 3),
        "one line\fone line\fone line",
    ]


def test_real_pdfs_are_read_and_the_scan_is_named(read_all, shared):
    result = read_all(shared / "formats" / "pdf")
    english, french, japanese = (" ".join(text.split()) for text in result.texts)
    assert "the equal and inalienable rights of all members" in english
    assert "la reconnaissance de la dignité inhérente à tous les membres de la famille" in french
    assert "権利とを承認することは" in japanese  # the line ends inside 承認
    assert "lorem-ipsum-scan.pdf': it has no text layer: it is a scan" in result.notes


def test_scanned_pages_are_named_even_if_they_are_stamped(read_all, write, pdf_here):
    write("in/mixed.pdf", pdf("whales swim", PICTURE, ""))
    result = read_all(write("in/scan.pdf", pdf(*[PICTURE + printed(["Digitized by a library"])] * 3)).parent)
    assert result.ids == ["mixed.pdf"]
    assert "mixed.pdf (1 of 3)" in result.notes
    assert "scan.pdf': it has no text layer" in result.notes


def test_a_figure_among_the_texts_is_skipped(read_all, write, pdf_here):
    import vl_convert

    write("in/a.txt", "whales")
    drawing = '<svg xmlns="http://www.w3.org/2000/svg" width="99" height="99"><text y="20">Topic</text></svg>'
    result = read_all(write("in/themes.pdf", vl_convert.svg_to_pdf(drawing)).parent)
    assert result.texts == ["whales"]
    assert "it is a figure" in result.notes


LOCK = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>"
DRM = '<encryption><CipherReference URI="book/text/part%209.xhtml"/></encryption>'


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", pdf("whales", trailer=LOCK), "it is locked"),
        ("a.pdf", pdf("whales")[:200], "damaged, or is not a PDF"),
        ("a.pdf", b"<html>Please log in</html>", "damaged, or is not a PDF"),
        ("a.docx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "locked, or in Word's old format"),
        ("a.docx", zipped(docx_parts(run("whales")))[:300], "damaged"),
        ("a.docx", zipped(odt_parts("whales")), "not in the format DOCX"),
        ("a.docx", zipped(docx_parts("<w:p><w:r><w:drawing/></w:r></w:p>")), "no text"),
        ("a.odt", zipped(odt_parts("") | {"META-INF/manifest.xml": "<encryption-data/>"}), "it is locked"),
        ("a.epub", zipped(epub_parts("whales") | {"META-INF/encryption.xml": DRM}), "DRM"),
        ("a.rtf", rb"{\rtf1 whales and", "breaks off"),
        ("a.srt", b"whales", "not laid out as SRT"),
        ("a.eml", b"whales swim", "header of an e-mail"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_locked_and_broken_files_are_refused_with_the_cause(read_all, write, pdf_here, name, content, cause):
    with pytest.raises(UserError, match=f"{name}.*{cause}"):
        read_all(write(name, content))


@pytest.mark.parametrize(("name", "parts"), [("a.docx", docx_parts), ("a.odt", odt_parts), ("a.epub", epub_parts)])
def test_a_zip_bomb_is_refused_before_it_is_unpacked(read_all, write, name, parts):
    content = bytearray(zipped(parts("whales")))
    size = content.rindex(b"PK\x01\x02") + 24  # of the last part, as the archive's directory states it
    content[size : size + 4] = struct.pack("<I", 100 << 20)
    with pytest.raises(UserError, match="200 times as many"):
        read_all(write(name, bytes(content)))


def test_a_pdf_that_takes_too_much_memory_costs_no_other_file(read_all, write):
    write("in/a.pdf", pdf("whales"))
    write("in/b.pdf", pdf(b"0 0 1 1 re f\n" * 5_000_000))
    result = read_all(write("in/c.pdf.gz", gzip.compress(pdf("ships"))).parent, skip_bad_files=True)
    assert result.texts == ["whales", "ships"]
    assert "b.pdf': reading it takes over 512 MB of memory" in result.notes


def test_a_process_passes_on_errors_and_is_replaced_when_it_dies():
    with Processes() as processes:
        first = processes.call(os.getpid)
        with pytest.raises(ValueError, match="whale"):
            processes.call(int, "whale")
        assert processes.call(os.getpid) == first != os.getpid()
        with pytest.raises(ProcessDiedError):
            processes.call(os._exit, 3)
        assert processes.call(os.getpid) != first


def test_threads_give_the_same_documents_as_one(read_all, write, monkeypatch):
    monkeypatch.setattr("authorless.read.limits.BATCH_BYTES", 1)
    paths = [write(f"{n:02}.pdf", pdf(f"whale{'s' * n}")) for n in range(12)]
    with parallel.using(ComputeSettings(threads=2, progress=False)):
        assert read_all(paths).texts == [f"whale{'s' * n}" for n in range(12)]


def test_docx_gives_the_text_as_it_stands_and_then_its_notes(read_all, write):
    box = f"<w:txbxContent><w:p>{run('boxed')}</w:p></w:txbxContent>"
    raised = '<w:vertAlign w:val="superscript"/>'
    body = f"""<w:p>{run("Wha")}{run("les ", "<w:b/>")}<w:del><w:r><w:delText>never </w:delText></w:r></w:del>
    <w:ins>{run("often ")}</w:ins><w:moveFrom>{run("far ")}</w:moveFrom>{run("secretly ", "<w:vanish/>")}{run("swim")}
    {run("2", raised)}<w:r><w:footnoteReference w:id="1"/><w:tab/></w:r><w:moveTo>{run("far")}</w:moveTo>
    <w:r><mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent></w:r>
    <w:r><w:instrText>ADDIN ZOTERO_ITEM</w:instrText></w:r><w:hyperlink>{run("M")}{run("r", raised)}</w:hyperlink></w:p>
    <w:tbl><w:tr><w:tc><w:p>{run("one")}</w:p></w:tc><w:tc><w:p>{run("two")}</w:p></w:tc></w:tr></w:tbl>"""
    others = {name: f"<w:p>{run(name)}</w:p>" for name in ("footnotes", "endnotes", "header1", "comments")}
    result = read_all(write("a.docx", zipped(docx_parts(body, **others))))
    assert result.texts[0].split() == "Whales often swim 2 far boxed Mr one two footnotes endnotes".split()


def test_odt_gives_the_same(read_all, write):
    body = """<text:tracked-changes><text:deletion><text:p>never</text:p></text:deletion></text:tracked-changes>
    <text:p>Wha<text:span>les</text:span><text:s/>of<text:soft-page-break/>ten<text:note><text:note-citation>1
    </text:note-citation><text:note-body><text:p>footnote</text:p></text:note-body></text:note> swim<office:annotation>
    <text:p>comment</text:p></office:annotation><text:line-break/>far</text:p><table:table-row><table:table-cell>
    <text:p>one</text:p></table:table-cell><table:table-cell><text:p>two</text:p></table:table-cell></table:table-row>"""
    result = read_all(write("a.odt", zipped(odt_parts(body))))
    assert result.texts[0].split() == "Whales often swim far one two footnote".split()


def test_rtf_gives_the_same_in_its_own_code_page(read_all, write):
    link = r'{\field{\*\fldinst{HYPERLINK "https://example.org"}}{\fldrslt{\ul link}}}'
    content = (
        rf"{{\rtf1\ansi\ansicpg1251{{\header head}}\'ea\'e8\'f2 caf\u233? {{\deleted never }}{{\v secretly }}{link} "
        rf"swim {link}{{\footnote note}}\par one\cell two\cell\row {{\shp{{\*\shpinst{{\sp{{\sn a}}{{\sv 1}}}}"
        r"{\shptxt boxed}}{\shprslt boxed}} \u-10179?\u-8704? C:\\v}"
    )
    assert (
        read_all(write("a.rtf", content)).texts[0].split()
        == r"кит café link swim link note one two boxed 😀 C:\v".split()
    )


def test_an_epub_is_read_in_the_order_of_its_spine_under_its_author(read_all, write):
    book = zipped(epub_parts("<p>Handsome, <i>cle</i>ver</p>", "<p>and rich</p><aside>A note</aside>"))
    result = read_all(write("emma.epub", book))
    assert result.rows == [("emma.epub", "Jane Austen", "Handsome, clever\nand rich\nA note")]
    assert result.table["title"][0] == "Emma"


def test_subtitles_give_only_what_is_said(read_all, write):
    content = srt(["<i>Call me</i>\nIshmael.", "[Music]", r"{\an8}No.", "No.", "1851"]).replace("\n", "\r\n")
    assert read_all(write("a.srt", content.encode("utf-8-sig"))).texts == ["Call me\nIshmael.\nNo.\nNo.\n1851"]


def test_rolling_captions_give_each_line_once(read_all, write):
    cues = [
        " \ncall<00:00:00.500><c> me</c>",
        "call me\n ",
        "call me\nships &amp; seas",
        "<v Ann>ships &amp; seas\nend",
    ]
    timed = (f"cue-{n}\n00:0{n}.000 --> 00:0{n + 1}.000 align:start\n{cue}\n\n" for n, cue in enumerate(cues))
    content = "WEBVTT\nKind: captions\n\nNOTE by a machine\n\nSTYLE\n::cue { color: red }\n\n" + "".join(timed)
    assert read_all(write("a.vtt", content)).texts == ["call me\nships & seas\nend"]


def test_a_caption_that_grows_word_by_word_is_read_once(read_all, write):
    cues = (
        f"00:0{n}.000 --> 00:0{n + 1}.000\n{cue}\n\n" for n, cue in enumerate(["call", "call me", "call me now", "so"])
    )
    assert read_all(write("a.vtt", "WEBVTT\n\n" + "".join(cues))).texts == ["call me now\nso"]


@pytest.mark.parametrize(
    "body",
    [
        "Yes.\nGladly.\n\nOn Mon, 13 Mar 2006 at 10:00, Bo <bo@example.org>\nwrote:\n\n> Will you?\n>> Who?",
        "Bo wrote:\n> Will you?\nYes.\n> Gladly?\nGladly.\n-- \nAnn Lee, Harbour Office",
        "Yes. Gladly.\n\n -----Original Message-----\nFrom: Bo\n\nWill you?",
        "Yes. Gladly.\n\nVon: Bo\nGesendet: Montag\n\nWill you?",
    ],
)
def test_a_mail_has_only_what_its_sender_wrote(read_all, write, body):
    result = read_all(write("a.eml", message(body).replace("\n", "\r\n")), time="date")
    assert result.texts[0].split() == ["Yes.", "Gladly."]
    assert (result.sources, result.table["author"][0], int(result.table["time"][0])) == (
        ["ann@example.org"],
        "Ann Lee",
        2006,
    )


def test_a_mail_is_read_once_and_without_attachments(read_all, write):
    html = '<style>p {}</style><p>Größe</p><div class="gmail_quote">Bo wrote:<blockquote>Will you?</blockquote></div>'
    plain = "Content-Type: text/plain; charset=iso-8859-1\nContent-Transfer-Encoding: quoted-printable\n\nGr=F6=\n=DFe"
    rich = "Content-Type: text/html; charset=utf-8\nContent-Transfer-Encoding: base64\n\n"
    rich += base64.b64encode(html.encode()).decode()
    attached = "Content-Type: text/plain\nContent-Disposition: attachment\n\nminutes"
    mails = [
        message(f"--b\n{a}\n--b\n{b}\n--b--", "=?utf-8?q?Lee=2C_Zo=C3=AB?= <z@example.org>", kind)
        for a, b, kind in (
            (plain, rich, "Content-Type: multipart/alternative; boundary=b\n"),
            (rich, attached, "Content-Type: multipart/mixed; boundary=b\n"),
        )
    ]
    result = read_all(write("a.mbox", mbox(*mails)))
    assert result.rows == [("a.mbox/1", "z@example.org", "Größe"), ("a.mbox/2", "z@example.org", "Größe")]
    assert result.table["author"][0] == "Lee, Zoë"


@pytest.mark.parametrize("name", ["list.mbox", "Inbox"])
def test_a_mailbox_is_cut_only_between_messages(read_all, write, small_batches, name):
    bodies = [f"Letter {n}\n\nFrom the chair\nNote: one\n>From me" for n in range(60)]
    result = read_all(write(name, mbox(*map(message, bodies))))
    assert result.texts == [body.replace(">", "") for body in bodies]
    assert result.ids == [f"{name}/{n + 1}" for n in range(60)]


@pytest.mark.parametrize("end", ["\r", "\r\n"])
def test_the_senders_of_a_mailbox_are_found_however_they_are_written(read_all, write, end):
    senders = ["Lee, Ann <a@x.org>", '"Lee, Ann" <A@x.org>', "a at x.org (Lee, Ann)", "a@x.org (Lee, Ann)"]
    result = read_all(write("a.mbox", mbox(*(message("Yes.", sender) for sender in senders)).replace("\n", end)))
    assert result.table.select("source", "author").rows() == [("a@x.org", "Lee, Ann")] * 4


def test_a_file_without_a_suffix_is_mail_only_if_it_was_sent(read_all, write):
    memo = "From: Ann\nDate: 1850\n\nWhales."
    assert read_all([write("1", message("Whales.")), write("2", memo)]).texts == ["Whales.", memo]
