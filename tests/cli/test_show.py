import numpy as np
import pytest

from cdecr.cli.show import format_table
from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.data.run_layout import RunLayout
from tests.cli.helpers import run_command
from tests.helpers import make_document

EMBEDDING = np.zeros(3, np.float16)


def test_show_replaces_indices_with_texts(example_directory):
    steps_directory = example_directory / "steps"
    assert "The Lindow dam burst" in run_command("show", steps_directory / "sentences.parquet", "--rows", 0).output
    assert ".txt:m" in run_command("show", steps_directory / "cross_encoder_scores.parquet").output


def test_show_limits_rows(example_directory):
    output = run_command("show", example_directory / "stories.parquet", "--rows", 2).output
    assert output.endswith("2 of 5 rows. Pass --rows 0 for all.\n")


@pytest.mark.parametrize(
    ("schema", "row", "expected"),
    [
        (schemas.TRIGGER_EMBEDDINGS, (EMBEDDING,), "report:m0 burst"),
        (schemas.SENTENCE_EMBEDDINGS, (EMBEDDING,), "The dam burst."),
        (schemas.BRIDGES, (0, 0, [1], None), "A dam failed."),  # sentence 1 is the summary
    ],
)
def test_pipeline_table_shows_texts(tmp_path, schema, row, expected):
    layout = RunLayout(tmp_path)
    layout.write_collection("dev", Collection.from_documents([make_document("The dam [burst].", "report")]))
    summaries = schemas.SUMMARIES.build_frame([(0, "A dam failed.", 0, 13, EMBEDDING)])
    layout.write_table(schemas.SUMMARIES, "dev", summaries)
    layout.write_table(schema, "dev", schema.build_frame([row]))
    assert expected in format_table(layout.get_table_path(schema, "dev"), None)
