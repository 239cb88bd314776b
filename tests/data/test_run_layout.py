import pandas as pd
import pytest

from cdecr.data import schemas
from cdecr.data.run_layout import RunLayout


def test_collection_round_trip(dev_collection, tmp_path):
    expected = dev_collection[0]
    RunLayout(tmp_path).write_collection("dev", expected)
    actual = RunLayout(tmp_path).read_input_collection("dev")
    for name in ("documents", "sentences", "mentions"):
        pd.testing.assert_frame_equal(getattr(actual, name), getattr(expected, name))


@pytest.mark.parametrize("split", ["dev", None])
@pytest.mark.parametrize("schema", [schemas.DOCUMENTS, schemas.EDUS], ids=lambda schema: schema.name)
def test_from_table_path_inverts_get_table_path(tmp_path, schema, split):
    layout = RunLayout(tmp_path)
    assert RunLayout.from_table_path(layout.get_table_path(schema, split)) == (layout, split)
