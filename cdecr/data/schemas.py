"""The schema of every table. docs/tables.md describes the columns."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd
import pyarrow as pa

from cdecr.migrations import FORMAT_VERSION

INT = pa.int32()
FLOAT = pa.float32()
BOOL = pa.bool_()
TEXT = pa.string()
DATE = pa.date32()
EMBEDDING = pa.large_list(pa.float16())


@dataclass(frozen=True)
class Schema:
    """The columns of a table in memory.

    Attributes:
        index_column: The key of a table whose rows other tables refer to by position. In memory it is the frame's
            index, and in a file it is a column.
        is_extensible: Whether further columns follow `columns`, such as features or the user's own.
        optional_columns: The last of `columns`, which are null where a frame, a row or a file lacks them.
    """

    name: str
    columns: dict[str, pa.DataType]
    index_column: str | None = None
    is_extensible: bool = False
    optional_columns: tuple[str, ...] = ()

    @property
    def arrow(self) -> pa.Schema:
        return pa.schema(self.columns, {"cdecr.table": self.name, "cdecr.version": str(FORMAT_VERSION)})

    def build_frame(self, rows: Iterable[tuple[object, ...]] = ()) -> pd.DataFrame:
        """Return a frame of `rows`, which has the declared types even if it is empty."""
        names = list(self.columns)
        required_count = len(names) - len(self.optional_columns)
        records = [dict(zip(names[: max(len(row), required_count)], row, strict=True)) for row in rows]
        return pa.Table.from_pylist(records, self.arrow).to_pandas()

    def add_optional_columns(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Return `frame` with a column of nulls for each of `optional_columns` that it lacks."""
        missing_columns = {name: None for name in self.optional_columns if name not in frame.columns}
        return frame.assign(**missing_columns) if missing_columns else frame

    def add_optional_arrow_columns(self, table: pa.Table) -> pa.Table:
        """Like `add_optional_columns`, for an Arrow `table`."""
        for name in self.optional_columns:
            if name not in table.column_names:
                table = table.append_column(name, pa.nulls(len(table), self.columns[name]))
        return table

    def to_arrow(self, frame: pd.DataFrame) -> pa.Table:
        """Return the declared columns of `frame`, cast to their types."""
        frame = self.add_optional_columns(frame)
        columns = [pa.array(frame[name], data_type, from_pandas=True) for name, data_type in self.columns.items()]
        return pa.Table.from_arrays(columns, schema=self.arrow)

    def conform_frame(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Return the declared columns of `frame` as they would be read back from a file."""
        return self.to_arrow(frame).to_pandas()


_SPAN = {"doc_index": INT, "sentence_index": INT, "start": INT, "end": INT}
_MENTION_ID = {"doc_id": TEXT, "mention_id": TEXT}
_LABEL = {**_MENTION_ID, "start": INT, "end": INT, "cluster_id": TEXT}
_PAIR = {"first_mention_index": INT, "second_mention_index": INT}  # always first < second
_TREE = {"splits": pa.list_(INT), "labels": pa.list_(TEXT)}
_DOCUMENT_TREE = {"doc_id": TEXT, "starts": pa.list_(INT), **_TREE}
_COHERENT_TEXT = {"first_doc_index": INT, "second_doc_index": INT, "bridge": pa.list_(INT)}
_LCA_DISTANCES = {"dist_lca": INT, "leaf_coverage_lca": INT, "word_coverage_lca": INT}

PAIR_COLUMNS = list(_PAIR)
LCA_DISTANCE_COLUMNS = list(_LCA_DISTANCES)

# Collections
DOCUMENTS = Schema("documents", {"doc_id": TEXT, "title": TEXT, "date": DATE, "text": TEXT}, "doc_index")
SENTENCES = Schema("sentences", {"doc_index": INT, "start": INT, "end": INT, "new_paragraph": BOOL}, "sentence_index")
MENTIONS = Schema("mentions", {**_MENTION_ID, **_SPAN, "text": TEXT}, "mention_index")
INPUT_MENTIONS = Schema("input_mentions", MENTIONS.columns, "mention_index")
GROUPS = Schema("groups", {"doc_index": INT, "group": INT, "name": TEXT, "needs_detection": BOOL})
SPANS = Schema("spans", _SPAN)

# Gold annotations
LABELS = Schema("labels", _LABEL)
ENTITY_LABELS = Schema("entity_labels", _LABEL)
MENTION_LABELS = Schema("mention_labels", {**_MENTION_ID, "text": TEXT, "gold_cluster_id": TEXT}, "mention_index")
ANNOTATED_SPANS = Schema("annotated_spans", {"doc_id": TEXT, "start": INT, "end": INT})
EVENT_TYPES = Schema("event_types", {**_MENTION_ID, "type": TEXT})
GOLD_TOPICS = Schema("gold_topics", {"doc_id": TEXT, "topic": INT})
GOLD_TREES = Schema("gold_trees", _DOCUMENT_TREE)

# Events
SUBTOPICS = Schema("subtopics", {"doc_index": INT, "topic": INT, "subtopic": INT})
SENTENCE_EMBEDDINGS = Schema("sentence_embeddings", {"embedding": EMBEDDING}, "sentence_index")
TRIGGER_EMBEDDINGS = Schema("trigger_embeddings", {"embedding": EMBEDDING}, "mention_index")
MENTION_EMBEDDINGS = Schema("mention_embeddings", {"embedding": EMBEDDING, "salience": FLOAT}, "mention_index")
EDUS = Schema("edus", {**_SPAN, "embedding": EMBEDDING}, "edu_index")
GOLD_EDUS = Schema("gold_edus", EDUS.columns, "edu_index")
PAIR_FEATURES = Schema("pair_features", _PAIR, is_extensible=True)
COARSE_SCORES = Schema("coarse_scores", {**_PAIR, "logit": FLOAT, "embedding_logit": FLOAT})
GENERIC_MENTIONS = Schema("generic_mentions", {"mention_index": INT, "probability": FLOAT})
CONFLICTS = Schema("conflicts", {**_PAIR, "kind": TEXT})
SELECTED_PAIRS = Schema("selected_pairs", {**_PAIR, "sequence_id": INT})
BRIDGES = Schema("bridges", {**_COHERENT_TEXT, "coherence": FLOAT})
SUMMARIES = Schema("summaries", {"doc_index": INT, "text": TEXT, "start": INT, "end": INT, "embedding": EMBEDDING})
TREES = Schema("trees", {**_COHERENT_TEXT, **_TREE, "embeddings": EMBEDDING})
TREE_FEATURES = Schema(
    "tree_features",
    {**_PAIR, "is_reversed": BOOL, "lca_edu_count": INT, "lca_embedding": EMBEDDING, "path": TEXT, **_LCA_DISTANCES},
)
CROSS_ENCODER_SCORES = Schema("cross_encoder_scores", {**_PAIR, "logit": FLOAT})
BASELINE_CLUSTERS = Schema("baseline_clusters", _LABEL)
CLUSTERS = Schema("clusters", {**_LABEL, "text": TEXT, "confidence": FLOAT})

# Entities. The first mention of a pair is the antecedent, and the second is the anaphor.
FOLDS = Schema("folds", {"fold": INT, "fold_split": TEXT, "doc_index": INT})
SPEAKERS = Schema("speakers", {"speaker": INT}, "sentence_index")
TOKEN_EMBEDDINGS = Schema("token_embeddings", EDUS.columns, "token_index")
MENTION_ATTENTION = Schema("mention_attention", {"attention": EMBEDDING}, "mention_index")
MENTION_TYPES = Schema("mention_types", {"type": TEXT}, "mention_index")
MENTION_FEATURES = Schema("mention_features", {}, "mention_index", is_extensible=True)
ANTECEDENT_CANDIDATES = Schema("antecedent_candidates", _PAIR, is_extensible=True)
DOCUMENT_TREES = Schema("document_trees", _DOCUMENT_TREE)
LCA_FEATURES = Schema("lca_features", {**_PAIR, **_LCA_DISTANCES})
GOLD_LCA_FEATURES = Schema("gold_lca_features", LCA_FEATURES.columns)
ANTECEDENT_SCORES = Schema("antecedent_scores", {"fold": INT, **_PAIR, "antecedent_score": FLOAT, "logit": FLOAT})

# Entities across documents. An `entity_mention_index` is a row of `entity_mentions`.
ENTITY_MENTIONS = Schema(
    "entity_mentions", {**MENTIONS.columns, "type": TEXT, "chain_index": INT}, "entity_mention_index"
)
ENTITY_SCORES = Schema(
    "entity_scores", {"first_entity_mention_index": INT, "second_entity_mention_index": INT, "logit": FLOAT}
)
EVENT_ARGUMENTS = Schema(
    "event_arguments", {"mention_index": INT, "entity_mention_index": INT, "role": TEXT, "probability": FLOAT}
)

# The public tables of a result
RESULT_DOCUMENTS = Schema(
    "result_documents",
    {"doc_id": TEXT, "story_id": TEXT, "title": TEXT, "date": DATE, "text": TEXT},
    is_extensible=True,
)
_SENTENCE_BOUNDS = {"sentence_start": INT, "sentence_end": INT}
RESULT_MENTIONS = Schema(
    "result_mentions",
    {**CLUSTERS.columns, **_SENTENCE_BOUNDS, "kind": TEXT, "entity_id": TEXT},
    optional_columns=("entity_id",),
)
ENTITIES = Schema("entities", {"cluster_id": TEXT, "doc_id": TEXT, "label": TEXT, "mentions": INT})
_COVERAGE = {"label": TEXT, "documents": INT, "first_date": DATE, "last_date": DATE}
EVENT_DATE_COLUMNS = {"event_date": TEXT, "event_start": DATE, "event_end": DATE, "event_date_precision": TEXT}
_EVENT_DETAILS = {**EVENT_DATE_COLUMNS, "location_id": TEXT, "location": TEXT, "note": TEXT}
EVENTS = Schema(
    "events",
    {"cluster_id": TEXT, "story_id": TEXT, "trigger": TEXT, **_COVERAGE, "mentions": INT, **_EVENT_DETAILS},
    optional_columns=tuple(_EVENT_DETAILS),
)
EVENT_SOURCES = Schema(
    "event_sources",
    {"cluster_id": TEXT, "source": TEXT, "documents": INT, "mentions": INT, "first_date": DATE, "last_date": DATE},
)
STORIES = Schema("stories", {"story_id": TEXT, **_COVERAGE, "shared_events": INT})
RESULT_ENTITY_MENTIONS = Schema(
    "result_entity_mentions",
    {**_MENTION_ID, "start": INT, "end": INT, "entity_id": TEXT, "text": TEXT, **_SENTENCE_BOUNDS},
)
LINKED_ENTITIES = Schema(
    "linked_entities", {"entity_id": TEXT, "type": TEXT, **_COVERAGE, "mentions": INT, "events": INT}
)
PARTICIPANTS = Schema(
    "participants", {"cluster_id": TEXT, "entity_id": TEXT, "role": TEXT, "label": TEXT, "mentions": INT}
)
CHANGES = Schema(
    "changes",
    {
        "kind": TEXT,
        "id": TEXT,
        "change": TEXT,
        "other_id": TEXT,
        "label": TEXT,
        "previous_documents": INT,
        "documents": INT,
    },
)
_ANCHOR = {"doc_id": TEXT, "start": INT, "end": INT, "text": TEXT}
APPLIED_CORRECTIONS = Schema(
    "applied_corrections",
    {
        "action": TEXT,
        **_ANCHOR,
        **{f"other_{name}": data_type for name, data_type in _ANCHOR.items()},
        "value": TEXT,
        "status": TEXT,
        "cause": TEXT,
    },
)

# The intermediate tables of a result, in its directory steps/
_CALIBRATION_COLUMNS = ("linked_slope", "linked_intercept", "singleton_slope", "singleton_intercept")
CLUSTERING_PARAMS = Schema(
    "clustering_params",
    {
        "method": TEXT,
        "coarse_weight": pa.float64(),
        "threshold": pa.float64(),
        "embedding_weight": pa.float64(),
        "subtopic_penalty": pa.float64(),
        "detected_penalty": pa.float64(),
        "unscored_weight": pa.float64(),
        "cross_encoder_pair_weight": pa.float64(),
        "detected_size_exponent": pa.float64(),
        **dict.fromkeys(_CALIBRATION_COLUMNS, pa.float64()),
    },
    optional_columns=_CALIBRATION_COLUMNS,
)
RUN_SETTINGS = Schema("run_settings", {"model_hash": TEXT, "is_pretrained": BOOL, "preset": TEXT, "entities": BOOL})
IGNORED_MENTIONS = Schema("ignored_mentions", {**_MENTION_ID, "start": INT, "end": INT})  # input mentions only
UNANNOTATED_DOCUMENTS = Schema("unannotated_documents", {"doc_id": TEXT})  # their mentions are detected
INPUT_ANNOTATIONS = Schema("input_annotations", {"doc_id": TEXT, "json": TEXT})  # the user's tokens, trees and spans
INTERMEDIATE_SCHEMAS = (
    DOCUMENTS,
    SENTENCES,
    MENTIONS,
    SUBTOPICS,
    EDUS,
    COARSE_SCORES,
    CONFLICTS,
    BRIDGES,
    TREES,
    CROSS_ENCODER_SCORES,
    CLUSTERING_PARAMS,
    UNANNOTATED_DOCUMENTS,
    INPUT_ANNOTATIONS,
    ENTITY_MENTIONS,
    ENTITY_SCORES,
    EVENT_ARGUMENTS,
    MENTION_EMBEDDINGS,
    GENERIC_MENTIONS,
    IGNORED_MENTIONS,
    RUN_SETTINGS,
)
