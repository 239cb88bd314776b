"""Reading and round trips of public corpora: of every 25th document, or of all with CDECR_TEST_ALL_DOCUMENTS=1."""

import os
import zipfile

from cdecr.io.file_discovery import list_files
from cdecr.io.formats.rst import attach_trees
from cdecr.io.input_file import InputFile
from tests.io.helpers import collect_clusters, read_articles, run_round_trip, strip_whitespace

SAMPLE_STRIDE = 1 if os.environ.get("CDECR_TEST_ALL_DOCUMENTS") else 25


def sample_paths(directory, suffix, expected_count):
    """Assert that `directory` has `expected_count` files with `suffix`, and return a sample of them."""
    paths = list(list_files([directory], [suffix]).values())
    assert len(paths) == expected_count
    return paths[::SAMPLE_STRIDE]


def assert_round_trips(articles, *format_names):
    for format_name in format_names:
        restored_articles = run_round_trip(articles, format_name)
        assert collect_clusters(restored_articles) == collect_clusters(articles), format_name
        for restored, original in zip(restored_articles, articles, strict=True):
            assert strip_whitespace(restored.text) == strip_whitespace(original.text)


def test_read_gum(find_public_data):
    directory = find_public_data("gum")
    dis_paths = sample_paths(directory / "rst/lisp_binary", ".dis", 263)
    dis_articles = read_articles(*dis_paths)
    rs4_articles = read_articles(*sample_paths(directory / "rst/rstweb", ".rs4", 263))
    entity_articles = read_articles(*sample_paths(directory / "coref", ".conllu", 263))
    assert len(entity_articles) == len(dis_articles) == len(rs4_articles) == len(dis_paths)
    assert_round_trips(entity_articles, "conllu")
    assert [article.discourse_tree for article in rs4_articles] == [article.discourse_tree for article in dis_articles]
    assert run_round_trip(rs4_articles, "rs3") == rs4_articles

    tree_files = [InputFile.from_path(path) for path in dis_paths]
    located_articles = attach_trees([(article.id, article) for article in entity_articles], tree_files)
    assert all(article.discourse_tree.tree for _, article in located_articles)


def test_read_litbank(find_public_data):
    directory = find_public_data("litbank") / "data/original"
    conll_articles = read_articles(*sample_paths(directory / "conll", ".conll", 100))
    brat_articles = read_articles(*sample_paths(directory / "tsv", ".ann", 100))
    if SAMPLE_STRIDE == 1:
        assert sum(len(article.mentions) for article in conll_articles) == 29103
    for conll_article, brat_article in zip(conll_articles, brat_articles, strict=True):
        has_same_clusters = collect_clusters([conll_article]) == collect_clusters([brat_article])
        # The corpus's two files of this book have different chains.
        assert has_same_clusters == (conll_article.id != "1400_great_expectations_brat")
    assert_round_trips(conll_articles, "conll", "brat")


def test_read_gvc(find_public_data):
    articles = read_articles(find_public_data("gvc") / "gold.conll")
    mentions = [*article.get_mentions("event") for article in articles]
    assert len(articles) == 510
    assert len(mentions) == 7298
    assert len({mention.cluster for mention in mentions}) == 1411
    assert_round_trips(articles[::SAMPLE_STRIDE], "conll", "csv")


def test_read_ecb(find_public_data, tmp_path):
    with zipfile.ZipFile(find_public_data("ecb") / "ECB+.zip") as archive:
        names = [name for name in archive.namelist() if name.endswith(".xml") and not name.startswith("__MACOSX")]
        archive.extractall(tmp_path, names[::SAMPLE_STRIDE])
    assert len(names) == 982
    articles = read_articles(tmp_path)
    assert len(articles) == len(names[::SAMPLE_STRIDE])
    assert_round_trips(articles, "jsonl", "brat")
