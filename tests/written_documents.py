"""The least file of each format that holds a given text, written from the format's specification."""

import io
import zipfile
import zlib

WORD = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)
OFFICE = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "text", "table"))
PICTURE = b"q 99 0 0 99 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI Q\n"


def printed(lines):
    """The content of a PDF's page that shows these lines."""
    escaped = (line.translate({ord(sign): f"\\{sign}" for sign in "\\()"}) for line in lines)
    shown = "".join(f"({line}) Tj T*\n" for line in escaped)
    return f"BT /F 10 Tf 12 TL 50 780 Td\n{shown}ET\n".encode("cp1252", "replace")


def pdf(*pages, catalog="", trailer=""):
    """A PDF of pages, each a text or the bytes of its content."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>".encode(),
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>".encode(),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for page in pages:
        content = zlib.compress(page if isinstance(page, bytes) else printed(page.split("\n")), 1)
        frame = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>/Contents %d 0 R>>"
        objects.append(frame % (len(objects) + 2))
        objects.append(b"<</Filter/FlateDecode/Length %d>>stream\n%s\nendstream" % (len(content), content))
    file, places = b"%PDF-1.7\n", b""
    for number, body in enumerate(objects, 1):
        places += b"%010d 00000 n \n" % len(file)
        file += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    size = len(objects) + 1
    ending = f"trailer\n<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{len(file)}\n%%EOF\n".encode()
    return file + b"xref\n0 %d\n0000000000 65535 f \n" % size + places + ending


def zipped(parts):
    """A zip archive of texts or bytes, by their names."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, part in parts.items():
            archive.writestr(zipfile.ZipInfo(name), part, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def docx_parts(body, **others):
    """The parts of a DOCX with this body, and with others such as `footnotes`."""
    standard = "http://schemas.openxmlformats.org"
    kind = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
    return {
        "[Content_Types].xml": f'<Types xmlns="{standard}/package/2006/content-types">'
        f'<Override PartName="/word/document.xml" ContentType="{kind}"/></Types>',
        "_rels/.rels": f'<Relationships xmlns="{standard}/package/2006/relationships"><Relationship Id="r1" '
        f'Type="{standard}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/>'
        "</Relationships>",
        "word/document.xml": f"<w:document {WORD}><w:body>{body}</w:body></w:document>",
    } | {f"word/{name}.xml": f"<w:{name} {WORD}>{part}</w:{name}>" for name, part in others.items()}


def run(text, style=""):
    """A run of text in a DOCX."""
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def odt_parts(body):
    """The parts of an ODT with this body."""
    text = f"<office:body><office:text>{body}</office:text></office:body>"
    return {
        "mimetype": "application/vnd.oasis.opendocument.text",
        "content.xml": f"<office:document-content {OFFICE}>{text}</office:document-content>",
    }


def epub_parts(*chapters, author="Jane Austen"):
    """The parts of an EPUB. Its chapters are stored and listed backwards, so that only its spine has their order."""
    numbers = range(len(chapters))
    items = "".join(f'<item id="c{n}" href="text/part%20{9 - n}.xhtml"/>' for n in reversed(numbers))
    spine = "".join(f'<itemref idref="c{n}"/>' for n in numbers)
    page = '<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><head><title/></head><body>{}</body></html>'
    return {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfiles><rootfile full-path="book/all.opf"/></rootfiles></container>',
        "book/all.opf": '<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/">'
        f"<metadata><dc:title>Emma</dc:title><dc:creator>{author}</dc:creator></metadata><manifest>{items}"
        f'<item id="toc" href="toc.xhtml" properties="nav"/></manifest><spine><itemref idref="toc"/>{spine}</spine>'
        "</package>",
        "book/toc.xhtml": page.format("<h1>Contents</h1>"),
    } | {f"book/text/part {9 - n}.xhtml": page.format(chapters[n]) for n in reversed(numbers)}


def tei(body, header="", author="", source=""):
    """A TEI document with these parts."""
    described = f"<fileDesc><titleStmt><title>T</title>{author}</titleStmt><sourceDesc>{source}</sourceDesc></fileDesc>"
    text = f"<text><body>{body}</body></text>"
    return f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader>{described}{header}</teiHeader>{text}</TEI>'


def alto(lines):
    """An ALTO page with these lines."""
    words = ("<SP/>".join(f'<String HPOS="1" VPOS="1" CONTENT="{word}"/>' for word in line.split()) for line in lines)
    block = "<TextBlock>" + "".join(f"<TextLine>{line}</TextLine>\n" for line in words) + "</TextBlock>"
    layout = f"<Layout><Page><PrintSpace>{block}</PrintSpace></Page></Layout>"
    return f'<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#">{layout}</alto>'


def page_xml(lines):
    """A page of PAGE XML with these lines."""
    region = "".join(f"<TextLine><TextEquiv><Unicode>{line}</Unicode></TextEquiv></TextLine>\n" for line in lines)
    return f'<PcGts><Page><TextRegion id="r">{region}</TextRegion></Page></PcGts>'


def hocr(*pages):
    """An hOCR file with these pages, each a list of lines."""
    html = "<html><head><title>scan.tif</title></head><body>"
    for lines in pages:
        words = ("\n".join(f"<span class='ocrx_word'>{word}</span>" for word in line.split()) for line in lines)
        html += "<div class='ocr_page'>" + "".join(f"<span class='ocr_line'>{w}\n</span>" for w in words) + "</div>"
    return html + "</body></html>"


def srt(lines):
    """Subtitles with a line for each second."""
    times = [f"{n // 3600:02}:{n // 60 % 60:02}:{n % 60:02}" for n in range(len(lines))]
    return "".join(f"{n + 1}\n{times[n]},000 --> {times[n]},900\n{line}\n\n" for n, line in enumerate(lines))


def vtt(lines):
    """The same in WebVTT."""
    return "WEBVTT\n\n" + srt(lines).replace(",000 -->", ".000 -->").replace(",900\n", ".900\n")


def message(body, sender="Ann Lee <Ann@example.org>", more="Content-Type: text/plain; charset=utf-8\n"):
    """An e-mail."""
    date = "Date: Tue, 14 Mar 2006 09:30:00 +0100"
    return f"From: {sender}\n{date}\nSubject: Whales\nMessage-ID: <1@example.org>\n{more}\n{body}\n"


def mbox(*messages):
    """A mailbox of e-mails."""
    return "".join(f"From ann@example.org Tue Mar 14 09:30:00 2006\n{each}\n" for each in messages)
