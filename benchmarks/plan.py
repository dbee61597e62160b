"""What is measured. Nothing here imports a numerical library, so the process that starts the cases stays small."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

OURS = "authorless"
RELEASE = "last release"
PEERS = "mallet", "tomotopy", "topica"
SAMPLERS = OURS, *PEERS
VARIATIONAL = "gensim", "scikit-learn"
PARTS = "peers fit commands prepare infer threads variational formats".split()
SEEDS = "0", "1", "2"
TRIAL_SHARE = 0.1  # of a peer's sweeps, after which it is stopped if another was quicker

# The corpus that each shape is drawn from, how it is prepared, and what that gives.
SHAPES = {
    "pages": ("novels", {}, "pages of novels"),
    "documents": ("courts", {"page_words": 0}, "whole court decisions"),
    "posts": ("un", {"page_words": 30, "min_tokens": 3}, "UN speeches, cut every 30 words"),
}


@dataclass(frozen=True)
class Case:
    """One measurement, made in a process of its own.

    `shape` is one of `SHAPES` with the tokens to draw, as in `pages-350000`; or a corpus's name; or `paper` or a number
    of tokens, to generate.
    """

    part: str
    shape: str
    tool: str = OURS
    topics: int = 0
    sweeps: int = 0
    threads: int = 2
    variant: str = ""


@dataclass(frozen=True)
class Places:
    """Where inputs come from and are kept."""

    cache: Path
    shared: Path
    mallet: Path | None
    release: Path | None


@dataclass(frozen=True)
class Plan:
    """How much to measure.

    Attributes:
        tokens: at most so many of each shape, for the comparison with peers.
        sweeps: the peers' sweeps; a multiple of 100, so that Mallet logs the end of the trial too.
        variational: shape, topics, and the seconds that each tool may take.
        fits: shape and topics, where 0 stands for the default. The first is fitted with each seed, and by the release.
        sizes: the tokens on which every command is timed.
    """

    tokens: int
    topics: tuple[int, ...]
    sweeps: int
    books: str
    variational: tuple[str, int, int]
    fits: tuple[tuple[str, int], tuple[str, int]]
    sizes: tuple[int, int]

    def cases(self, threads: int) -> Iterator[Case]:
        """Every case. Peers come before us, as our further seeds stop at their likelihood."""
        for topics in self.topics:
            for shape in SHAPES:
                case = Case("peers", f"{shape}-{self.tokens}", OURS, topics, self.sweeps, threads)
                yield from (replace(case, tool=tool) for tool in PEERS)
                yield from (replace(case, variant=seed) for seed in SEEDS)
        small, large = (Case("fit", shape, OURS, topics, threads=threads, variant="0") for shape, topics in self.fits)
        yield from (*(replace(small, variant=seed) for seed in SEEDS), replace(small, tool=RELEASE), large)
        for variant in ("shell", "python"):
            yield from (Case("commands", str(size), OURS, 20, 50, threads, variant) for size in self.sizes)
        # Mallet has one thread for these.
        tools = dict.fromkeys([("mallet", 1), (OURS, 1), (OURS, threads)])
        yield from (Case("prepare", self.books, tool, threads=count) for tool, count in tools)
        for variant in ("inference", "left-to-right"):
            yield from (Case("infer", self.books, tool, 250, 0, count, variant) for tool, count in tools)
        for count in sorted({1, 2, threads}):
            yield Case("threads", f"pages-{10 * self.tokens}", OURS, 250, self.sweeps // 10, count)
        shape, topics, _ = self.variational
        yield from (Case("variational", shape, tool, topics, threads=threads) for tool in (OURS, *VARIATIONAL))
        yield Case("formats", str(self.sizes[1]), threads=threads)


FULL = Plan(
    tokens=350_000,
    topics=(50, 250, 1000),
    sweeps=1000,
    books="novels",
    variational=("sotu", 50, 20),
    fits=(("novels", 0), ("paper", 250)),
    sizes=(100_000, 1_000_000),
)
SMOKE = Plan(
    tokens=15_000,
    topics=(10,),
    sweeps=100,
    books="20000",
    variational=("20000", 10, 1),
    fits=(("20000", 10), ("40000", 10)),
    sizes=(20_000, 40_000),
)
