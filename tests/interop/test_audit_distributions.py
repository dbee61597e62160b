import numpy as np
import pytest
from support import MALLET, mallet_state, planted, run

import authorless
from authorless import UserError

CORPUS, WEIGHTS = MALLET / "corpus.tsv", MALLET / "topic-word-weights.txt"
TEXTS, SOURCES = planted(sources=3, documents=20, length=40, themes=2, theme_words=10, name_share=0.4)
TOKENS = [text.split() for text in TEXTS]


def agreement(model):
    return np.mean(model.state.topic == mallet_state().topic)


@pytest.mark.parametrize("layout", ["doc-topics.txt", "doc-topics-sparse.txt", "doc-topics-all-pairs.txt"])
@pytest.mark.parametrize("words", ["topic-word-weights.txt", "word-topic-counts.txt"])
def test_every_layout_gives_topics_near_those_of_the_state(layout, words):
    model = authorless.audit(corpus=CORPUS, doc_topics=MALLET / layout, topic_words=MALLET / words)
    assert agreement(model) > 0.8
    assert model.topics["source_specific"].to_list() == [True, True, False, False, False, False]


def test_the_layouts_of_infer_topics_and_of_2010_are_read(tmp_path):
    dense, pairs = ((MALLET / name).read_text() for name in ("doc-topics.txt", "doc-topics-all-pairs.txt"))
    rows = [line.split("\t") for line in pairs.splitlines()[1:]]
    old = "#doc source topic proportion ...\n" + "".join(f"{r[0]} null-source {' '.join(r[2:])}\n" for r in rows)
    states = set()
    for text in (dense, "#doc name topic proportion ...\n" + dense, old):
        (tmp_path / "theta").write_text(text)
        states.add(authorless.audit(corpus=CORPUS, doc_topics=tmp_path / "theta", topic_words=WEIGHTS).state.sha256())
    assert len(states) == 1


def test_priors_come_from_the_weights_and_from_keys_with_decimal_commas(tmp_path):
    (tmp_path / "keys").write_text((MALLET / "topic-keys.txt").read_text().replace("0.", "0,"))
    files = (
        "--doc-topics",
        MALLET / "doc-topics.txt",
        "--topic-word-weights",
        WEIGHTS,
        "--topic-keys",
        tmp_path / "keys",
    )
    assert run("audit", "--corpus", CORPUS, *files, "-o", tmp_path / "run").status == 0
    state = authorless.load(tmp_path / "run").state
    assert state.alpha == pytest.approx(mallet_state().alpha, abs=1e-5)
    assert state.beta == mallet_state().beta


def test_named_rows_are_matched_by_name(tmp_path):
    (tmp_path / "c.tsv").write_text("\n".join(reversed(CORPUS.read_text().splitlines())))
    model = authorless.audit(corpus=tmp_path / "c.tsv", doc_topics=MALLET / "doc-topics.txt", topic_words=WEIGHTS)
    assert model.documents.filter(id="ashby-00")["topic_2"].item() > 0.7


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("doc_topics", lambda text: text[:-40], "Line 60"),
        ("doc_topics", lambda text: text.replace("ashby-03", "other"), "'other' in the place of line 4"),
        ("topic_words", lambda text: text[: text.rindex("5\t")], "cut short"),
        ("topic_words", lambda text: text.replace("1\tstar", "1\tsun"), "Line 93"),
        ("topic_words", lambda text: "", "no counts"),
    ],
)
def test_damaged_tables_are_refused(tmp_path, name, change, cause):
    files = {"doc_topics": MALLET / "doc-topics.txt", "topic_words": WEIGHTS}
    (tmp_path / "changed").write_text(change(files[name].read_text()))
    with pytest.raises(UserError, match=cause):
        authorless.audit(corpus=CORPUS, **files | {name: tmp_path / "changed"})


def test_topics_are_drawn_in_proportion_to_theta_times_phi():
    arrays, options = ([[0.2, 0.8]], [[0.9, 0.1], [0.3, 0.7]]), {"vocabulary": ["sea", "law"]}
    model = authorless.audit(arrays, ["sea " * 20_000], **options)
    assert model.state.topic_tokens[0] / 20_000 == pytest.approx(0.18 / (0.18 + 0.24), abs=0.01)
    assert authorless.audit(arrays, ["sea " * 20_000], seed=1, **options).state.sha256() != model.state.sha256()


@pytest.mark.parametrize(
    ("theta", "phi", "words", "cause"),
    [
        ([[1, 0]], [[1, 1], [1, 0]], ["sea"], "φ has the shape"),
        ([[1, 0, 0]], [[1, 1], [1, 0]], ["sea", "law"], "θ has the shape"),
        ([[1, 0], [0, 1]], [[1, 1], [1, 0]], ["sea", "law"], "θ has 2 documents, but the corpus has 1"),
        ([[1, 0]], [[-1, -1], [-1, -2]], ["sea", "law"], "no logs"),
        ([[1, 0]], [[1, 1], [1, 0]], ["mer", "loi"], "not in this corpus"),
        ([[1, 0]], [[1, 1], [1, 0]], None, "vocabulary="),
    ],
)
def test_arrays_that_do_not_fit_are_refused(theta, phi, words, cause):
    with pytest.raises(UserError, match=cause):
        authorless.audit((theta, phi), ["sea and law"], vocabulary=words)


def test_arrays_in_another_order_than_the_corpus_are_pointed_out():
    state = mallet_state()

    def notes(shift):
        arrays = np.roll(state.theta(), shift, axis=0), state.phi()
        return " ".join(authorless.audit(arrays, CORPUS, vocabulary=state.corpus.vocabulary).notes)

    assert ["model's order" in notes(shift) for shift in (0, 1, 17)] == [False, True, True]


def assert_has_the_shares(model, theta):
    assert model.summary["tokens"] == 60 * 40
    assert np.abs(model.state.theta() - theta / theta.sum(axis=1, keepdims=True)).mean() < 0.03


def test_a_scikit_learn_pipeline_or_model_is_audited():
    pytest.importorskip("sklearn")
    from sklearn.decomposition import LatentDirichletAllocation
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.pipeline import make_pipeline

    pipeline = make_pipeline(CountVectorizer(), LatentDirichletAllocation(5, random_state=0)).fit(TEXTS)
    model = authorless.audit(pipeline, TEXTS, sources=SOURCES)
    assert_has_the_shares(model, pipeline.transform(TEXTS))
    counted = authorless.audit(pipeline[1], pipeline[0].transform(TEXTS), vocabulary=pipeline[0], sources=SOURCES)
    assert_has_the_shares(counted, pipeline.transform(TEXTS))
    assert (model.state.beta, counted.corpus.ordered) == (0.2, False)


def test_a_factorisation_fitted_in_single_precision_is_audited():
    pytest.importorskip("sklearn")
    from sklearn.decomposition import NMF
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline

    pipeline = make_pipeline(TfidfVectorizer(dtype=np.float32), NMF(2)).fit(["ahab sea", "law court"])
    model = authorless.audit(pipeline, ["ahab sea", "law court"], sources=["Melville", "Holmes"])
    assert sorted(model.topics["major_source"]) == ["Holmes", "Melville"]


def test_a_gensim_model_is_audited_alike_each_time():
    gensim = pytest.importorskip("gensim")
    words = gensim.corpora.Dictionary(TOKENS)
    lda = gensim.models.LdaModel([words.doc2bow(page) for page in TOKENS], 5, words, passes=5, random_state=0)
    first, second = (authorless.audit(lda, TOKENS, sources=SOURCES) for _ in range(2))
    assert_has_the_shares(first, lda.inference([words.doc2bow(page) for page in TOKENS])[0])
    assert first.state.sha256() == second.state.sha256()


def test_a_tomotopy_model_keeps_its_own_topics():
    tomotopy = pytest.importorskip("tomotopy")
    lda = tomotopy.LDAModel(k=5, rm_top=2, seed=1)
    for page in TOKENS:
        lda.add_doc(page)
    lda.train(30, workers=1)
    model = authorless.audit(lda, [*TOKENS[:9], [], *TOKENS[9:]], sources=[*SOURCES[:9], "Mute", *SOURCES[9:]])
    assert model.state.topic_tokens.tolist() == lda.get_count_by_topics().tolist()
    assert model.state.phi()[0].max() == pytest.approx(lda.get_topic_words(0)[0][1], rel=1e-4)
    assert model.documents["status"][9] == "empty"


@pytest.mark.filterwarnings("ignore")
def test_gensim_models_that_are_not_lda_are_refused_with_the_cure():
    gensim = pytest.importorskip("gensim")
    words = gensim.corpora.Dictionary(TOKENS)
    bags = [words.doc2bow(page) for page in TOKENS[:5]]
    for model in (
        gensim.models.HdpModel(bags, words, T=5, K=3),
        gensim.models.AuthorTopicModel(bags, 2, words, {"Ann": [0, 1], "Bo": [2, 3, 4]}),
    ):
        with pytest.raises(UserError, match=rf"{type(model).__name__} is not plain LDA.*\(theta, phi\)"):
            authorless.audit(model, TOKENS, sources=SOURCES)


@pytest.mark.parametrize(("kind", "weight"), [("LDAModel", "IDF"), ("LDAModel", "PMI"), ("CTModel", "ONE")])
def test_weighted_and_other_tomotopy_models_are_refused_with_the_cure(kind, weight):
    tomotopy = pytest.importorskip("tomotopy")
    model = getattr(tomotopy, kind)(k=3, tw=tomotopy.TermWeight[weight], seed=1)
    for page in TOKENS:
        model.add_doc(page)
    model.train(2, workers=1)
    with pytest.raises(UserError, match=r"is not plain LDA.*\(theta, phi\)"):
        authorless.audit(model, TOKENS, sources=SOURCES)
