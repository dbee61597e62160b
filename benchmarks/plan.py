"""What is measured. Nothing here imports a numerical library, so the process that starts the cases stays small."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

OURS = "authorless"
SAMPLERS = OURS, "study", "mallet", "tomotopy", "topica"
VARIATIONAL = "gensim", "scikit-learn"
PARTS = "train threads fit prepare infer variational formats commands".split()
SHAPES = {
    "novels": "100 novels, in pages",
    "courts": "1,208 court decisions, whole",
    "sotu": "State of the Union messages, in pages",
    "posts": "200,000 short documents, generated",
    "paper": "the paper's size, generated",
    "sample": "the bundled sample, in pages",
}


@dataclass(frozen=True)
class Case:
    """One measurement, made in a process of its own. `shape` may also be a number of tokens to generate."""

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


@dataclass(frozen=True)
class Plan:
    """How much to measure.

    Attributes:
        training: shape, topics and sweeps. Sweeps are a multiple of 10, after which Mallet logs its likelihood.
        patience: a sampler is stopped after this many times the fastest other peer's time.
        left_out: samplers that are not run at some number of topics or on some shape.
        variational: shape, topics, and the seconds that each tool may take.
        fits: shape, topics, sweeps and treatment; 0 and "" stand for the defaults.
        sizes: the tokens on which every command is timed.
    """

    training: tuple[tuple[str, int, int], ...]
    patience: float
    left_out: tuple[tuple[str, int | str], ...]
    books: str
    thread_sweeps: int
    variational: tuple[str, int, int]
    fits: tuple[tuple[str, int, int, str], ...]
    sizes: tuple[int, int]

    def cases(self, threads: int) -> Iterator[Case]:
        """Every case, the most telling first."""
        for shape, topics, sweeps in self.training:
            tools = (tool for tool in SAMPLERS if not {(tool, topics), (tool, shape)} & set(self.left_out))
            yield from (Case("train", shape, tool, topics, sweeps, threads) for tool in tools)
        for count in sorted({1, 2, threads}):
            yield Case("threads", self.books, OURS, 250, self.thread_sweeps, count)
        for shape, topics, sweeps, treatment in self.fits:
            yield Case("fit", shape, OURS, topics, sweeps, threads, treatment)
        # Mallet has one thread for these.
        tools = dict.fromkeys([("mallet", 1), (OURS, 1), (OURS, threads)])
        yield from (Case("prepare", self.books, tool, threads=count) for tool, count in tools)
        for variant in ("inference", "left-to-right"):
            yield from (Case("infer", self.books, tool, 250, 0, count, variant) for tool, count in tools)
        shape, topics, _ = self.variational
        yield from (Case("variational", shape, tool, topics, threads=threads) for tool in (OURS, *VARIATIONAL))
        yield Case("formats", str(self.sizes[1]), threads=threads)
        for variant in ("shell", "python"):
            yield from (Case("commands", str(size), OURS, 20, 50, threads, variant) for size in self.sizes)


FULL = Plan(
    training=(
        *((shape, topics, 200) for shape in ("novels", "courts", "sotu", "posts") for topics in (50, 250, 1000)),
        ("paper", 250, 200),
    ),
    patience=10,
    left_out=(),
    books="novels",
    thread_sweeps=200,
    variational=("novels", 100, 900),
    fits=(("novels", 0, 0, ""), ("paper", 250, 200, "")),
    sizes=(1_000_000, 10_000_000),
)
QUICK = Plan(
    training=(
        *(("novels", topics, 100) for topics in (50, 250, 1000)),
        *((shape, 100, 80) for shape in ("courts", "sotu", "posts")),
        ("paper", 250, 10),
    ),
    patience=1.05,
    left_out=(("tomotopy", 1000), ("tomotopy", "paper"), ("topica", "paper"), ("study", "paper")),
    books="novels",
    thread_sweeps=40,
    variational=("sotu", 50, 20),
    fits=(("novels", 0, 0, ""), ("paper", 250, 10, "loo-05")),
    sizes=(100_000, 1_000_000),
)
SMOKE = Plan(
    training=(("sample", 20, 10),),
    patience=10,
    left_out=(),
    books="sample",
    thread_sweeps=10,
    variational=("sample", 10, 2),
    fits=(("sample", 10, 10, "loo-05"),),
    sizes=(20_000, 40_000),
)
