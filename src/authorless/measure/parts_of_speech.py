"""What a treatment takes from each part of speech (the paper's Figure 6)."""

import numpy as np
import polars as pl

from authorless.data.corpus import Corpus, Fate

# Penn Treebank tags, as in Extracted Features files, and Universal Dependencies tags.
GROUPS = {
    "proper nouns": "NNP NNPS NE PROPN".split(),
    "common nouns": "NN NNS NOUN".split(),
    "verbs": "VB VBD VBG VBN VBP VBZ MD VERB AUX".split(),
    "adjectives": "JJ JJR JJS ADJ".split(),
}
OTHER = "other"


def loss_by_part_of_speech(before: Corpus, after: Corpus) -> pl.DataFrame:
    """A row for each part of speech, counting only tokens that have a tag; no rows if none has.

    `tokens` counts those of `before`, and `removed` those of them that `after` lacks.
    """
    prepared = before.prepared
    counts = np.zeros((2, max(len(prepared.tag_names), 1)), np.int64)
    for shard in prepared.shards if prepared.tag is not None else ():
        for row, corpus in enumerate((before, after)):
            kept = prepared.tag[shard.tokens][corpus.fate[shard.tokens] == Fate.KEPT]  # type: ignore[index]
            counts[row] += np.bincount(kept, minlength=counts.shape[1])
    group_of = {tag: group for group, tags in GROUPS.items() for tag in tags}
    groups = np.array([group_of.get(tag.upper(), OTHER) if tag else "" for tag in prepared.tag_names or [""]])
    had, left = np.array([counts[:, groups == group].sum(axis=1) for group in (*GROUPS, OTHER)]).T
    table = pl.DataFrame({"part_of_speech": [*GROUPS, OTHER], "tokens": had, "removed": had - left})
    return table.filter(pl.col("tokens") > 0)
