import re
from types import SimpleNamespace

import pandas as pd
import pytest

from cdecr.data.article import Mention
from cdecr.io.formats.conllu_writer import serialize_conllu
from cdecr.io.records import build_article_table
from cdecr.results.to_articles import build_input_annotations, convert_to_articles
from tests.io.helpers import CASES_DIRECTORY, read_articles, run_round_trip
from tests.io.samples import build_conllu

GOLD = (CASES_DIRECTORY / "gold.conllu").read_text()
IRREGULAR = build_conllu(
    "# newdoc id = two words",
    "# sent_id = s-7",
    "1 Ann Entity=(e1[1/2]-other-2)",
    "2-3 au _",
    "2 à _",
    "3 le Entity=(e2-other-3",
    "3.1 grand _",
    "4 port Entity=e2)",
    "5 Roe Entity=(e1[2/2]-other-2)",
    "",
    "# sent_id = s-9",
    "0.1 she _",
    "1 Left Entity=(e3-event-2",
    "",
    "# sent_id = s-10",
    "1 town Entity=e3)",
)


def extract_scored_content(text):
    """Return what the CorefUD scorer compares in `text`: document ids, sentence ids, nodes and brackets."""
    content = re.findall(r"^# (?:newdoc id|sent_id) = .*", text, re.MULTILINE)
    for node_id, form, misc in re.findall(r"^(\d\S*)\t(.*?)\t.*\t(.*)", text, re.MULTILINE):
        content.append((node_id, form, re.findall(r"Entity=[^|]*", misc)))
    return content


def pass_through_result(articles):
    """Return `articles` as restored from the tables of a result."""
    records = [
        mention.model_dump(include={"start", "end", "kind"})
        | {"doc_id": article.id, "mention_id": mention.id, "cluster_id": mention.cluster}
        for article in articles
        for mention in article.mentions
    ]
    result = SimpleNamespace(documents=build_article_table(articles), mentions=pd.DataFrame(records))
    return convert_to_articles(result, build_input_annotations(articles))


@pytest.mark.parametrize("text", [GOLD, IRREGULAR], ids=["gold", "irregular"])
@pytest.mark.parametrize("route", ["direct", "jsonl", "csv", "result"])
def test_export_keeps_sentence_ids_nodes_and_heads(write_file, text, route):
    articles = read_articles(write_file("a.conllu", text))
    if route == "result":
        articles = pass_through_result(articles)
    elif route != "direct":
        articles = run_round_trip(articles, route)
    assert extract_scored_content(serialize_conllu(articles)) == extract_scored_content(text)


def test_partial_token_mention_does_not_split_input_token():
    [article] = read_articles(CASES_DIRECTORY / "gold.conllu")
    article = article.model_copy(update={"mentions": [Mention(id="m", start=9, end=11)]})
    assert ("3", "fire", ["Entity=(e1-event-1)"]) in extract_scored_content(serialize_conllu([article]))
