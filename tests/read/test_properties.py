import contextlib
import csv
import io
import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from authorless.runtime.errors import UserError

AWKWARD = st.text("ab é水\"',;|\t\n\r\\\u2028", max_size=30)
TEXTS = st.lists(AWKWARD, min_size=1, max_size=6)


@pytest.fixture(scope="module")
def read_back(read_all, tmp_path_factory):
    folder = tmp_path_factory.mktemp("properties")

    def read_file(name, content, **options):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_all(folder / name, **options)

    return read_file


@pytest.mark.parametrize("delimiter", ",;\t|")
@given(texts=TEXTS, quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
def test_any_text_survives_a_csv_writer(read_back, delimiter, texts, quoting):
    texts, out = [f"a{text}" for text in texts], io.StringIO()
    csv.writer(out, delimiter=delimiter, quoting=quoting).writerows([("id", "text"), *enumerate(texts)])
    assert read_back("t.csv", out.getvalue()).texts == texts


@given(texts=st.lists(st.text("ab é\"',;|\\", max_size=20), min_size=1, max_size=6))
@example(texts=[';"', '";'])
def test_no_text_costs_an_unquoted_tsv_a_row(read_back, texts):
    lines = "".join(f"d{n}\ts{n % 2}\t{text} and more\n" for n, text in enumerate(texts))
    assert read_back("t.tsv", lines).texts == [f"{text} and more" for text in texts]


@given(texts=TEXTS, escaped=st.booleans())
def test_any_text_survives_json(read_back, texts, escaped):
    lines = [json.dumps({"text": text}, ensure_ascii=escaped) for text in texts]
    assert read_back("t.jsonl", "\n".join(lines)).texts == texts
    assert read_back("t.json", f"[{','.join(lines)}]").texts == texts


@pytest.mark.parametrize("suffix", ["csv", "tsv", "txt", "json", "html", "xml"])
@given(pieces=st.lists(st.sampled_from([*'{}[]":,\t\n<>\0é1', "text", "id", "<a>", '{"text":']), max_size=25))
def test_any_file_gives_documents_or_a_user_error(read_back, suffix, pieces):
    with contextlib.suppress(UserError):
        ids = read_back(f"t.{suffix}", "".join(pieces)).ids
        assert 0 < len(ids) == len(set(ids))
