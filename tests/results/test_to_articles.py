from dataclasses import replace

from cdecr.io.readers import InputOptions
from cdecr.results.storage import save_result
from cdecr.results.to_articles import read_inputs_or_results
from tests.results.helpers import RESULT


def test_result_without_intermediate_tables_is_read(tmp_path):
    save_result(replace(RESULT, steps={}), tmp_path)
    [article] = read_inputs_or_results([tmp_path], InputOptions())
    assert [(mention.start, mention.end, mention.cluster) for mention in article.mentions] == [(0, 8, "e1")]
