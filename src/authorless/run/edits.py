"""What users do to a trained model: edits, the steps of a journal, and the map of topics that merges and drops make."""

import json
import numbers
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self
from weakref import WeakKeyDictionary

import msgspec
import numpy as np
from scipy import sparse

from authorless.data.arrays import Array, joined, positions
from authorless.data.corpus import Fate
from authorless.data.state import State
from authorless.runtime.errors import UserError

Topics = int | str | Iterable[int | str]  # 5, "3,7" or [3, 7]
Merges = Topics | Iterable[Topics]  # one group of topics, or several


class Edit(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A change to a trained model, as the options of `edit` that made it.

    Attributes:
        sweeps: how many the model had made at the time; None if that was not recorded and it has made more since.
        in_place: whether it was made in the run's own journal, and not in a copy.
    """

    dedupe: str | None = None
    stoplist: str | tuple[str, ...] | None = None
    stem: str | None = None
    treatment: str | None = None
    keep: str | tuple[str, ...] | None = None
    merge: tuple[tuple[int, ...], ...] = ()
    drop: tuple[int, ...] = ()
    sweeps: int | None = None
    in_place: bool = False

    def options(self) -> dict[str, Any]:
        """The options that were given, as JSON values."""
        options = msgspec.to_builtins(msgspec.structs.replace(self, sweeps=None, in_place=False))
        return json.loads(json.dumps(options))


class _Step(msgspec.Struct, frozen=True, tag_field="action", tag=str.lower):
    pass


class Name(_Step, frozen=True):
    """Name a topic. Empty text takes its name away."""

    topic: int
    text: str


class Note(_Step, frozen=True):
    """Replace a topic's note."""

    topic: int
    text: str


class Merge(_Step, frozen=True):
    """Merge topics into the first of them."""

    topics: tuple[int, ...]


class Drop(_Step, frozen=True):
    """Drop a topic with its tokens."""

    topic: int


class Stop(_Step, frozen=True):
    """Remove every token of some words."""

    words: tuple[str, ...]


Step = Name | Note | Merge | Drop | Stop


def topic_numbers(given: Topics | None, flag: str) -> tuple[int, ...]:
    """The topics that an option lists.

    >>> topic_numbers("3, 7", "--drop"), topic_numbers([5, "1,2"], "--drop")
    ((3, 7), (5, 1, 2))
    """
    if given is None:
        return ()
    if isinstance(given, Iterable) and not isinstance(given, str):
        return tuple(topic for item in given for topic in topic_numbers(item, flag))
    listed = str(given).replace(",", " ").split()
    if not listed or not all(item.isdecimal() and len(item) < 10 for item in listed):
        raise UserError(f"{flag} is {given!r}, but it takes the numbers of topics, as in {flag} 3,7.")
    return tuple(map(int, listed))


def merge_groups(given: Merges | None) -> tuple[tuple[int, ...], ...]:
    """The groups of topics that `--merge` lists.

    >>> merge_groups([3, 7]), merge_groups(["3,7", (1, 2)])
    (((3, 7),), ((3, 7), (1, 2)))
    """
    if given is None:
        return ()
    items: list[Any] = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    groups = [items] if items and all(isinstance(item, numbers.Integral) for item in items) else items
    return tuple(topic_numbers(group, "--merge") for group in groups)


@dataclass(frozen=True, eq=False)
class Grouping:
    """Where merges and drops have put each trained topic. No number is ever given to another topic.

    Attributes:
        target: for each trained topic, the topic that it counts as now, or −1 if it was dropped.

    >>> grouping = Grouping.of(5, [Edit(merge=((3, 1),), drop=(0,))])
    >>> grouping.target.tolist(), grouping.live.tolist()
    ([-1, 3, 2, 3, 4], [2, 3, 4])
    """

    target: Array

    @classmethod
    def of(cls, topics: int, edits: Iterable[Edit]) -> Self:
        """The map after some edits. One that names a topic that is not there is refused."""
        grouping = cls(np.arange(topics))
        for edit in edits:
            grouping._check(edit)
            target = grouping.target.copy()
            for first, *others in edit.merge:
                target[np.isin(target, others)] = first
            target[np.isin(target, edit.drop)] = -1
            grouping = cls(target)
        if not len(grouping.live):
            raise UserError("--drop would leave no topic. Keep at least one.")
        return grouping

    @property
    def live(self) -> Array:
        """The numbers of the topics that are still there."""
        return np.flatnonzero(self.target == np.arange(len(self.target)))

    @property
    def changed(self) -> bool:
        """Whether any topic has been merged or dropped."""
        return len(self.live) < len(self.target)

    def require(self, topic: int, flag: str) -> None:
        """Refuse a number that is no topic's, and say why."""
        if not 0 <= topic < len(self.target):
            cause = f"this run's topics are numbered from 0 to {len(self.target) - 1}"
        elif (now := self.target[topic]) != topic:
            cause = "it has been dropped" if now < 0 else f"it has been merged into topic {now}"
        else:
            return
        raise UserError(f"{flag} names topic {topic}, but {cause}. topics.csv lists the topics that there are.")

    def _check(self, edit: Edit) -> None:
        seen: set[int] = set()
        lists: list[tuple[str, Sequence[int]]] = [*(("--merge", group) for group in edit.merge), ("--drop", edit.drop)]
        for flag, topics in lists:
            if flag == "--merge" and len(topics) < 2:
                raise UserError("--merge needs two topics or more, with commas between them, as in --merge 3,7.")
            for topic in topics:
                self.require(topic, flag)
                if topic in seen:
                    raise UserError(f"Topic {topic} is merged or dropped twice. Name it once, as in --merge 3,7,9.")
                seen.add(topic)

    def applied_to(self, state: State) -> State:
        """A state with its tokens in their new topics, and without those of dropped ones.

        It has as many numbers as before. A merged topic has the sum of its parts' priors, and the others are empty.
        """
        if not self.changed:
            return state
        if (dropped := self.target < 0).any():
            state = _without_topics(state, dropped)
        kept, size = np.flatnonzero(~dropped), len(self.target)
        moves = sparse.csr_array((np.ones(len(kept), np.int32), (kept, self.target[kept])), shape=(size, size))
        topic = _looked_up(self.target.astype(np.uint16), state)
        grouped = replace(state, topic=topic, priors=state.priors.merged(self.target), carry={})
        if "topic_word" in vars(state):  # adding up its rows is far quicker than counting the tokens again
            vars(grouped)["topic_word"] = (moves.T.tocsr() @ state.topic_word).sorted_indices()
        if "page_topic" in vars(state):
            vars(grouped)["page_topic"] = (state.page_topic @ moves).sorted_indices()
        return grouped


_last_drop: WeakKeyDictionary[State, tuple[bytes, State]] = WeakKeyDictionary()


def _without_topics(state: State, dropped: Array) -> State:
    """A state without some topics' tokens. It takes passes over all tokens, so it is kept for the merges to come."""
    known, left = _last_drop.get(state, (None, state))
    if known != dropped.tobytes():
        left = state.follow(state.corpus.drop(_looked_up(dropped, state), Fate.DROPPED_TOPIC))
        words = positions(left.corpus.vocabulary, state.corpus.vocabulary)
        counts = (sparse.diags_array(~dropped, dtype=np.int64, format="csr") @ state.topic_word)[:, words]
        counts.eliminate_zeros()
        vars(left)["topic_word"] = counts.sorted_indices()
        _last_drop[state] = dropped.tobytes(), left
    return left


def _looked_up(by_topic: Array, state: State) -> Array:
    parts = (by_topic.take(state.topic[shard.tokens]) for shard in state.corpus.shards)
    return joined(parts, len(state.topic), by_topic.dtype)
