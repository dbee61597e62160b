"""XML that lists other files: a `teiCorpus` that includes its texts, as ParlaMint's does, and METS."""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from authorless.read.decoding import whole_text
from authorless.read.files import File
from authorless.read.formats import markup, xml
from authorless.read.formats.markup import Element
from authorless.read.formats.tei_header import CorpusHeader
from authorless.read.limits import BadFileError
from authorless.read.reader import Listed, Request

_ROOT = re.compile(rb"<(?:\w+:)?(teiCorpus|mets)[\s>]")
_ISSUED = "//originInfo[not(@eventType = 'digitization')]/dateIssued"


def with_context(files: list[File], request: Request) -> tuple[list[File], list[Listed]]:
    """The files to read, each with what the lists among them say of it; and notes on what could not be included."""
    roots = [(file, kind) for file in files if (kind := _kind(file))]
    if not roots:
        return files, []
    found = _Listings(files, request)
    for file, kind in roots:
        with suppress(BadFileError):  # it is reported when it is read as a file of its own
            if kind == b"mets":
                found.describe_pages(file)
            elif _key(file.shown) not in found.done:
                found.include_texts(file, CorpusHeader())
    for key in found.done:  # ParlaMint has each sitting again, with its words tagged
        if key.endswith(".ana.xml") and key.replace(".ana.xml", ".xml") in found.done:
            found.spent.add(key)
    return [file for key, file in found.files.items() if key not in found.spent], found.notes


def _kind(file: File) -> bytes | None:
    if file.suffix in xml.SUFFIXES:
        with suppress(BadFileError):
            start = file.start().replace(b"\0", b"")  # in UTF-16 too
            return root[1] if (root := _ROOT.search(start)) else None
    return None


def _key(shown: str) -> str:
    return posixpath.normpath(re.sub(r"\.(?:gz|bz2|xz)$", "", shown).replace("\\", "/"))


class _Listings:
    """The input's files, by their paths, as the lists among them are followed.

    Attributes:
        done: those that a corpus has included, and its root.
        spent: those with nothing more to give.
    """

    def __init__(self, files: list[File], request: Request) -> None:
        self.files, self.encoding = {_key(file.shown): file for file in files}, request.encoding
        self.done: set[str] = set()
        self.spent: set[str] = set()
        self.notes: list[Listed] = []

    def describe_pages(self, mets: File) -> None:
        """Give the pages of a volume or an issue its title and date."""
        root = self._parsed(mets)
        columns = {"title": markup.words_at(root, "//titleInfo/title"), "date": markup.words_at(root, _ISSUED)}
        for link in root.xpath("//FLocat/@*[local-name() = 'href']"):
            key = _key(f"{posixpath.dirname(_key(mets.shown)) or '.'}/{unquote(link).removeprefix('file://')}")
            if key in self.files:
                self.files[key] = replace(self.files[key], context=columns)
                self.spent.add(_key(mets.shown))

    def include_texts(self, corpus: File, outer: CorpusHeader) -> None:
        """Give the texts that a corpus includes its header, once that has what it includes itself."""
        root, key = self._parsed(corpus), _key(corpus.shown)
        self.done.add(key)
        for link, part in self._included(corpus, root.xpath("teiHeader//include")):
            link.getparent().replace(link, self._parsed(part))
            self.spent.add(_key(part.shown))
        header = outer.with_header_of(root)
        self.files[key] = replace(corpus, context=header)
        for _, text in self._included(corpus, root.xpath("//teiCorpus/include")):
            if _key(text.shown) not in self.done:
                self.done.add(_key(text.shown))
                self.files[_key(text.shown)] = replace(text, context=header)
                if _kind(text) == b"teiCorpus":
                    self.include_texts(text, header)
            if root.find(".//text") is None:
                self.spent.add(key)

    def _included(self, corpus: File, links: list[Element]) -> Iterator[tuple[Element, File]]:
        """Only XML files at or below the corpus's own folder are ever opened."""
        seen = set()
        for link in links:
            path = posixpath.normpath(unquote(link.get("href", "")))
            shown = _key(posixpath.join(posixpath.dirname(_key(corpus.shown)), path))
            below = path.lower().endswith(xml.SUFFIXES) and not re.search(r"^/|^\.\./|[:\\\0]", path)
            file = self.files.get(shown) or self._beside(corpus, path, shown) if below else None
            if file is None or link.get("parse") == "text":
                heading = "Not included, being missing or not XML within the folder of the corpus that names them"
                self.notes.append(Listed(heading, path))
            elif shown not in seen:
                seen.add(shown)
                yield link, file

    def _beside(self, corpus: File, path: str, shown: str) -> File | None:
        """A file that the user gave only by naming the corpus."""
        folder = Path(corpus.path).parent.resolve()
        target = Path(os.path.realpath(folder / path))
        if corpus.unpacked or not target.is_relative_to(folder) or not os.path.isfile(target):  # noqa: PTH113
            return None
        name = posixpath.join(posixpath.dirname(corpus.name), path)
        return replace(corpus, path=str(target), shown=shown, name=name, size=target.stat().st_size, found=True)

    def _parsed(self, file: File) -> Element:
        return markup.parse_xml(whole_text(file, self.encoding))
