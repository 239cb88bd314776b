"""How the time of each reader, each writer and `cdecr score` scales with its input: `python -m benchmarks.formats`.

The input grows tenfold in two dimensions: the document count, and the length of one document. Linear time gives a
ratio of 10.
"""

import json
import re
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import openpyxl
import pandas as pd

from cdecr.cli.convert import write_new_output
from cdecr.cli.score import score_files
from cdecr.data.article import Article, Mention
from cdecr.data.document import DiscourseAnnotation
from cdecr.io.readers import InputOptions, read_inputs
from cdecr.io.writers import FORMATS, serialize_articles
from cdecr.runtime.warning_log import collect_warnings

SENTENCE = "The dam burst on Monday, and four people died when the river rose. "
ROW_CHARACTERS = 3000  # of a text in a table; a spreadsheet cell cannot hold a long document
MENTIONS_PER_SENTENCE = 12  # in the inputs of `score`, so that the alignment of clusters is measurable
CORRECT_FRACTION = 0.7  # of the mentions in the response; the others are in random clusters

# The document count and the sentences per document, of the small and the large input.
SIZES_BY_DIMENSION = {"documents": ((20, 40), (200, 40)), "length": ((1, 800), (1, 8000))}


def _make_article(index: int, sentence_count: int) -> Article:
    """Return an article with one mention and one EDU in each sentence, and a right-branching tree."""
    starts = range(0, sentence_count * len(SENTENCE), len(SENTENCE))
    mentions = [Mention(id=str(start), start=start + 8, end=start + 13, cluster=str(start % 50)) for start in starts]
    tree = DiscourseAnnotation(list(starts), list(range(1, sentence_count)), ["NN-joint"] * (sentence_count - 1))
    return Article(id=f"d{index}", text=SENTENCE * sentence_count, mentions=mentions, discourse_tree=tree)


def _list_sentences(article: Article) -> list[str]:
    return [SENTENCE.strip()] * (len(article.text) // len(SENTENCE))


def _serialize_dis(article: Article) -> str:
    leaves = (f"( Nucleus (rel2par joint) (text _!{sentence}_!) )" for sentence in _list_sentences(article))
    return f"( Root {' '.join(leaves)} )"


def _serialize_cat_xml(article: Article) -> str:
    words = [
        (sentence_index, word)
        for sentence_index, sentence in enumerate(_list_sentences(article))
        for word in re.findall(r"\w+|\S", sentence)
    ]
    tokens = (
        f'<token t_id="{token_index}" sentence="{sentence_index}">{word}</token>'
        for token_index, (sentence_index, word) in enumerate(words)
    )
    events = (f'<ACTION m_id="{index}"><token_anchor t_id="{index}"/></ACTION>' for index in range(2, len(words), 15))
    return f"<Document>{''.join(tokens)}<Markables>{''.join(events)}</Markables></Document>"


def _write_read_only_formats(articles: Sequence[Article], directory: Path) -> None:
    """Write `articles` to `directory` in the formats for which cdecr has no writer."""
    write_new_output({f"{article.id}.dis": _serialize_dis(article) for article in articles}, directory / "dis")
    write_new_output({f"{article.id}.xml": _serialize_cat_xml(article) for article in articles}, directory / "cat")
    wec_items = [
        {"doc_id": article.id, "mention_id": 0, "mention_context": article.text.split(), "tokens_number": [2]}
        for article in articles
    ]
    write_new_output(json.dumps(wec_items), directory / "wec.json")

    rows = [
        (f"{article.id}-{start}", f"{start} {article.text[start : start + ROW_CHARACTERS]}")
        for article in articles
        for start in range(0, len(article.text), ROW_CHARACTERS)
    ]
    pd.DataFrame(rows, columns=["id", "text"]).to_parquet(directory / "table.parquet")
    workbook = openpyxl.Workbook()
    for row in (("id", "text"), *rows):
        workbook.worksheets[0].append(row)
    workbook.save(directory / "table.xlsx")


def _write_mention_tables(document_count: int, sentence_count: int, key_path: Path, response_path: Path) -> None:
    """Write a key and a response with the same mentions, in clusters with a mean size of about two."""
    rng = np.random.default_rng(0)
    mention_count = document_count * sentence_count * MENTIONS_PER_SENTENCE
    starts = np.arange(mention_count)
    spans = pd.DataFrame({"doc_id": starts % document_count, "start": starts, "end": starts + 1})
    key_ids, random_ids = rng.integers(0, mention_count // 2, (2, mention_count))
    response_ids = np.where(rng.random(mention_count) < CORRECT_FRACTION, key_ids, random_ids)
    spans.assign(cluster_id=key_ids).to_csv(key_path, index=False)
    spans.assign(cluster_id=response_ids).to_csv(response_path, index=False)


def _write_format(articles: Sequence[Article], format_name: str, directory: Path) -> None:
    write_new_output(serialize_articles(articles, format_name), directory / f"all.{format_name}")


def _measure_cpu_seconds(function: Callable[[], object]) -> float:
    start_time = time.process_time()
    function()
    return time.process_time() - start_time


def _measure_formats(document_count: int, sentence_count: int) -> pd.Series:
    """Return the CPU seconds of each writer, each reader and the scorer."""
    articles = [_make_article(index, sentence_count) for index in range(document_count)]
    seconds = {}
    with TemporaryDirectory() as directory_name, collect_warnings():  # warnings about lossy formats are expected
        directory = Path(directory_name)
        for name in FORMATS:
            seconds[f"write {name}"] = _measure_cpu_seconds(partial(_write_format, articles, name, directory))
        _write_read_only_formats(articles, directory)
        for path in sorted(directory.iterdir()):
            if path.suffix != ".graphml":  # it has no reader
                seconds[f"read {path.name}"] = _measure_cpu_seconds(partial(read_inputs, [path], InputOptions()))
        score_paths = (directory / "key.csv", directory / "response.csv")
        _write_mention_tables(document_count, sentence_count, *score_paths)
        seconds["score"] = _measure_cpu_seconds(partial(score_files, *score_paths))
    return pd.Series(seconds)


def main() -> None:
    _measure_formats(2, 10)  # a warm-up, which resolves the lazy imports
    columns = {}
    for dimension, (small_size, large_size) in SIZES_BY_DIMENSION.items():
        small_seconds = _measure_formats(*small_size)
        large_seconds = _measure_formats(*large_size)
        columns[f"{dimension}: s"] = large_seconds
        columns[f"{dimension}: ratio"] = large_seconds / small_seconds
    print(pd.DataFrame(columns).round(2).to_string())


if __name__ == "__main__":
    main()
