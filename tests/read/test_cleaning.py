"""What exports, publishers and printers put into a text."""

import polars as pl
import pytest

from authorless.read.cleaning import cleaned

START, END = (f"*** {edge} OF THE PROJECT GUTENBERG EBOOK EMMA ***" for edge in ("START", "END"))
ESSAY = "Digital editions wrap their books in a licence.\n" * 20


def clean(text):
    return cleaned(pl.Series(["Another text", text]))[1]


@pytest.mark.parametrize(
    ("printed", "meant"),
    [
        *((f"die Regie{hyphen}\nrung", "die Regierung") for hyphen in "-‐‑⸗⹀=¬\u00ad"),
        *((f"die Regie-{gap}rung", "die Regierung") for gap in ("\r", "\v", "\x85", "\u2028", " \r\n\r\n ")),
        ("die Regie\ufffeRung Regie\x02rung Regie¬ rung", "die Regie-Rung Regierung Regierung"),
        ("die Regie-\frung, die", "die Regierung,\f die"),
        ("die Regie-\n\n12\n\f\f13\nrung fiel", "die Regierung\f\f fiel"),
        ("ko\u0364n⸗\nnen Ge-\nſell-\nſchaft scho\u0364-\nne", "ko\u0364nnen Geſellſchaft scho\u0364ne"),
        ("biało-\n-czerwony 19th-\ncentury", "biało-czerwony 19th-century"),
        ("a pub- lic and Public house", "a public and Public house"),
        ("人類社会のすべての構成員の権利とを承\r\n認する", "人類社会のすべての構成員の権利とを承認する"),
    ],
)
def test_a_divided_word_is_one_word(printed, meant):
    assert clean(printed) == meant


@pytest.mark.parametrize(
    ("cell", "meant"),
    [
        ('<p>Lovely <strong>film</strong> <a href="x" rel="nofollow">trailer</a></p>', "Lovely film trailer"),
        ("Lovely<br /><br />film, if x <y and y> 3", "Lovely film, if x <y and y> 3"),
        ("&lt;p&gt;R&amp;amp;D isn&#39;t caf&eacute;&lt;/p&gt;", "R&D isn't café"),
        ("<div><style>p { color: red }</style><!-- no -->M<sup>r</sup> Lee<sup>2</sup></div>", "Mr Lee 2"),
        (r"It\u2019s\n\nnew \ud83d\ude00 it\xe2\x80\x99s", "It’s new 😀 it’s"),
        ("one_x000D_\ntwo it<U+2019>s", "one two it’s"),
        ("[quote=Bo]Lovely[/quote] [b]film[/b] [sic]", "Lovely film [sic]"),
    ],
)
def test_markup_and_escapes_in_a_cell_are_not_text(cell, meant):
    assert clean(cell).split() == meant.split()


@pytest.mark.parametrize(
    "text",
    [
        "Ein-\nund Ausfuhr, pre-\nand post-war, Ein- und Ausfuhr, a dash- then, x=\ny",
        "人権宣言\n前文",
        "He <laughs> wrote to <ann@example.org> that a<b and c>d, &c; AT&T",
        r"Saved in C:\new",
        r"where $\nu$ is small",
        f"{ESSAY}They open with\n{START}\nand so on.",
        f"They open with\n{START}\n{ESSAY}",
        f"{ESSAY}They have\n{START}\nand\n{END}\nas marks.",
        f"They close with\n{END}\n{ESSAY}",
    ],
    ids=lambda text: text[-25:],
)
def test_what_only_looks_like_these_stays(text):
    assert clean(text) == text


def test_pages_keep_their_count_when_gutenbergs_header_goes():
    text = f"The Project Gutenberg eBook of Emma\fTitle\f{START}Emma Woodhouse\n{END}\nLicence"
    assert clean(text) == "\f\fEmma Woodhouse"
