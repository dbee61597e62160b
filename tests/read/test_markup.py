"""TEI, the XML of OCR, other XML, and web pages."""

import lzma
import re

import pytest
from written_documents import alto, hocr, tei, zipped

from authorless.runtime.errors import UserError


def test_alto_gives_each_word_of_the_page_once_and_mets_its_date(read_all, shared):
    folder = shared / "formats" / "ocr"
    source = lzma.decompress((folder / "0002647_18240217_0001.xml.xz").read_bytes()).decode()
    result = read_all(folder)
    assert result.ids == ["00000024.page.xml", "0002647_18240217_0001.xml"]
    words = source.count("<String ") - source.count('"HypPart2"')
    assert 0.99 * words < len(result.texts[1].split()) <= words
    assert "his Preleetions\nand Isaiah," in result.texts[1]
    assert "OmniPage" not in result.texts[1]
    assert result.table.select("title", "date").row(1) == ("The Statesman.", "1824-02-17")


def test_page_xml_gives_each_line_once_with_its_ligatures_as_letters(read_all, shared):
    (text,) = read_all(shared / "formats" / "ocr" / "00000024.page.xml.xz").texts
    assert text.count("Der Schnitheiß zu Oberrod, der Wirth Krebs") == 1
    assert not text.startswith("20")  # the page's number
    assert text.endswith("ſind bereits\nabgeho\u0364ret.")  # and not the catchword
    assert not re.search("[\ue000-\uf8ff]", text)


def test_page_xml_follows_its_reading_order_and_its_first_reading(read_all, write):
    def said(text, index=0):
        return f'<TextEquiv index="{index}"><Unicode>{text}</Unicode></TextEquiv>'

    order = "".join(
        f'<RegionRefIndexed index="{n}" regionRef="{name}"/>' for n, name in ((10, "a"), (9, "c"), (2, "b"))
    )
    page = f"""<PcGts><Page><ReadingOrder><OrderedGroup>{order}</OrderedGroup></ReadingOrder>
    <TextRegion id="h" custom="structure {{type:header;}}">{said("head")}</TextRegion>
    <TextRegion id="a"><TextLine>{said("tree", 2)}{said("three", 1)}</TextLine>{said("three")}</TextRegion>
    <TextRegion id="b">{said("one")}</TextRegion>
    <TextRegion id="c"><TextLine><Word>{said("two")}</Word></TextLine></TextRegion></Page></PcGts>"""
    assert read_all(write("a.xml", page)).texts == ["one\ntwo\nthree"]


def test_a_hyphen_in_alto_joins_the_halves(read_all, write):
    page = alto(["die Regie", "rung"]).replace("</TextLine>", '<HYP CONTENT="¬"/></TextLine>', 1)
    assert read_all(write("a.xml", page)).texts == ["die Regierung"]


@pytest.mark.parametrize("name", ["a.hocr", "a.html", "a.xml"])
def test_hocr_gives_lines_and_pages(read_all, write, name):
    (batch,) = read_all(write(name, hocr(["the con-", "stitution"], ["人 権", "of <b>s</b>eas"]))).batches
    assert [page.split() for page in batch.text[0].split("\f")] == [["the", "constitution"], ["人権", "of", "seas"]]
    assert batch.first_page.to_list() == [1]


def test_editions_are_dated_by_the_work(read_all, shared):
    result = read_all(shared / "formats" / "tei")
    assert result.table["date"].to_list() == ["1625.", "1706 [1705]", "1917", "1772"]
    assert result.sources[2:] == ["Georg Wilhelm Friedrich Hegel", "Gotthold Ephraim Lessing"]
    assert "Who […] their Humour" in result.texts[1]  # hi•s
    assert "my […] the Firſt Impreſſion" in " ".join(result.texts[1].split())


@pytest.mark.parametrize(
    ("source", "date"),
    [
        ("<bibl><editor>Göpfert</editor><date>1971</date></bibl>", None),
        ('<bibl type="digitalSource"><date>2008</date></bibl>', None),
        (
            '<bibl type="digitalSource"><date>2008</date></bibl><bibl type="firstEdition"><date>1816</date></bibl>',
            "1816",
        ),
        ('<bibl><date type="written" when="1771"/><date type="print" when="1772"/></bibl>', "1772"),
        ('<msDesc><history><origin><origDate notBefore="1410">s. xv</origDate></origin></history></msDesc>', "1410"),
    ],
)
def test_a_later_editions_year_is_no_date(read_all, write, source, date):
    assert (
        read_all(write("a.xml", tei("<p>so</p>", author="<author>L</author>", source=source))).table["date"][0] == date
    )


@pytest.mark.parametrize(
    ("body", "seen"),
    [
        ('Ma<g ref="char:EOLhyphen"/>\n <pb/>\n dam', "Madam"),
        ('a<g ref="#ct"/>or and <g ref="#x">ſ</g>o', "actor and ſo"),
        ('the Val<gap extent="2 letters">\n <desc>••</desc>\n</gap>ans came', "the […] came"),
        ('they<gap unit="word" quantity="3"/>came', "they […] came"),
        ("con<choice>\n <sic>ts</sic>\n <corr>st</corr>\n</choice>ant", "constant"),
        ("<choice><orig>loue</orig><orig>love</orig></choice>", "loue"),
        ("wh<subst>\n <del>i</del>\n <add>a</add>\n</subst>le", "whale"),
        ("the <app>\n <rdg>sea</rdg>\n <rdg>see</rdg>\n</app>s", "the seas"),
        ("the <app><rdg>see</rdg><lem>sea</lem><wit>A</wit></app>", "the sea"),
        ("<persName>Ann</persName><persName>Bo</persName>'s", "Ann Bo's"),
        ('<hi>hand-</hi>\n<fw>12</fw><lb break="no"/> some', "handsome"),
    ],
)
def test_tei_gives_what_a_reader_of_the_edition_sees(read_all, write, body, seen):
    letters = '<encodingDesc><charDecl><char xml:id="ct"><mapping>ct</mapping></char></charDecl></encodingDesc>'
    assert read_all(write("a.xml", tei(f"<p>{body}</p>", letters))).texts[0].split() == seen.split()


@pytest.mark.parametrize(
    ("author", "source", "column"),
    [
        ("<persName>Ann Lee</persName><persName>Bo Ek</persName>", "Ann Lee", "Ann Lee; Bo Ek"),
        ("Ann Lee</author><author>Bo Ek", "Ann Lee", "Ann Lee; Bo Ek"),
        ('<persName>Гоголь</persName><persName xml:lang="en">Gogol</persName>', "Гоголь", "Гоголь"),
        ("<persName><surname>Lee</surname><forename>Ann</forename></persName>", "Ann Lee", "Ann Lee"),
        ("<surname>Lee</surname>, <forename>Ann</forename>", "Lee, Ann", "Lee, Ann"),
    ],
)
def test_names_are_neither_run_together_nor_lost(read_all, write, author, source, column):
    result = read_all(write("a.xml", tei("<p>so</p>", author=f"<author>{author}</author>")))
    assert (result.sources[0], result.table["author"][0]) == (source, column)


def test_a_text_without_an_author_has_that_of_its_corpus(read_all, write):
    header = "<teiHeader><fileDesc><titleStmt><author>Ann</author></titleStmt></fileDesc></teiHeader>"
    corpus = f"<teiCorpus>{header}{tei('one')}{tei('two', author='<author>Bo</author>')}</teiCorpus>"
    assert read_all(write("a.xml", corpus)).rows == [("a.xml/1", "Ann", "one"), ("a.xml/2", "Bo", "two")]


def include(path):
    return f'<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="{path}"/>'


def sitting(day, *speeches):
    turns = (
        f'<u who="#{who}" ana="#regular"><seg>{said}<vocal><desc>Laughter</desc></vocal></seg></u>'
        for who, said in speeches
    )
    return tei(
        "<note>Chair</note>" + "".join(turns), f'<settingDesc><setting><date when="{day}"/></setting></settingDesc>'
    )


PARLIAMENT = {
    "root.xml": f"""<teiCorpus><teiHeader><particDesc>{include("people.xml")}<listOrg>
    <org xml:id="r" role="politicalParty"><orgName full="yes">The Reds</orgName><orgName full="abb">Red</orgName></org>
    <org xml:id="g" role="parliamentaryGroup"><orgName>Green</orgName></org><org xml:id="house" role="parliament"/>
    </listOrg></particDesc></teiHeader>{include("2019/a.xml")}{include("2021/b.xml")}</teiCorpus>""",
    "people.xml": """<listPerson><person xml:id="A"><persName><surname>Lee</surname><forename>Ann</forename></persName>
    <affiliation ref="#house"/><affiliation ref="#r" to="2020"/><affiliation ref="#g" from="2021-01-01"/></person>
    <person xml:id="B"><persName>Bo Ek</persName></person></listPerson>""",
    "2019/a.xml": sitting("2019-03-14", ("A", "Whales swim."), ("B", "Ships sail.")),
    "2021/b.xml": sitting("2021-05-01", ("A", "Courts hold.")),
}


@pytest.mark.parametrize("given", [["p"], ["p/root.xml"], ["p/root.xml", "p"], ["p.zip"]])
def test_parlamint_gives_each_speech_once_with_its_speaker_party_and_date(read_all, write, tmp_path, given):
    write("p.zip", zipped(PARLIAMENT))
    for name, content in PARLIAMENT.items():
        write(f"p/{name}", content)
    result = read_all([tmp_path / name for name in given])
    assert result.texts == ["Whales swim.", "Ships sail.", "Courts hold."]
    assert result.table.select("source", "party", "date").rows() == [
        ("Ann Lee", "Red", "2019-03-14"),
        ("Bo Ek", None, "2019-03-14"),
        ("Ann Lee", "Green", "2021-05-01"),
    ]


def test_nothing_is_included_from_outside_the_folder_of_the_corpus(read_all, write, tmp_path):
    outside = write("outside.xml", tei("private"))
    write("p/inside.xml", tei("public"))
    write("p/notes.txt", "private")
    (tmp_path / "p" / "link.xml").symlink_to(outside)
    links = ["../outside.xml", "%2E%2E/outside.xml", outside, outside.as_uri(), "link.xml", "notes.txt", "gone.xml"]
    root = write("p/root.xml", f"<teiCorpus>{''.join(map(include, [*links, 'root.xml', 'inside.xml']))}</teiCorpus>")
    result = read_all(root)
    assert result.texts == ["public"]
    assert "gone.xml" in result.notes


def test_xml_of_an_unknown_kind_is_named_and_a_description_is_no_text(read_all, write):
    write("in/a.xml", "<article><p>Wha<italic>les</italic></p></article>")
    write("in/b.xml", "<settings><option on='yes'/></settings>")
    mets = write("in/mets.xml", "<mets><name>docWorks</name></mets>")
    result = read_all(mets.parent)
    assert result.texts == ["Whales"]
    assert re.search(r"unknown kind \(<article>\).*a\.xml", result.notes)
    with pytest.raises(UserError, match="describes texts"):
        read_all(mets)


@pytest.mark.parametrize(
    ("page", "seen"),
    [
        ("<header>Site</header><p>Whales swim</p><aside>See also</aside><footer>Imprint</footer>", "Whales swim"),
        ("<article><header>Whales</header>swim</article><div role='navigation'>Home</div>", "Whales swim"),
        ("<p>Whales <b hidden>no</b><i style='display: none'>no</i><i aria-hidden='true'>no</i>swim", "Whales swim"),
        ("<header>Whales<p>swim far and wide", "Whales swim far and wide"),
        ("<div hidden><main>Whales swim</main></div><footer>Imprint</footer>", "Whales swim"),
        ("M<sup>r</sup> Lee<sup>12</sup> of<sup><a href='#a'>a</a></sup> CO<sub>2</sub>", "Mr Lee 12 of a CO2"),
        ("<ruby>人<rp>(</rp><rt>じん</rt><rp>)</rp></ruby>権", "人権"),
    ],
)
def test_html_gives_the_main_text(read_all, write, page, seen):
    assert read_all(write("a.html", page)).texts[0].split() == seen.split()
