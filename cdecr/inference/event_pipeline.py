"""The stages of the pipeline up to the pair scores, chained in memory with a trained model."""

from collections.abc import Set
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import Bools
from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.inference.event_model import EventModel
from cdecr.inference.presets import ComputeBudget
from cdecr.inference.scored_collection import Scores, Tables, build_empty_tables
from cdecr.models.bridges.selection import select_bridges
from cdecr.models.coherence.rgcn import NodeFeatures
from cdecr.models.discourse.inference import parse_texts
from cdecr.models.discourse.path_features import extract_tree_features
from cdecr.models.embedding import EmbeddedCollection, embed_collection
from cdecr.models.entities.linking.scorer import build_entity_tables
from cdecr.models.events.candidates.pair_features import iterate_pair_features
from cdecr.models.events.candidates.representations import MentionRepresentations
from cdecr.models.events.coarse_scorer.model import predict_coarse_scores, predict_generic_mentions
from cdecr.models.events.conflicts.table import build_conflict_table, drop_conflicting_pairs
from cdecr.models.events.cross_encoder.model import predict_pair_scores
from cdecr.models.events.cross_encoder.pair_selection import compute_token_budget, select_pairs
from cdecr.models.events.cross_encoder.passages import Passages
from cdecr.models.events.cross_encoder.sequences import attach_sequence_ids, build_sequences
from cdecr.models.subtopics import DocumentTfidf, cluster_subtopics
from cdecr.runtime.cache import NO_CACHE, Cache
from cdecr.runtime.parallel import LOCAL_EXECUTOR, TaskExecutor


@dataclass(frozen=True)
class EventPipeline:
    """Applies `model` within `budget`. The namespace of `cache` must depend on the model's `identity`."""

    model: EventModel
    budget: ComputeBudget
    cache: Cache = NO_CACHE
    executor: TaskExecutor = LOCAL_EXECUTOR

    def score_collection(
        self,
        collection: Collection,
        unannotated_ids: Set[str],
        input_entities: pd.DataFrame | None = None,
        context_ids: Set[str] = frozenset(),
    ) -> Scores:
        """Find the mentions of `collection`, and score their candidate pairs.

        Args:
            unannotated_ids: The documents whose event mentions are detected.
            input_entities: The clustered input entity mentions, as `embed_collection` takes them.
            context_ids: Documents whose pairs with each other are not needed. They add nothing to the budget.
        """
        model = self.model
        tables = self._build_input_tables(collection, unannotated_ids)
        links_input_entities = model.links_entities and input_entities is not None and len(input_entities) > 0
        if collection.mentions.empty and tables["unannotated_documents"].empty and not links_input_entities:
            return Scores(tables, tables["mention_embeddings"])
        embedded = self.embed_collection(collection, unannotated_ids, input_entities)
        collection = embedded.collection
        document_tfidf = DocumentTfidf.from_collection(collection)
        subtopics = cluster_subtopics(collection, document_tfidf, model.settings.subtopics)
        tables |= {"mentions": collection.mentions, "subtopics": subtopics, "event_arguments": embedded.event_arguments}
        tables |= build_entity_tables(
            embedded.entity_embeddings, collection, document_tfidf, subtopics, model.entity_linker
        )
        if len(collection.mentions):
            is_context = collection.documents.doc_id.isin(list(context_ids)).to_numpy()
            tables |= self._score_event_pairs(embedded, document_tfidf, subtopics, unannotated_ids, is_context)
        return Scores(tables, embedded.mention_embeddings, document_tfidf)

    def embed_collection(
        self, collection: Collection, unannotated_ids: Set[str], input_entities: pd.DataFrame | None
    ) -> EmbeddedCollection:
        """Run the encoder on the documents that the cache lacks. `score_collection` describes the arguments."""
        embedder = self.model.embedder
        return embed_collection(collection, embedder, unannotated_ids, self.cache, self.executor, input_entities)

    def score_mention_pair(self, collection: Collection, first_mention_index: int, second_mention_index: int) -> Tables:
        """Run the cross-encoder on two mentions, in either order, with all of `collection` as one subtopic.

        Returns:
            The tables `edus` and `bridges`, and `trees` and `cross_encoder_scores` with one row each.
        """
        model = self.model
        embedded = self.embed_collection(collection, frozenset(), None)
        passages = Passages.from_collection(collection, model.cross_encoder_backbone, model.settings.passages)
        subtopics = pd.DataFrame(0, collection.documents.index, ["topic", "subtopic"])
        mention_indices = sorted([first_mention_index, second_mention_index])
        selected_pairs = schemas.SELECTED_PAIRS.build_frame([(*mention_indices, 0)])
        return self._score_selected_pairs(embedded, subtopics, passages, selected_pairs)

    def _build_input_tables(self, collection: Collection, unannotated_ids: Set[str]) -> Tables:
        """Return all intermediate tables. Those that depend on mentions are empty."""
        documents = collection.documents
        return build_empty_tables() | {
            "documents": documents,
            "sentences": collection.sentences,
            "unannotated_documents": documents.loc[documents.doc_id.isin(unannotated_ids), ["doc_id"]],
            "subtopics": pd.DataFrame(dict.fromkeys(schemas.SUBTOPICS.columns, documents.index)),
            "clustering_params": pd.DataFrame([self.model.clustering.model_dump()]),
        }

    def _score_event_pairs(
        self,
        embedded: EmbeddedCollection,
        document_tfidf: DocumentTfidf,
        subtopics: pd.DataFrame,
        unannotated_ids: Set[str],
        is_context: Bools,
    ) -> Tables:
        """Return the tables of the candidate pairs and of the generic mentions."""
        model = self.model
        collection = embedded.collection
        coarse_scores = self._score_candidates(embedded, document_tfidf, subtopics)
        conflicts = build_conflict_table(collection, coarse_scores, model.settings.conflicts)
        passages = Passages.from_collection(collection, model.cross_encoder_backbone, model.settings.passages)
        selected_pairs = select_pairs(
            passages,
            drop_conflicting_pairs(coarse_scores, conflicts),
            model.settings.pair_selection.min_coarse_probability,
            self._compute_token_budget(passages, unannotated_ids, is_context),
            model.settings.pair_selection.merge_threshold,
            is_context,
        )
        return self._score_selected_pairs(embedded, subtopics, passages, selected_pairs) | {
            "coarse_scores": coarse_scores,
            "conflicts": conflicts,
            "generic_mentions": predict_generic_mentions(embedded.trigger_embeddings, model.coarse_scorer),
        }

    def _score_candidates(
        self, embedded: EmbeddedCollection, document_tfidf: DocumentTfidf, subtopics: pd.DataFrame
    ) -> pd.DataFrame:
        """Return the table `coarse_scores` of the candidate pairs."""
        model = self.model
        representations = MentionRepresentations.from_collection(
            embedded.collection,
            document_tfidf,
            subtopics,
            embedded.trigger_embeddings,
            embedded.sentence_embeddings,
            model.embedding_scaler,
        )
        pair_features = iterate_pair_features(
            embedded.collection, representations, embedded.mention_embeddings, model.settings.candidates
        )
        return predict_coarse_scores(pair_features, embedded.trigger_embeddings, model.coarse_scorer)

    def _compute_token_budget(self, passages: Passages, unannotated_ids: Set[str], is_context: Bools) -> float:
        """Return the preset's token budget for the cross-encoder, capped by that of the model."""
        collection = passages.tokens.collection
        needs_detection = collection.documents.doc_id.isin(unannotated_ids).to_numpy()
        sentence_lengths = np.diff(passages.tokens.sentence_offsets)
        raw_token_count = sentence_lengths[(needs_detection & ~is_context)[collection.sentences.doc_index]].sum()
        input_mention_count = (~needs_detection & ~is_context)[collection.mentions.doc_index].sum()
        token_cost = self.model.cross_encoder.layer * self.model.cross_encoder_backbone.hidden_size**2
        preset_budget = self.budget.compute_token_budget(raw_token_count, input_mention_count, token_cost)
        model_budget = compute_token_budget(passages, self.model.settings.pair_selection)
        return min(preset_budget, model_budget)

    def _score_selected_pairs(
        self, embedded: EmbeddedCollection, subtopics: pd.DataFrame, passages: Passages, selected_pairs: pd.DataFrame
    ) -> Tables:
        """Return the tables `edus`, `bridges`, `trees` and `cross_encoder_scores` for `selected_pairs`."""
        model = self.model
        collection = embedded.collection
        node_features = NodeFeatures.from_collection(collection, embedded.sentence_embeddings)
        bridges = select_bridges(
            collection, subtopics, selected_pairs, node_features, model.coherence, model.settings.bridges
        )
        del node_features
        trees = parse_texts(collection, embedded.edus, bridges, model.parser)
        tree_features = extract_tree_features(collection, embedded.edus.frame, trees, selected_pairs)
        pairs = attach_sequence_ids(tree_features, selected_pairs)
        sequences = build_sequences(passages, pairs, bridges)
        scores = predict_pair_scores(
            pairs, sequences, model.cross_encoder_backbone, model.cross_encoder, self.cache, self.executor
        )
        return {
            "edus": _clear_embeddings(embedded.edus.frame, "embedding"),
            "bridges": bridges,
            "trees": schemas.TREES.conform_frame(_clear_embeddings(trees, "embeddings")),
            "cross_encoder_scores": schemas.CROSS_ENCODER_SCORES.conform_frame(scores),
        }


def _clear_embeddings(table: pd.DataFrame, column: str) -> pd.DataFrame:
    """Return `table` with an empty array in each cell of `column`."""
    empty_embeddings = pd.Series([np.zeros(0, np.float16)] * len(table), table.index, object)
    return table.assign(**{column: empty_embeddings})
