"""What the page says about a run as a whole. Its templates read these as `run.NAME`."""

from typing import Any

import polars as pl

from authorless.data.fates import Fate
from authorless.measure.convergence import trend
from authorless.measure.distinctive import one_source_bits
from authorless.reports import methods, overview_tables, prose
from authorless.reports.columns import Columns, shows_passages
from authorless.reports.marking import FATES
from authorless.reports.topic_tables import trend_column
from authorless.reports.word_tables import WordAccounts, reasons
from authorless.run.results import Results, column_suffix

GROUPS, GROUP_IDS = 20, 200  # of repeated text
STOPPED_WORDS, EXAMPLES = 1000, 10
_REPEATS = {"exact": "Exact copies", "near": "Near copies", "passages": "A passage"}

Facts = dict[str, Any]  # JSON values


def _by_loss(accounts: WordAccounts, fate: str) -> pl.Series:
    """The forms that lost tokens in one way, those that lost most first."""
    return accounts.entries.filter(fate=fate).sort("count", "form", descending=[True, False])["form"]


def _ledger(accounts: WordAccounts) -> list[Facts]:
    """What became of the tokens that were found: each step, how many it took, and some of the words."""
    summary, preparation = accounts.results.summary, accounts.results.corpus.preparation
    counts = {limit: lost.tokens for limit, lost in preparation.dropped.items()} | summary["tokens_removed_as"]
    counts["short"] = summary["tokens_on_short_pages"]
    steps = [
        {
            "step": reason[0].upper() + reason[1:],
            "tokens": counts[name],
            "examples": [] if name in ("duplicate", "short") else _by_loss(accounts, name).head(EXAMPLES).to_list(),
        }
        for name, reason in reasons(preparation).items()
        if counts.get(name)
    ]
    return [*steps, {"step": "Trained on", "tokens": summary["tokens"], "examples": []}]


def _repeats(results: Results) -> Facts:
    """The groups that take over a topic, then the largest. Their opening words are without those since stopped."""
    every, corpus, rows = results.repeats.groups, results.job.whole.corpus, []
    for group in every.sort(pl.col("topics").list.len() == 0, maintain_order=True).head(GROUPS).to_dicts():
        words = pl.Series((group["words"] or "").split() * shows_passages(results), dtype=pl.String)
        ids = group["ids"][:GROUP_IDS]
        rows.append(
            {name: group[name] for name in ("documents", "repeated_tokens")}
            | {"kind": _REPEATS[group["kind"]], "opening": " ".join(words.filter(corpus.index_of(words) >= 0))}
            | {"ids": ids, "unlisted": group["documents"] - len(ids), "taken": [{"topic": k} for k in group["topics"]]}
        )
    some = f" These are {len(rows)} of the {len(every):,} groups in duplicates.csv." * (len(rows) < len(every))
    return {"repeats": rows, "repeats_advice": prose.repeats_advice(results) + some}


def _baseline(results: Results) -> Facts:
    if results.baseline is None or results.summary["sources"] < 2:
        return {}
    before, after = results.summary["baseline"], results.summary
    measures = {
        f"source_specific_topics{column_suffix(column)}": "Source-specific topics" + f", by {column}" * bool(n)
        for n, column in enumerate(results.corpus.catalogue.source_columns)
    } | {"tokens": "Tokens trained on"}
    return {
        "baseline": [{"measure": name, "before": before[key], "after": after[key]} for key, name in measures.items()],
        "before_after": overview_tables.before_after_rows(results).to_dicts(),
        "successors": overview_tables.successors(results).to_dicts(),
    }


def _methods(results: Results) -> Facts:
    paragraph, summary = methods.paragraph(results), results.summary
    settings = {
        name.replace("_", "-"): methods.shown_setting(name, value) for name, value in results.settings.stored().items()
    }
    return {
        "paragraph": paragraph,
        "references": methods.references(paragraph),
        "settings": [{"setting": name, "value": value} for name, value in (settings | summary["versions"]).items()],
        "checksum": summary["state_sha256"],
    }


def facts(columns: Columns, accounts: WordAccounts, mapped: int) -> Facts:
    """Everything but the tables, for a run that has so many topics on its map."""
    results = columns.results
    summary, corpus, stopped = results.summary, results.corpus, _by_loss(accounts, Fate.STOPPED.name.lower())
    curve, cutoff = prose.rate_captions(results)
    return {
        "identity": results.job.identity,
        "title": prose.title(results),
        "opening": prose.opening(results),
        "findings": " ".join(prose.findings(results)),
        "source_count": summary["sources"],
        "compares_sources": summary["sources"] > 1,
        "source_columns": list(corpus.catalogue.source_columns),
        "other_columns": len(corpus.catalogue.source_columns) > 1,
        "columns": columns.varied,
        "trend": (name := trend_column(columns)) and ("Over time" if name == "time" else f"By {name}"),
        "mapped": mapped * (mapped < (results.topics["tokens"] > 0).sum()),
        "one_source_bits": one_source_bits(summary["sources"]),
        "curve_caption": curve,
        "cutoff_caption": cutoff,
        "fates": [FATES.get(fate, "") for fate in sorted(Fate)],
        "shows_text": shows_passages(results),
        "why_no_text": "This report holds no running text."
        if corpus.ordered
        else "The text came as counts of words, so there is no passage to show.",
        "ledger": _ledger(accounts),
        "stopped": stopped.head(STOPPED_WORDS).to_list(),
        "stopped_count": len(stopped),
        "remarks": [*(f"After training, {edit}." for edit in methods.edits(results.job)), *summary["notes"]],
        "note_count": len(summary["notes"]),
        "trace": overview_tables.trace_rows(results).to_dicts(),
        "advice": prose.training_advice(results),
        "unsettled": trend(results.job.trained, results.settings.train) in ("rising", "falling"),
        **_repeats(results),
        **_baseline(results),
        **_methods(results),
    }
