"""How a model shows itself in a notebook: its findings and topics, with no script."""

from authorless.reports import prose, topic_tables
from authorless.reports.html import templates
from authorless.run.results import Results

SHOWN_TOPICS = 100


def model_html(results: Results) -> str:
    """A few sentences, and a table of the first topics."""
    measures = results.topics.select("author_entropy", "share", "kind", "rank").hstack(topic_tables.flags(results))
    topics = topic_tables.names(results).hstack(measures).sort("rank")
    return templates.get_template("notebook.html").render(
        title=prose.title(results),
        sentences=[*prose.opening(results), *prose.findings(results)],
        notes=results.notes,
        topics=topics.head(SHOWN_TOPICS).to_dicts(),
        left_out=max(len(topics) - SHOWN_TOPICS, 0),
    )
