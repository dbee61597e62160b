"""Subtitles and transcripts: SRT and WebVTT."""

import io
import re
from html import unescape
from itertools import pairwise

from authorless.read.decoding import whole_text
from authorless.read.files import File
from authorless.read.limits import BadFileError, NoTextError
from authorless.read.reader import Contents, Request, document

_UNSPOKEN = re.compile(r"\{\\[^{}]*\}|\[[^\[\]]*\]|^>>")  # styles, sounds such as [Music], and changes of speaker


def read(file: File, request: Request) -> Contents:
    """What is said, as one document. A line that stays on the screen while the next rolls in is taken once."""
    import webvtt
    from webvtt import errors

    source = whole_text(file, request.encoding).strip()
    if not source:
        raise NoTextError("it is empty.")
    try:
        kind = "vtt" if source.startswith("WEBVTT") else "srt"
        cues = webvtt.from_buffer(io.StringIO(source, newline=None), format=kind).captions
    except (errors.MalformedFileError, errors.MalformedCaptionError) as error:
        raise BadFileError(f"it is not laid out as SRT or WebVTT is ({error}).") from error
    if not cues:
        raise NoTextError("it has no captions, or is not laid out as SRT or WebVTT is.")
    said: list[str] = []
    shown: list[str] = []
    for earlier, cue in pairwise([cues[0], *cues]):
        lines = list(filter(None, (_UNSPOKEN.sub("", unescape(line)).strip() for line in cue.text.splitlines())))
        staying = _overlap(shown, lines)
        is_said_again = staying == len(lines) == 1 and cue.start > earlier.end
        if shown and lines[staying:] and lines[staying].startswith(f"{shown[-1]} ") and cue.start <= earlier.end:
            said.pop()  # live captions grow word by word
        said += lines[0 if is_said_again else staying :]
        shown = lines
    yield document(file, "\n".join(said))


def _overlap(earlier: list[str], later: list[str]) -> int:
    """How many lines end one caption and start the next. A screen has room for four."""
    if not later or later[0] not in earlier:
        return 0
    return next((count for count in (4, 3, 2, 1) if len(later) >= count and earlier[-count:] == later[:count]), 0)
