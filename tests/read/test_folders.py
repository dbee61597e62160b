import gzip
import io
import json
import shutil
import tarfile
import zipfile

import pytest

import authorless
from authorless.read import read
from authorless.runtime import parallel
from authorless.runtime.errors import UserError
from authorless.settings import ComputeSettings, ReadSettings

BOOKS = [("Brontë A/agnes.txt", "Brontë A", "one"), ("austen/early/susan.txt", "austen", "two")]
BOOKS += [("austen/emma.txt", "austen", "three")]


@pytest.fixture
def books(write, tmp_path):
    for name, _, text in BOOKS:
        write(f"my books/{name}", text)
    return tmp_path / "my books"


def test_sources_are_subfolders_or_else_files(read_all, books):
    result = read_all(books)
    assert (result.rows, result.catalogue.source_origin) == (BOOKS, "subfolders")
    result = read_all(books / "Brontë A")
    assert (result.rows, result.catalogue.source_origin) == ([("agnes.txt", "agnes", "one")], "file names")


def test_several_flat_folders_are_each_a_source(read_all, books):
    assert read_all([books / "Brontë A", books / "austen" / "early"]).sources == ["Brontë A", "austen/early"]


@pytest.mark.parametrize("pattern", ["**/*.txt", "**"])
def test_a_pattern_reads_like_its_folder(read_all, books, pattern):
    assert sorted(read_all(f"{books}/{pattern}").rows) == BOOKS


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "xztar"])
@pytest.mark.parametrize("wrapped", [False, True])
def test_an_archive_reads_like_its_folder(read_all, books, tmp_path, kind, wrapped):
    archive = shutil.make_archive(tmp_path / "all", kind, *((tmp_path, books.name) if wrapped else (books,)))
    assert read_all(archive).rows == BOOKS


def test_a_zipped_text_in_a_folder_is_that_text(read_all, books):
    with zipfile.ZipFile(books / "austen" / "zed.zip", "w") as archive:
        archive.writestr("zed.txt", "four")
    assert read_all(books).rows == [*BOOKS, ("austen/zed.txt", "austen", "four")]


def test_a_missing_path_is_an_error_at_once(books):
    for inputs in ("no such folder", [str(books), "no such folder"], ["novles"], ["my speeches.csv"], f"{books}/*.x"):
        with pytest.raises(UserError, match="There is no file or folder"):
            read(inputs, ReadSettings())


def test_only_the_texts_are_read_and_the_rest_is_listed(read_all, write, books):
    others = [".DS_Store", "austen/._emma.txt", "austen/cover.jpg", "README.md", "austen/blob", "_SUCCESS"]
    for name in others:
        write(f"my books/{name}", bytes(range(256)))
    write("my books/list.csv", "file,author\nemma.txt,Austen\n")
    for name in ("summary.json", "report.html", "model/authorless.json"):
        write(f"my books/run/{name}", "{}")
    result = read_all(books)
    assert result.rows == BOOKS
    assert all(name.rpartition("/")[2] in result.notes for name in [*others, "list.csv", "what authorless wrote"])


def test_a_folder_without_texts_says_what_it_skipped(read_all, write):
    with pytest.raises(UserError, match=r"no documents.*a\.tif"):
        read_all(write("scans/a.tif", "II*").parent)


def test_a_file_beside_the_subfolders_is_not_one_more_source(read_all, write, books):
    write("my books/zz.txt", "four")
    result = read_all(books)
    assert result.sources[-1] is None
    assert "zz.txt" in result.notes


def test_a_table_beside_the_subfolders_changes_nothing_about_them(read_all, write, books):
    table = write("t.csv", "id,speaker,text\n1,Ann,four\n")
    for options in ({}, {"source": "speaker"}):
        assert read_all([books, table], **options).rows == [*BOOKS, ("1", "Ann", "four")]


def test_no_file_is_read_twice(read_all, books):
    try:
        (books / "austen" / "loop").symlink_to(books)
    except OSError:
        pytest.skip("needs symbolic links")
    assert sorted(read_all([books, books / "austen" / "emma.txt", books]).texts) == ["one", "three", "two"]


GERMAN = "Die Größe des Hauses überraschte die Gäste. "
FRENCH = "L’été dernier, le garçon a mangé une crème brûlée. "
ENGLISH = "It is a truth universally acknowledged, that a single man must be in want of a wife. "


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
def test_western_texts_are_decoded_whether_short_or_long(read_all, write, encoding):
    texts = ["Größe", GERMAN, GERMAN * 3000, "un café", FRENCH, FRENCH * 3000, "It’s “fine” — really"]
    texts += [ENGLISH * 5000 + "Größe", ENGLISH + "£5", "the naïve Brontë"]
    paths = [write(f"{number}.txt", text.encode(encoding)) for number, text in enumerate(texts)]
    result = read_all(paths)
    assert result.texts == texts
    assert ("Read as cp1252" in result.notes) == (encoding == "cp1252")


def test_an_encoding_that_is_given_is_used_and_checked(read_all, write):
    path = write("a.txt", "Größe".encode("cp850"))
    assert read_all(path, encoding="cp850").texts == ["Größe"]
    with pytest.raises(UserError, match=r"a\.txt.*not all in the encoding utf-8"):
        read_all(path, encoding="utf-8")
    with pytest.raises(UserError, match="--encoding is 'klingon'"):
        read_all(path, encoding="klingon")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("b.txt.gz", gzip.compress(b"x" * 99)[:-9]),
        ("b.json", "{"),
        ("b.xml", "<a>"),
        ("b.zip", "PK"),
        ("b.txt", bytes(99)),
    ],
    ids=range(5),
)
def test_a_corrupt_file_is_named_and_may_be_skipped(read_all, write, books, name, content):
    write(f"my books/austen/{name}", content)
    with pytest.raises(UserError, match=f"{name}.*--skip-bad-files"):
        read_all(books)
    result = read_all(books, skip_bad_files=True)
    assert result.rows == BOOKS
    assert name in result.notes


def test_a_large_file_that_breaks_off_says_how_much_was_read(read_all, write, small_batches):
    result = read_all(write("t.jsonl", '{"text": "some words"}\n' * 100 + "{"), skip_bad_files=True)
    assert f"all but the first {len(result.ids)} documents" in result.notes


def test_the_order_is_the_same_on_any_number_of_threads(read_all, write, monkeypatch):
    monkeypatch.setattr("authorless.read.limits.BATCH_BYTES", 3000)
    paths = [write(f"f/{n:02}.txt", f"text {n}") for n in range(30)]
    for threads in (1, 7):
        with parallel.using(ComputeSettings(threads=threads)):
            assert read_all(paths[0].parent).texts == [f"text {n}" for n in range(30)]


def test_an_archive_writes_nothing_outside_its_place_and_follows_no_link(read_all, write, tmp_path, monkeypatch):
    secret, scratch = write("secret.txt", "secret"), tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    with tarfile.open(tmp_path / "t.tar", "w") as archive:
        for name in ("../../../out.txt", str(secret)):
            member = tarfile.TarInfo(name)
            member.size = 4
            archive.addfile(member, io.BytesIO(b"evil"))
        link = tarfile.TarInfo("link.txt")
        link.type, link.linkname = tarfile.SYMTYPE, str(secret)
        archive.addfile(link)
    result = read_all(tmp_path / "t.tar")
    assert result.texts == ["evil", "evil"]
    assert "link.txt" in result.notes
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["scratch", "secret.txt", "t.tar"]
    assert secret.read_text() == "secret"


def test_a_tar_that_was_cut_between_two_files_is_refused(read_all, books, write, tmp_path):
    with tarfile.open(shutil.make_archive(tmp_path / "all", "tar", books)) as archive:
        end = archive.getmembers()[-1].offset
    with pytest.raises(UserError, match="damaged"):
        read_all(write("cut.tar", (tmp_path / "all.tar").read_bytes()[:end]))


@pytest.fixture(scope="module")
def written_into(tmp_path_factory):
    """A folder of four books, into which the commands have written."""
    folder = tmp_path_factory.mktemp("written") / "books"
    folder.mkdir()
    texts = [f"{name} sea ship sail law court judge " * 30 for name in ("ahab", "jim", "emma", "kim")]
    for number, text in enumerate(texts):
        (folder / f"{number}.txt").write_text(text)
    given = {"inputs": texts, "sources": [*"abcd"], "pretokenized": True, "treatment": "none", "threads": 1}
    model = authorless.fit(topics=2, sweeps=2, **given)
    authorless.export(model, folder / "mallet")
    authorless.infer(model, {"text": ["sea"], "body": ["x"]}, folder / "new.csv", text="text")
    authorless.passages(model, folder / "quotes.csv", topic=0)
    for name in ("a.tsv", "b.txt", "c.jsonl.gz", "d.parquet", "e.mtx", "0.tsv", "sub/f.tsv"):
        (folder / name).parent.mkdir(exist_ok=True)
        authorless.subsample(output=folder / name, **given)
    return folder


def test_our_own_output_is_skipped_in_a_folder_a_pattern_or_an_archive(read_all, written_into, tmp_path):
    archive = shutil.make_archive(tmp_path / "all", "zip", written_into)
    for inputs in (written_into, archive, f"{written_into}/**"):
        result = read_all(inputs)
        assert (result.ids, result.sources) == ([f"{n}.txt" for n in range(4)], [*"0123"])
        assert "authorless wrote" in result.notes


def test_our_own_output_is_read_where_it_is_all_that_was_given(read_all, written_into):
    for inputs in (written_into / "a.tsv", written_into / "sub", written_into / "mallet" / "corpus.tsv"):
        assert set(read_all(inputs).sources) == set("abcd")


def test_a_volume_of_the_caselaw_access_project_gives_each_case_once(read_all, write, tmp_path):
    for name in ("0001-01", "0009-01"):
        case = {"id": name, "court": {"name": "Alaska"}, "casebody": {"opinions": [{"text": "So held."}]}}
        write(f"alaska/1/cases/{name}.json", json.dumps(case))
        write(f"alaska/1/html/{name}.html", "<p>So held.</p>"), write(f"alaska/1/case-pdfs/{name}.pdf", "%PDF-")
    write("alaska/1/CasesMetadata.json", '[{"id": 1}]'), write("alaska/1.pdf", "%PDF-")
    for inputs in (tmp_path / "alaska", tmp_path / "alaska" / "1"):
        assert read_all(inputs).rows == [("0001-01", "Alaska", "So held."), ("0009-01", "Alaska", "So held.")]


def test_a_list_without_a_header_beside_the_texts_is_no_corpus(read_all, write, books):
    write("my books/list.csv", "emma.txt,Austen,Emma Woodhouse.\nsusan.txt,Austen,Lady Susan\n")
    assert read_all(books).rows == BOOKS
