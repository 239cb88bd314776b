from dataclasses import replace

from cdecr.data import schemas
from cdecr.results.storage import read_result
from tests.helpers import ROOT
from tests.results.report.helpers import make_coverage_result, make_date, make_news_result


def test_event_sources_count_documents_with_source():
    result = make_coverage_result()
    result = replace(result, documents=result.documents.assign(outlet=["Wire", "Wire", "Radio", "Radio", None]))
    assert list(result.event_sources.itertuples(index=False, name=None))[:4] == [
        ("storm", "Wire", 2, 2, make_date(1), make_date(2)),
        ("storm", "Radio", 1, 1, make_date(4), make_date(4)),
        ("strike", "Wire", 2, 2, make_date(1), make_date(2)),
        ("strike", "Radio", 1, 1, make_date(3), make_date(3)),
    ]


def test_event_sources_are_empty_without_sources():
    table = make_news_result().event_sources
    assert table.empty
    assert list(table.columns) == list(schemas.EVENT_SOURCES.columns)


def test_released_result_has_event_sources():
    result = read_result(ROOT / "tests" / "released" / "0.5.0" / "result")
    doc_ids = result.documents.doc_id[result.document_sources.notna()]
    assert result.event_sources.mentions.sum() == result.event_mentions.doc_id.isin(doc_ids).sum() > 0
