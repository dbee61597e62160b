"""Refuse a model that cannot fit in memory, before any time is spent on training it."""

from bisect import bisect
from dataclasses import dataclass, replace

import proclimits
import psutil

from authorless.data.corpus import Corpus
from authorless.runtime import parallel
from authorless.runtime.errors import UserError
from authorless.settings import TrainSettings
from authorless.train import grid_for, memory_needed


@dataclass(frozen=True)
class Limit:
    """A bound on this process's memory, and how much of it is taken apart from the sampler, in bytes."""

    name: str
    size: int
    taken: int


def limits(tokens: int) -> list[Limit]:
    """The limits in force. Other programs' memory is not counted, since they may give it up."""
    process = psutil.Process()
    use = process.memory_info()
    own = use.rss - getattr(use, "shared", 0)  # the system can drop the pages of mapped files
    found = [Limit("this machine has", psutil.virtual_memory().total, own)]
    if budget := proclimits.get_memory_budget():
        found.append(Limit("this container or job allows", budget.limit, own))
    if hasattr(process, "rlimit") and (cap := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
        # Mapped files do take address space, and two more will hold each token's topic.
        found.append(Limit("the cap on address space (ulimit -v) allows", cap, use.vms + 4 * tokens))
    return found


def require_memory(corpus: Corpus, settings: TrainSettings) -> None:
    """Raise an error with the estimate and the remedy, if the sampler's tables would pass a limit."""
    on_cluster = parallel.workers().client is not None and (settings.grid or grid_for(corpus)) > 1
    if on_cluster or settings.device == "gpu":
        return
    limit = min(limits(len(corpus.word)), key=lambda limit: limit.size - limit.taken)

    def needed(topics: int) -> int:
        return limit.taken + memory_needed(corpus, replace(settings, topics=topics))

    if (estimate := needed(settings.topic_count)) > limit.size:
        most = bisect(range(1, settings.topic_count), 0.9 * limit.size, key=needed)
        fewer = f"Use at most --topics {most}, raise" if most else "Raise"
        raise UserError(
            f"Training {settings.topic_count:,} topics on {len(corpus.word):,} tokens of {len(corpus.vocabulary):,} "
            f"words needs about {estimate / 1e9:.1f} GB of memory, but {limit.name} {limit.size / 1e9:.1f} GB. "
            f"{fewer} --min-docs to keep fewer words, or use a larger machine or a cluster (--scheduler)."
        )
