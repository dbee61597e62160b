import json

import pytest

from authorless.runtime.errors import UserError

RECORDS = [{"id": "007", "author": "Zoë", "text": "one\u2028two"}, {"id": 8, "author": "NA", "text": "three"}]
ROWS = [("007", "Zoë", "one\u2028two"), ("8", "NA", "three")]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\r\n\r\n" for record in RECORDS)
COLUMNS = {name: [record[name] for record in RECORDS] for name in RECORDS[0]}
SHAPES = {
    "lines.jsonl": LINES,
    "lines.json": LINES,
    "utf16.ndjson": LINES.encode("utf-16"),
    "array.json": json.dumps(RECORDS, indent=2),
    "array.jsonl": json.dumps(RECORDS),
    "wrapped.json": json.dumps({"count": 2, "results": RECORDS}),
    "by-id.json": json.dumps({r["id"]: {"author": r["author"], "text": r["text"]} for r in RECORDS}),
    "columns.json": json.dumps(COLUMNS),
    "pandas.json": json.dumps({name: dict(enumerate(values)) for name, values in COLUMNS.items()}),
    "split.json": json.dumps({"columns": list(COLUMNS), "data": [list(r.values()) for r in RECORDS]}),
    "nested.json": json.dumps([{"id": r["id"], "meta": {"author": r["author"]}, "Body": r["text"]} for r in RECORDS]),
}


@pytest.mark.parametrize("name", SHAPES)
def test_records_in_any_usual_shape_read_alike(read_all, write, name):
    assert read_all(write(name, SHAPES[name])).rows == ROWS


def test_nested_fields_are_named_with_dots(read_all, write):
    path = write("t.jsonl", '{"doc": {"words": "one"}, "meta": {"by": "a", "tags": ["x", "y"]}}\n')
    result = read_all(path, text="doc.words", source="meta.by")
    assert (result.texts, result.sources, result.table["meta.tags"][0]) == (["one"], ["a"], "x; y")


def test_odd_values_do_no_harm(read_all, write):
    lines = '{"id": 12345678901234567890123, "n": NaN, "text": "cut \\ud83d"}\n{"id": 2.0, "n": "x", "text": null}\n'
    result = read_all(write("t.jsonl", lines))
    assert (result.ids, result.texts) == (["12345678901234567890123", "2"], ["cut ?", ""])


def test_records_that_spell_their_text_field_differently_lose_nothing_quietly(read_all, write):
    with pytest.raises(UserError, match="'text' and 'body'"):
        read_all(write("t.jsonl", '{"text": "one"}\n{"body": "two"}\n'))


def test_a_list_named_tokens_is_tokens_and_a_list_of_paragraphs_is_text(read_all, write):
    tokens = read_all(write("t.jsonl", '{"tokens": ["a", "b"]}\n{"tokens": []}\n{"tokens": ["c"]}\n'))
    assert tokens.batches[0].tokens.to_list() == [["a", "b"], [], ["c"]]
    assert read_all(write("p.json", '{"text": ["It was late.", "He left."]}')).texts == ["It was late.\nHe left."]


@pytest.mark.parametrize("indent", [None, 1])
def test_a_large_array_is_streamed(read_all, write, small_batches, indent):
    records = [{"id": str(n), "text": f'say "{n}" é\n' * (n % 40)} for n in range(100)]
    result = read_all(write("t.json", json.dumps(records, indent=indent)))
    assert result.texts == [record["text"] for record in records]
    assert len(result.batches) > 5


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ('{"text": "one"}\n{"text": two}\n{"text": "three"}\n', "not valid JSON at line 2"),
        ('{"text": "one"}\n{"text": "tw', "not valid JSON at line 2"),
        ('[{"text": "one"},', "cut short"),
        ("[" * 100_000, "nested too deeply"),
        ('{"text": "x", "a":' + '{"a":' * 50 + "1" + "}" * 51, "nested more than 32"),
    ],
    ids=range(5),
)
def test_broken_json_is_refused_with_the_cause(read_all, write, content, complaint):
    with pytest.raises(UserError, match=complaint):
        read_all(write("t.json", content))


ARTICLES = [
    {"id": "a", "creator": ["Ann", "Bo"], "publicationYear": 1950, "unigramCount": {"Sea": 2, "ship,": 1}},
    {"id": "b", "abstract": "On law", "bigramCount": {"the law": 1}, "unigramCount": {f"w{n}": 1 for n in range(3000)}},
    {"id": "c", "creator": ["Cy"], "unigramCount": {}},
]


def test_constellates_records_are_counts_of_words(read_all, write):
    path = write("t.jsonl", "\n".join(map(json.dumps, ARTICLES)))
    result = read_all(path)
    assert result.table.columns == ["id", "source", "creator", "publicationYear", "abstract"]
    assert (result.ids, result.sources) == (["a", "b", "c"], ["Ann", None, "Cy"])
    counts = result.batches[0].counts.rows()
    assert (counts[:2], counts[-1], len(counts)) == ([(0, 1, "Sea", 2), (0, 1, "ship,", 1)], (2, 1, None, 0), 3003)
    assert read_all(path, text="abstract").texts == ["", "On law", ""]


def test_files_with_fields_of_their_own_share_a_table(read_all, write):
    paths = [write(f"f/{n:03}.json", json.dumps({"text": "a", f"k{n % 100}": n})) for n in range(300)]
    paths.append(write("f/last.json", json.dumps({"body": "b", "k1": "x"})))
    result = read_all(paths[0].parent)
    assert len(result.batches) == 2
    assert result.table["k1"].drop_nulls().to_list() == ["1", "101", "201", "x"]
    assert result.table["k2"].is_not_null().arg_true().to_list() == [2, 102, 202]
