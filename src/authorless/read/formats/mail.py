"""E-mail: a message in a file, or many in an mbox."""

import email
import re
from collections.abc import Iterator
from dataclasses import replace
from email import policy, utils
from email.message import Message
from functools import partial

from authorless.read import limits
from authorless.read.decoding import whole_text
from authorless.read.files import File
from authorless.read.formats import markup
from authorless.read.limits import BadFileError, NoTextError
from authorless.read.reader import ID, ORIGIN, SOURCE, TEXT, Contents, Record, Request, Rows, document

# The standard library's `mailbox` opens only paths, and also cuts at any line of a message that starts with "From".
_SEPARATOR = re.compile(rb"^From (?:[^\n]{0,300}\d:\d\d[^\n]{0,100}|-? ?\r?)\n(?=[!-9;-~]+:)", re.M)
_HEADER = re.compile(rb"(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*+)++")
_QUOTED_HTML = "//*[@type = 'cite' or @class[contains(., 'gmail_quote') or contains(., 'yahoo_quoted')]]"
_WROTE = "wrote|writes|schrieb|a écrit|escribió|ha scritto|escreveu|schreef|skrev"
_QUOTED = re.compile(
    rf"^(?:(?:On|Am|Le|El) .{{0,200}}\d:\d\d.{{0,200}}\n)?.{{0,300}}\b(?:{_WROTE})\b.{{0,100}}:\s{{1,9}}>.*|^>.*", re.M
)
# A signature, or the message that is answered or passed on, as Outlook and its like set it off.
_END = re.compile(
    r"^-- +$|^ ?-{2,} ?(?:Original Message|Forwarded (?:message|by)|Ursprüngliche Nachricht|Message d'origine)"
    r"|^\*?(?:From|Von|De|Da|Van) ?:.*\n\*?(?:Sent|Date|Gesendet|Envoyé|Enviad[oa]|Inviato|Verzonden)(?: el| em)? ?:",
    re.M | re.I,
)


def is_mail(start: bytes) -> bool:
    """Whether a file starts as an mbox does, or with the header of a message that was sent."""
    header = _HEADER.match(start)
    names = re.findall(rb"^(from|date|message-id):", header[0].lower(), re.M) if header else []
    return bool(_SEPARATOR.match(start)) or len(set(names)) == 3


def read(file: File, request: Request) -> Contents:
    """A document for each message, with what its sender wrote."""
    held, count = b"", 0
    for block in file.blocks():
        held += block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        held = held.removeprefix(b"\xef\xbb\xbf").lstrip()
        limits.check_document(len(held))
        if _SEPARATOR.match(held):
            starts = [found.start() for found in _SEPARATOR.finditer(held, max(1, len(held) - len(block) - 999))]
            if len(held) > limits.BATCH_BYTES and starts:
                yield partial(_messages, held[: starts[-1]], count, file, request)
                held, count = held[starts[-1] :], count + len(_SEPARATOR.findall(held, 0, starts[-1]))
    if not held.strip():
        raise NoTextError("it is empty.")
    if _SEPARATOR.match(held) and (count or file.suffix != ".eml"):
        yield partial(_messages, held, count, file, request)
    else:
        yield document(file, "", _message(held, file, request))


def _messages(content: bytes, before: int, file: File, request: Request) -> Iterator[Rows]:
    records: list[Record] = []
    for number, stored in enumerate(_SEPARATOR.split(content)[1:], before + 1):
        record = _message(stored.replace(b"\n>From ", b"\nFrom "), file, request)
        records.append({ID: f"{file.name.removesuffix(file.compression)}/{number}"} | record)
    yield Rows(records)


def _message(content: bytes, file: File, request: Request) -> Record:
    # The newer policy parses every header that it touches, which takes longer than all the rest.
    try:
        message = email.message_from_bytes(content, policy=policy.compat32)
        text = "\n".join(_bodies(message, file, request)).replace("\r\n", "\n")
    except RecursionError as error:
        raise BadFileError("its parts are nested too deep.") from error
    if not message.keys():
        raise BadFileError("it does not start with the header of an e-mail.")
    headers = {name.lower(): value[:2000] for name, value in message.raw_items()}
    name, address = _sender(headers.get("from", "")[:500])
    sender, sent = _decoded(address).lower() or None, utils.parsedate(headers.get("date"))
    return {
        TEXT: _QUOTED.sub("", _END.split(text, maxsplit=1)[0]).strip(),
        SOURCE: sender,
        ORIGIN: "the senders' addresses",
        "author": _decoded(name) or sender,
        "subject": _decoded(headers.get("subject", "")) or None,
        "date": sent and "{:04}-{:02}-{:02} {:02}:{:02}".format(*sent),
    }


def _sender(header: str) -> tuple[str, str]:
    """The name and the address, also where a comma is not quoted, or where an archive has written "at" for "@"."""
    if found := re.fullmatch(r"(?s)(.*)<([^<>]+)>\s*", header):
        return utils.unquote(found[1].strip()), found[2]
    return utils.parseaddr(re.sub(r"^(\S+) at (\S+ \()", r"\1@\2", header))


def _decoded(header: str) -> str:
    header = " ".join(header.encode(errors="surrogateescape").decode(errors="replace").split())
    return str(policy.default.header_factory("Subject", header)) if "=?" in header else header


def _bodies(part: Message, file: File, request: Request) -> Iterator[str]:
    """The text of a part and those inside it, without attachments, and in one form where it has several."""
    kind = part.get_content_type()
    if part.get_content_disposition() == "attachment":
        return
    if part.is_multipart() and kind.startswith("multipart/"):
        texts = ("\n".join(_bodies(inner, file, request)) for inner in part.get_payload() if isinstance(inner, Message))
        yield from [next(filter(str.strip, texts), "")] if kind == "multipart/alternative" else texts
    elif kind == "text/html":
        root = markup.parse_html(_text(part, file, request))
        for quoted in root.xpath(_QUOTED_HTML):
            quoted.clear(keep_tail=True)
            quoted.text = ">"
        yield markup.main_text(root)
    elif kind == "text/plain":
        text = _text(part, file, request)
        yield re.sub(r"(?<!--) \r?\n(?!>)", "", text) if str(part.get_param("delsp")).lower() == "yes" else text


def _text(part: Message, file: File, request: Request) -> str:
    content = part.get_payload(decode=True)
    assert isinstance(content, bytes)
    try:
        return content.decode(part.get_content_charset("ascii"))
    except (LookupError, ValueError):  # it is not in the encoding that it names, so it is read as any text file is
        own = replace(file, name="part", size=len(content), data=content)
    try:
        return whole_text(own, request.encoding)
    except BadFileError:  # one garbled message must not cost the whole mailbox
        return content.decode(errors="replace")
    finally:
        file.guesses.extend(own.guesses)
