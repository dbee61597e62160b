"""Make a finished job of a model from elsewhere and its documents."""

import numpy as np

from authorless.interop.assigned import assigned_state
from authorless.interop.documents import Documents
from authorless.interop.foreign import Assignments, Distributions
from authorless.interop.sampled import sampled_state
from authorless.run.job import Job
from authorless.settings import Settings
from authorless.treat.subsample import NO_RATES


def audited(model: Assignments | Distributions, documents: Documents, settings: Settings) -> Job:
    """The job of a model that was trained elsewhere, untreated and with no sweep of ours."""
    if isinstance(model, Assignments):
        state, notes = assigned_state(model, documents)
    else:
        state, notes = sampled_state(model, documents, settings)
    corpus = state.corpus
    if idle := np.count_nonzero(corpus.by_document(corpus.lengths) == 0):
        notes += (f"{idle:,} of the corpus's {len(corpus.documents):,} documents have no token in the model.",)
    if len(corpus.sources()) < 2:
        notes += ("The corpus has fewer than two sources, so no topic is source-specific. Name them with --source.",)
    priors = {"alpha_sum": np.clip(state.priors.alpha_sum, 1e-6, 1e6), "beta": np.clip(state.priors.beta, 1e-6, 1e3)}
    settings = settings.changed(treatment="none", topics=state.topic_count, sweeps=0, **priors)
    return Job(corpus, settings, NO_RATES, state, notes=notes, imported=state.sha256())
