"""The arrays that the sampling kernels work on."""

from typing import NamedTuple

import numpy as np

from authorless.data.arrays import Array
from authorless.train.lanes import LANES

TURNS = 64  # tokens that random numbers are made for at a time
LOOK_AHEAD = 4  # tokens between asking for a page's counts and needing them

# Room for every topic that the settings allow, and a last place that stands for no topic.
TOPIC_PLACES = 10_080
EMPTY = (TOPIC_PLACES - 1) << 16

# Where the sampler stands in one block. With its arrays in the record, all lie at fixed distances from one address.
STREAM = np.dtype(
    [
        ("share", np.float32, TOPIC_PLACES),  # (n_kw + β) / (n_k + Vβ), for the current word
        ("inverse", np.float32, TOPIC_PLACES),  # 1 / (n_k + Vβ)
        ("totals", np.int64, TOPIC_PLACES),  # n_k
        ("for_lane", np.float32, TURNS),  # random numbers for the next tokens
        ("for_row", np.float32, TURNS),
        ("rows", np.float32, LANES),  # of a dense page: the row that each lane would choose
        ("token", np.uint64),
        ("run_end", np.uint64),  # the token after the current word's last
        ("next_run", np.uint64),
        ("last_run", np.uint64),  # the run after the block's last
        ("word_base", np.uint64),  # where the block's words start in the word table, in bytes
        ("word_at", np.uint64),  # where the current word's counts start, in cells of their own size
        ("first_drawn", np.uint64),  # the token that the first of those random numbers is for
        ("key", np.uint64),  # of the block's random numbers
        ("page_at", np.int64),  # where the current token's page has its counts
        ("list_size", np.int64),  # in whole vectors
        ("drawn", np.int64),  # a place among those counts
        ("topic", np.uint32),  # the token's, before the draw
        ("prior_mass", np.float32),  # Σ_k share[k] α_k
        ("narrow", np.bool_),  # whether the current word's counts are single bytes
        ("dense", np.bool_),  # whether the page's counts are a dense row
        ("live", np.bool_),
        ("padding", np.uint8, 29),  # to whole cache lines
    ],
    align=True,
)


class Tables(NamedTuple):
    """Tokens, sorted by block and then by word, and their counts. A run is a word's tokens in one block."""

    page: Array  # uint32, for each token: 2 × where its page's counts start, in vectors, + 1 if they are dense
    topic: Array  # uint16, for each token
    run_word: Array  # uint32, for each run: 2 × its word's row within its group, + 1 if that is narrow
    run_length: Array  # uint32
    page_rows: Array  # the page table, in the type of its dense rows: see `pages`
    page_lists: Array  # the same memory as uint32
    narrow: Array  # the word table as uint8: see `words`
    wide: Array  # the same memory as uint32
    long_lists: bool  # whether many lists are likely to pass one vector; only the speed depends on it
    # An entry for each vector of a row if all pages are dense, and else none. A tuple's length is part of its type, so
    # the kernels are compiled for that width, and without what lists need.
    dense_vectors: tuple[int, ...]


class Smoothing(NamedTuple):
    """The priors as 32-bit numbers. `alpha` is filled up with zeros to whole vectors."""

    alpha: Array
    beta: np.float32
    beta_sum: np.float32
    topics: int
