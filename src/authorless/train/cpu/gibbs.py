"""The Gibbs step. With the token itself left out of every count, a token of word w on page d takes topic k with

    p(k) ∝ (n_dk + α_k) · share[k],    share[k] = (n_kw + β) / (n_k + Vβ).

Tokens come word by word, so `share` is computed once for a run and then only adjusted. A dense page weighs all topics.
A page with a list weighs only its own, n_dk · share[k]; the rest, α_k · share[k], is kept as one sum and seldom drawn.

Weights lie in rows of one vector each. A draw picks a lane by its sum over the rows, and then a row in that lane.

Each step waits for the one before it, so a thread works on several blocks, its streams. While it changes the counts of
one, it draws for another, half a round away. Streams share nothing, and their number does not change the result.
Indices are unsigned where they can be, which spares the test for a negative one.
"""

from typing import Any

from numpy import float32, int64, uint64

from authorless.data.arrays import Array
from authorless.runtime.compiled import inlined
from authorless.train.cpu.barrier import peek
from authorless.train.cpu.tables import EMPTY, LOOK_AHEAD, TURNS, Smoothing, Tables
from authorless.train.draws import NOTHING, Uniforms, choose, two_uniforms
from authorless.train.lanes import LANES, LINE_BYTES
from authorless.train.vectors import (
    choose_lane,
    count_at_most,
    either,
    find_topic,
    find_unused,
    gather,
    is_at_most,
    itemsize,
    load,
    prefetch,
    spread,
    store,
    take_out,
    total,
)

Stream = Any  # a record of `tables.STREAM`


@inlined
def sample(streams: Array, sums: Array, tables: Tables, priors: Smoothing, stop: Array) -> None:
    """Draw a new topic for every token of the streams' blocks, unless `stop[0]` gets set. `sums` is scratch space."""
    live, count = True, uint64(len(streams))
    while live and not peek(stop):
        for stream in streams:
            stream.first_drawn, first = stream.token, stream.key + stream.token
            for turn in range(TURNS):
                stream.for_lane[turn], stream.for_row[turn] = two_uniforms(first + uint64(turn))
        for _ in range(TURNS - 1):
            live, other = False, count >> uint64(1)
            for stream in streams:
                if stream.live:
                    _put_back(stream, sums, tables, priors)
                _take_next(stream, tables, priors)
                live |= stream.live
                _draw(streams[other], sums, tables, priors)
                other = uint64(0) if other + uint64(1) == count else other + uint64(1)
            if not live:
                break


@inlined
def _draw(stream: Stream, sums: Array, tables: Tables, priors: Smoothing) -> None:
    if stream.live:
        turn = stream.token - stream.first_drawn
        uniforms = stream.for_lane[turn], stream.for_row[turn]
        if _all_dense(tables) or stream.dense:
            stream.drawn = _draw_from_row(stream, sums, tables, priors, uniforms)
        else:
            stream.drawn = _draw_from_list(stream, sums, tables, uniforms)


@inlined
def _take_next(stream: Stream, tables: Tables, priors: Smoothing) -> None:
    """Leave the stream's next token out of the counts, if it has one. A list loses the token as it is weighed."""
    token = stream.token
    if token == stream.run_end:
        stream.live = stream.next_run < stream.last_run
        if not stream.live:
            return
        _start_run(stream, tables, priors)
    topic, page = tables.topic[token], tables.page[token]
    stream.topic, stream.page_at, stream.dense = topic, _start(page), _all_dense(tables) or page & 1
    _fetch_ahead(tables, token, page & 1)
    if _all_dense(tables) or page & 1:
        tables.page_rows[uint64(_start(page) + topic)] -= 1
    _count(stream, tables, priors, topic, -1)


@inlined
def _fetch_ahead(tables: Tables, token: uint64, dense: bool) -> None:
    """Ask memory for what the next tokens will need. The processor does not foresee this for several streams."""
    prefetch(tables.page, token + 128)
    prefetch(tables.topic, token + 128)
    cells = len(tables.dense_vectors) * LANES if _all_dense(tables) else 2 * LANES
    at = _start(tables.page[token + uint64(LOOK_AHEAD)])
    for cell in range(0, cells, LINE_BYTES // itemsize(tables.page_rows)):
        prefetch(tables.page_rows, at + cell)
    if not _all_dense(tables) and (dense or tables.long_lists):
        prefetch(tables.page_rows, at + 2 * LANES)
        prefetch(tables.page_rows, at + 3 * LANES)


@inlined
def _draw_from_row(stream: Stream, sums: Array, tables: Tables, priors: Smoothing, uniforms: Uniforms) -> int:
    """A lane, and in `stream.rows` a row for each lane, in proportion to (n_dk + α_k) · share[k]."""
    at, width, mass = stream.page_at, _width(tables, priors), spread(-0.0)  # adding −0 costs nothing, unlike 0
    for k in range(0, width, LANES):
        mass = mass + (load(tables.page_rows, at + k) + load(priors.alpha, k)) * load(stream.share, k)
        store(sums, k, mass)
    targets, rows = mass * spread(uniforms[1]), spread(0)
    for k in range(0, width - LANES, LANES):
        rows = count_at_most(rows, load(sums, k), targets)
    store(stream.rows, 0, rows)
    return choose_lane(mass, -0.0, uniforms[0])


@inlined
def _draw_from_list(stream: Stream, sums: Array, tables: Tables, uniforms: Uniforms) -> int:
    """A place in the page's list, in proportion to n_dk · share[k]; or `NOTHING`, in proportion to the prior's mass."""
    entries, at, topic = tables.page_lists, stream.page_at, stream.topic
    first = mass = gather(stream.share, entries, at) * take_out(entries, at, topic)
    # Where lists often pass one vector, reading an empty second costs less than guessing wrongly that there is none.
    if tables.long_lists or entries[uint64(at + LANES - 1)] != EMPTY:
        mass = mass + gather(stream.share, entries, at + LANES) * take_out(entries, at + LANES, topic)
    size = 2 * LANES
    while entries[uint64(at + size - 1)] != EMPTY:
        store(sums, size, mass)
        mass = mass + gather(stream.share, entries, at + size) * take_out(entries, at + size, topic)
        size += LANES
    stream.list_size = size
    lane, targets = choose_lane(mass, stream.prior_mass, uniforms[0]), mass * spread(uniforms[1])
    row = is_at_most(first, targets, lane)
    while size > 2 * LANES:
        size -= LANES
        row += is_at_most(load(sums, size), targets, lane)
    return either(lane < LANES, row * LANES + lane, NOTHING)


@inlined
def _draw_from_prior(stream: Stream, sums: Array, alpha: Array) -> int:
    """A topic, in proportion to α_k · share[k]."""
    mass = spread(0)
    for k in range(0, len(alpha), LANES):
        mass = mass + load(alpha, k) * load(stream.share, k)
        store(sums, k, mass)
    return choose(mass, sums, len(alpha), two_uniforms(~(stream.key + stream.token)))


@inlined
def _put_back(stream: Stream, sums: Array, tables: Tables, priors: Smoothing) -> None:
    """Count the current token under the topic that was drawn, and move past it."""
    place, at, counts = stream.drawn, stream.page_at, tables.page_lists
    if _all_dense(tables) or stream.dense:
        drawn = int64(stream.rows[uint64(place) % uint64(LANES)]) * LANES + place if place < LANES else NOTHING
        topic = _or_stay(drawn, stream.topic, priors)
        tables.page_rows[uint64(at + topic)] += 1
    else:
        entry = EMPTY if place == NOTHING else counts[uint64(at + place)]
        if entry == EMPTY:
            topic = _or_stay(_draw_from_prior(stream, sums, priors.alpha), stream.topic, priors)
            place = _place_for(topic, counts, at, stream.list_size)
            entry = topic << 16 | counts[uint64(at + place)] & 0xFFFF
        counts[uint64(at + place)] = entry + 1
        topic = entry >> 16
    tables.topic[stream.token] = topic
    stream.token += uint64(1)
    _count(stream, tables, priors, topic, 1)


@inlined
def _or_stay(drawn: int, before: int, priors: Smoothing) -> int:
    """Once in some ten million draws, rounding picks a place that is no topic. The token then stays."""
    return drawn if uint64(drawn) < uint64(priors.topics) else int(before)


@inlined
def _place_for(topic: int, entries: Array, at: int, size: int) -> int:
    """A topic's place in a list; if it has none, the first unused place."""
    own = unused = size
    for row in range(size - LANES, -1, -LANES):
        own_lane, unused_lane = find_topic(entries, at + row, topic), find_unused(entries, at + row)
        own = either(own_lane < LANES, row + own_lane, own)
        unused = either(unused_lane < LANES, row + unused_lane, unused)
    return either(own < size, own, unused)


@inlined
def _count(stream: Stream, tables: Tables, priors: Smoothing, topic: int, change: int) -> None:
    """Change n_kw and n_k, and all that is kept of them."""
    k = uint64(topic)
    cell = stream.word_at + k
    if stream.narrow:
        tables.narrow[cell] = count = tables.narrow[cell] + change
    else:
        tables.wide[cell] = count = tables.wide[cell] + change
    stream.totals[k] = tokens = stream.totals[k] + change
    stream.inverse[k] = inverse = float32(1) / (float32(tokens) + priors.beta_sum)
    share = (float32(count) + priors.beta) * inverse
    if not _all_dense(tables):
        stream.prior_mass += priors.alpha[k] * (share - stream.share[k])
    stream.share[k] = share


@inlined
def _start_run(stream: Stream, tables: Tables, priors: Smoothing) -> None:
    run, width = stream.next_run, _width(tables, priors)
    stream.next_run += uint64(1)
    stream.run_end += tables.run_length[run]
    stream.narrow = tables.run_word[run] & 1
    at = int64(stream.word_base) + (tables.run_word[run] >> 1) * width
    if stream.narrow:
        _start_word(stream, tables.narrow, at, tables, priors)
    else:
        _start_word(stream, tables.wide, at >> 2, tables, priors)
    prefetch(tables.run_word, run + 32)
    prefetch(tables.run_length, run + 32)
    ahead = int64(stream.word_base) + (tables.run_word[stream.next_run] >> 1) * width
    for line in range(0, width, LINE_BYTES):
        prefetch(tables.narrow, ahead + line)


@inlined
def _start_word(stream: Stream, counts: Array, at: int, tables: Tables, priors: Smoothing) -> None:
    """Compute `share` and the prior's mass afresh."""
    mass = spread(0)
    for k in range(0, _width(tables, priors), LANES):
        share = (load(counts, at + k) + spread(priors.beta)) * load(stream.inverse, k)
        store(stream.share, k, share)
        mass = mass + load(priors.alpha, k) * share
    stream.word_at = at
    if not _all_dense(tables):
        stream.prior_mass = total(mass)


@inlined
def _all_dense(tables: Tables) -> bool:
    return len(tables.dense_vectors) > 0


@inlined
def _width(tables: Tables, priors: Smoothing) -> int:
    return len(tables.dense_vectors) * LANES if _all_dense(tables) else len(priors.alpha)


@inlined
def _start(page: int) -> int:
    """Where the counts of an entry of `Tables.page` start."""
    return (page >> 1) * LANES
