"""Compiled loops that compare runs of tokens. Document d is `word[starts[d]:starts[d + 1]]`, or up to `stops[d]`."""

import numpy as np

from authorless.data.arrays import Array
from authorless.runtime.compiled import kernel

_ODD = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_PLACE_BITS = np.uint64(40)
_PLACE = np.uint64((1 << 40) - 1)
_PROBES = 8
_RIVALS = 4


@kernel
def _mixed(digest: np.uint64, word: np.uint32) -> np.uint64:
    """A hash of a run of words, from that of the run without its last word."""
    value = (digest + np.uint64(word) + _ODD) * _ODD
    return (value ^ (value >> _HALF)) * _ODD


@kernel
def _shingle(word: Array, place: int, ordered: bool) -> np.uint64:
    """A hash of the pair of words at a place, or without word order, of the one word."""
    return _mixed(np.uint64(word[place]) << _HALF, word[place + ordered])


@kernel
def sketch(word: Array, starts: Array, ordered: bool, multipliers: Array, digests: Array, keys: Array) -> None:
    """Give each document a hash of all its words, and a column of MinHash keys that near copies tend to share."""
    least = np.empty(len(multipliers), np.uint32)
    for document in range(len(starts) - 1):
        least[:] = 0xFFFFFFFF
        digest = np.uint64(0)
        for place in range(starts[document], starts[document + 1]):
            digest = _mixed(digest, word[place]) if ordered else digest + _mixed(_ODD, word[place])
        for place in range(starts[document], starts[document + 1] - ordered):
            shingle = np.uint32(_shingle(word, place, ordered) >> _HALF)
            for i in range(len(least)):
                least[i] = min(least[i], np.uint32(shingle * multipliers[i]))
        digests[document] = digest
        for band in range(len(keys)):
            key = np.uint64(0)
            for i in range(band, len(least), len(keys)):
                key = _mixed(key, least[i])
            keys[band, document] = key >> _HALF


@kernel
def _allowance(shingles: int, ordered: bool) -> float:
    """How many of a text's distinct shingles a near copy may lack: a fifth, or in a short text one changed word's."""
    return min(shingles / 3, shingles / 5 + 2 * ordered)


@kernel
def _resembles(word: Array, starts: Array, stops: Array, longer: int, shorter: int, ordered: bool) -> bool:
    """Whether the shorter document has nearly all the shingles of the longer, as often.

    The allowance follows the distinct shingles, so long texts in a small vocabulary do not match by chance.
    """
    length = stops[longer] - starts[longer] - ordered
    missing = length - (stops[shorter] - starts[shorter] - ordered)
    if missing > _allowance(length, ordered):
        return False
    size = 16
    while size < 2 * length:
        size *= 2
    shingles, unmatched, distinct = np.zeros(size, np.uint64), np.zeros(size, np.int32), 0
    for document in (longer, shorter):
        for place in range(starts[document], stops[document] - ordered):
            shingle = _shingle(word, place, ordered) | np.uint64(1)
            slot = np.int64(shingle >> _HALF) & (size - 1)
            while shingles[slot] != 0 and shingles[slot] != shingle:
                slot = (slot + 1) & (size - 1)
            if document == longer:
                distinct += shingles[slot] == 0
                shingles[slot] = shingle
                unmatched[slot] += 1
            elif unmatched[slot] > 0:
                unmatched[slot] -= 1
            else:
                missing += 1
                if missing > _allowance(distinct, ordered):
                    return False
    return missing <= _allowance(distinct, ordered)


@kernel
def link(word: Array, starts: Array, stops: Array, ordered: bool, keys: Array, unlinked: Array, model: Array) -> None:
    """In a queue of documents, replace each `unlinked` one by one that it resembles, of those before it with its key.

    Each is compared with a few rivals only, so a huge bucket costs no more for each document than a small one.
    """
    rivals, met = np.empty(_RIVALS, model.dtype), 0
    for i in range(len(model)):
        if i > 0 and keys[i] != keys[i - 1]:
            met = 0
        if unlinked[i]:
            for rival in range(min(met, _RIVALS)):
                if _resembles(word, starts, stops, rivals[rival], model[i], ordered):
                    model[i] = rivals[rival]
                    break
        leader, known = model[i], False
        for rival in range(min(met, _RIVALS)):
            known |= rivals[rival] == leader
        if not known:
            rivals[met % _RIVALS] = leader
            met += 1


@kernel
def _anchor(word: Array, place: int, width: int) -> np.uint64:
    """A hash of `width` words if the least of them is the first or the last, else 0.

    That depends on the words alone, holds at 2 / `width` of all places, and at one in any `width` − 1 in a row.
    """
    scramble = np.uint32(0x9E3779B1)
    ends = min(np.uint32(word[place] * scramble), np.uint32(word[place + width - 1] * scramble))
    inner = np.uint32(0xFFFFFFFF)
    for i in range(place + 1, place + width - 1):
        inner = min(inner, np.uint32(word[i] * scramble))
    digest = np.uint64(0)
    if ends <= inner:
        for i in range(place, place + width):
            digest = _mixed(digest, word[i])
    return digest


@kernel
def anchors(word: Array, width: int, stride: int, places: Array, digests: Array) -> int:
    """List the place and the hash of one anchor in `stride`, and return their number."""
    count = 0
    for place in range(len(word) - width + 1):
        digest = _anchor(word, place, width)
        if digest != 0 and (stride == 1 or (digest >> _HALF) % np.uint64(stride) == 0):
            places[count], digests[count] = place, digest
            count += 1
    return count


@kernel
def _document_of(starts: Array, place: int, above: int) -> int:
    """The document that holds a place, of those before `above`."""
    document = 0
    while above - document > 1:
        middle = (document + above) // 2
        document, above = (middle, above) if starts[middle] <= place else (document, middle)
    return document


@kernel
def _shared_run(word: Array, starts: Array, document: int, place: int, origin: int, reach: int) -> tuple[int, int]:
    """How many words agree before (up to `reach`) and from two places, without leaving either's document."""
    other = _document_of(starts, origin, document)
    room = min(place - starts[document], origin - starts[other], reach)
    before = 0
    while before < room and word[place - before - 1] == word[origin - before - 1]:
        before += 1
    room = min(starts[document + 1] - place, starts[other + 1] - origin)
    after = 0
    while after < room and word[place + after] == word[origin + after]:
        after += 1
    return before, after


@kernel
def _recall(
    word: Array, starts: Array, document: int, place: int, reach: int, least: int, digest: np.uint64, table: Array
) -> tuple[int, int, int]:
    """An earlier document's place that shares a long run with this one, and the run's extent before and from it.

    If there is none, the extents are 0, and the table remembers this anchor: part of its hash, and its place.
    """
    tag = (digest >> _PLACE_BITS) | np.uint64(1)
    first = np.int64((np.uint64(np.uint32(digest >> np.uint64(8))) * np.uint64(len(table) - _PROBES)) >> _HALF)
    for slot in range(first, first + _PROBES):
        if table[slot] == 0:
            table[slot] = tag << _PLACE_BITS | np.uint64(place)
            break
        origin = int(np.int64(table[slot] & _PLACE))
        if table[slot] >> _PLACE_BITS == tag and origin < starts[document]:
            before, after = _shared_run(word, starts, document, place, origin, reach)
            if after > least // 2 and before + after >= least:
                return origin, before, after
    return 0, 0, 0


@kernel
def repeats(
    word: Array,
    starts: Array,
    searched: Array,
    places: Array,
    digests: Array,
    least: int,
    covered: int,
    table: Array,
    found: Array,
) -> int:
    """Find the runs of at least `least` words around some anchors that an earlier document has too.

    Only `searched` documents count, from the place `covered`, where the last run ended. Each run fills a row of
    `found` with its place, its earlier place and its length. Returns the number of rows.
    """
    width, count = least // 2 + 1, 0
    document = _document_of(starts, places[0], len(starts) - 1) if len(places) else 0
    for i in range(len(places)):
        place = places[i]
        while starts[document + 1] <= place:
            document += 1
        if place < covered or not searched[document] or place + width > starts[document + 1]:
            continue
        reach = max(place - max(covered, starts[document]), least - width)
        origin, before, after = _recall(word, starts, document, place, reach, least, digests[i], table)
        if after > 0:
            found[count, 0], found[count, 1], found[count, 2] = place - before, origin - before, before + after
            count, covered = count + 1, place + after
    return count
