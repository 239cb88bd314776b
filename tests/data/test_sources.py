import numpy as np
import pandas as pd
import pytest

from cdecr.data.sources import find_sources, find_urls

CASES = {
    "name": ({"source": " Harnby\n Courier "}, "Harnby Courier"),
    "usual_name": ({"Source Name": "Herald"}, "Herald"),
    "precedence": ({"publisher": "Group", "outlet": "Herald", "url": "https://a.example"}, "Herald"),
    "exact_name_first": ({"Source": "scraper", "source": "Herald"}, "Herald"),
    "blank": ({"source": " ", "feed_title": "Herald"}, "Herald"),
    "object": ({"source": {"id": None, "name": "Herald"}}, "Herald"),
    "array": ({"source": np.array(["Herald"])}, "Herald"),
    "number": ({"source": 7.0}, "7"),
    "host": ({"source": np.nan, "link": "HTTPS://ann@WWW.Herald.example:8080/a?b"}, "herald.example"),
    "url_as_source": ({"source": "https://herald.example/a"}, "herald.example"),
    "url_as_id": ({"doc_id": "http://herald.example/a"}, "herald.example"),
    "other_scheme": ({"url": "ftp://herald.example/a"}, None),
    "invalid_url": ({"url": "https://[herald"}, None),
    "boolean": ({"publication": True, 7: "Herald"}, None),
}


@pytest.mark.parametrize(("row", "expected"), CASES.values(), ids=CASES)
def test_find_sources(row, expected):
    assert find_sources(pd.DataFrame([row])).dropna().tolist() == ([expected] if expected else [])


def test_host_takes_unambiguous_name():
    rows = [("Herald", "a"), (None, "a"), ("Radio", "b"), ("Wire", "b"), (None, "b")]
    documents = pd.DataFrame([{"source": name, "url": f"https://{host}.example"} for name, host in rows])
    assert find_sources(documents).tolist() == ["Herald", "Herald", "Radio", "Wire", "b.example"]


def test_find_urls_skips_other_schemes():
    documents = pd.DataFrame({"url": ["javascript:void 0", "/a"], "link": [" https://a.example/b ", None]})
    assert find_urls(documents).fillna("").tolist() == ["https://a.example/b", ""]
