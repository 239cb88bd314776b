# A stage depends on its input tables and on its file in config/, where `configure` records the params, local files and
# code that the stage uses. `matrix` names it STAGE@CORPUS, so that dvc.lock keeps the state of every corpus.
params: [params.yaml]

stages:
  hash_local_files:
    foreach: ${local_paths}
    do:
      desc: Setup. Watch a directory of corpora or models.
      cmd: python -m stages hash_local_files ${key}
      deps:
      - ${item}
      outs:
      - data/hashes/${key}.sha256

  configure:
    desc: Setup. Validate the params, and fingerprint the params, files and code of each stage.
    matrix:
      name: ["${corpus}", "${treebank}", "${entity_corpus}", "${entity_treebank}"]
    cmd: python -m stages configure ${item.name}
    deps: [params.yaml, cdecr, stages, data/hashes]
    outs:
    - data/runs/${item.name}/config

  # The discourse parser
  ingest_treebank:
    desc: Input. Read a treebank into tables.
    matrix: {name: ["${treebank}", "${entity_treebank}"]}
    cmd: python -m stages ingest_treebank ${item.name}
    deps:
    - data/runs/${item.name}/config/ingest_treebank.json
    outs:
    - data/runs/${item.name}/collection
    - data/runs/${item.name}/gold_trees

  train_segmenter:
    desc: Step 5, discourse parsing. Train the EDU segmenter.
    matrix: {name: ["${treebank}", "${entity_treebank}"]}
    cmd: python -m stages train_segmenter ${item.name}
    deps:
    - data/runs/${item.name}/config/train_segmenter.json
    - data/runs/${item.name}/collection
    - data/runs/${item.name}/gold_trees
    outs:
    - data/runs/${item.name}/segmenter
    - data/runs/${item.name}/gold_edus
    - data/runs/${item.name}/edus

  train_parser:
    desc: Step 5, discourse parsing. Train the RST parser.
    matrix: {name: ["${treebank}", "${entity_treebank}"]}
    cmd: python -m stages train_parser ${item.name}
    deps:
    - data/runs/${item.name}/config/train_parser.json
    - data/runs/${item.name}/collection/train
    - data/runs/${item.name}/gold_trees/train.parquet
    - data/runs/${item.name}/gold_edus/train.parquet
    outs:
    - data/runs/${item.name}/parser

  score_parser:
    desc: Step 9, scoring. Score the segmenter and the parser.
    matrix: {name: ["${treebank}", "${entity_treebank}"]}
    cmd: python -m stages score_parser ${item.name}
    deps:
    - data/runs/${item.name}/config/score_parser.json
    - data/runs/${item.name}/collection
    - data/runs/${item.name}/gold_trees
    - data/runs/${item.name}/gold_edus
    - data/runs/${item.name}/edus
    - data/runs/${item.name}/parser
    metrics:
    - metrics/${item.name}.json: {cache: false}

  # Event coreference (Chen et al. 2024)
  ingest_events:
    desc: Input. Read a corpus of events into tables.
    matrix: {name: ["${corpus}"]}
    cmd: python -m stages ingest_events ${corpus}
    deps:
    - data/runs/${corpus}/config/ingest_events.json
    outs:
    - data/runs/${corpus}/collection
    - data/runs/${corpus}/labels
    - data/runs/${corpus}/annotated_spans
    - data/runs/${corpus}/gold_topics
    - data/runs/${corpus}/event_types
    - data/runs/${corpus}/entity_labels

  cluster_subtopics:
    desc: Step 1, subtopic clustering. Group the documents by TF-IDF and date.
    matrix: {name: ["${corpus}"]}
    cmd: python -m stages cluster_subtopics ${corpus}
    deps:
    - data/runs/${corpus}/config/cluster_subtopics.json
    - data/runs/${corpus}/collection
    outs:
    - data/runs/${corpus}/subtopics

  train_trigger_detector:
    desc: Step 2, sentence embedding cache. Train the tagger that finds event mentions in raw text.
    matrix: {name: ["${corpus}"]}
    cmd: python -m stages train_trigger_detector ${corpus}
    deps:
    - data/runs/${corpus}/config/train_trigger_detector.json
    - data/runs/${corpus}/collection/train
    - data/runs/${corpus}/collection/dev
    - data/runs/${corpus}/annotated_spans/train.parquet
    - data/runs/${corpus}/annotated_spans/dev.parquet
    outs:
    - data/runs/${corpus}/trigger_detector
    - data/runs/${corpus}/detection_scores.json

  train_mention_encoder:
    desc: Step 2, sentence embedding cache. Train the mention embeddings that retrieve candidates.
    matrix: {name: ["${corpus}"]}
    cmd: python -m stages train_mention_encoder ${corpus}
    deps:
    - data/runs/${corpus}/config/train_mention_encoder.json
    - data/runs/${corpus}/collection/encoder-train
    - data/runs/${corpus}/labels/encoder-train.parquet
    outs:
    - data/runs/${corpus}/mention_encoder

  train_state_regressor:
    desc: Step 2, sentence embedding cache. Fit the map from the mention encoder's layers to the frozen ones.
    matrix: {name: ["${corpus}"]}
    cmd: python -m stages train_state_regressor ${corpus}
    deps:
    - data/runs/${corpus}/config/train_state_regressor.json
    - data/runs/${corpus}/collection/encoder-train
    - data/runs/${corpus}/mention_encoder
    outs:
    - data/runs/${corpus}/state_regressor

  # The entities of an event model. Without entity_annotations.source, these stages train nothing.
  ingest_entity_annotations:
    desc: Entities. Read the documents with cross-document entity labels.
    matrix: {name: ["${corpus}"]}
    cmd: python -m stages ingest_entity_annotations ${corpus}
    deps:
    - data/runs/${corpus}/config/ingest_entity_annotations.json
    outs:
    - data/runs/${corpus}/entities/collection
    - data/runs/${corpus}/entities/labels
    - data/runs/${corpus}/entities/entity_mentions
    - data/runs/${corpus}/entities/entity_labels
    - data/runs/${corpus}/entities/annotated_spans

  cache_entity_states:
    desc: Entities. Encode those documents once, like raw text.
    matrix: {name: ["${corpus}"]}
    cmd: python -m stages cache_entity_states ${corpus}
    deps:
    - data/runs/${corpus}/config/cache_entity_states.json
    - data/runs/${corpus}/entities/collection
    - data/runs/${corpus}/mention_encoder
    - data/runs/${corpus}/state_regressor
    outs:
    - data/runs/${corpus}/entities/token_embeddings

  train_entity_detector:
    desc: Entities. Train the tagger that finds and types entity mentions.
    matrix: {name: ["${corpus}"]}
    cmd: python -m stages train_entity_detector ${corpus}
    deps:
    - data/runs/${corpus}/config/train_entity_detector.json
    - data/runs/${corpus}/entities/collection
    - data/runs/${corpus}/entities/token_embeddings
    - data/runs/${corpus}/entities/entity_mentions/train.parquet
    - data/runs/${corpus}/entities/entity_labels/train.parquet
    - data/runs/${corpus}/entities/annotated_spans/train.parquet
    outs:
    - data/runs/${corpus}/entity_detector

  train_entity_ranker:
    desc: Entities. Train the ranker that resolves them within a document.
    matrix: {name: ["${corpus}"]}
    cmd: python -m stages train_entity_ranker ${corpus}
    deps:
    - data/runs/${corpus}/config/train_entity_ranker.json
    - data/runs/${corpus}/entities/collection
    - data/runs/${corpus}/entities/token_embeddings
    - data/runs/${corpus}/entities/entity_mentions/train.parquet
    - data/runs/${corpus}/entities/entity_mentions/dev.parquet
    - data/runs/${corpus}/entities/entity_mentions/gum-train.parquet
    - data/runs/${corpus}/entities/entity_mentions/gum-dev.parquet
    - data/runs/${corpus}/entities/entity_labels/train.parquet
    - data/runs/${corpus}/entities/entity_labels/dev.parquet
    - data/runs/${corpus}/entities/entity_labels/gum-train.parquet
    - data/runs/${corpus}/entities/entity_labels/gum-dev.parquet
    outs:
    - data/runs/${corpus}/entity_ranker

  train_entity_linker:
    desc: Entities. Train the scorer of chains in different documents.
    matrix: {name: ["${corpus}"]}
    cmd: python -m stages train_entity_linker ${corpus}
    deps:
    - data/runs/${corpus}/config/train_entity_linker.json
    - data/runs/${corpus}/entities/collection
    - data/runs/${corpus}/entities/token_embeddings
    - data/runs/${corpus}/entities/entity_mentions/train.parquet
    - data/runs/${corpus}/entities/entity_labels/train.parquet
    - data/runs/${corpus}/entity_detector
    - data/runs/${corpus}/entity_ranker
    outs:
    - data/runs/${corpus}/entity_linker

  score_entity_links:
    desc: Entities. Score detection and cross-document coreference.
    matrix: {name: ["${corpus}"]}
    cmd: python -m stages score_entity_links ${corpus}
    deps:
    - data/runs/${corpus}/config/score_entity_links.json
    - data/runs/${corpus}/entities/collection
    - data/runs/${corpus}/entities/token_embeddings
    - data/runs/${corpus}/entities/entity_mentions
    - data/runs/${corpus}/entities/entity_labels
    - data/runs/${corpus}/entities/annotated_spans
    - data/runs/${corpus}/entity_detector
    - data/runs/${corpus}/entity_ranker
    - data/runs/${corpus}/entity_linker
    outs:
    - data/runs/${corpus}/entities/clusters
    - data/runs/${corpus}/entity_scores.json

  train_argument_scorer:
    desc: Entities. Train the classifier of participants and locations.
    matrix: {name: ["${corpus}"]}
    cmd: python -m stages train_argument_scorer ${corpus}
    deps:
    - data/runs/${corpus}/config/train_argument_scorer.json
    - data/runs/${corpus}/entities/collection
    - data/runs/${corpus}/entities/token_embeddings
    - data/runs/${corpus}/entities/entity_mentions/train.parquet
    - data/runs/${corpus}/entities/entity_mentions/gum-train.parquet
    - data/runs/${corpus}/entities/entity_labels/train.parquet
    - data/runs/${corpus}/entities/entity_labels/gum-train.parquet
    - data/runs/${corpus}/entities/labels/train.parquet
    - data/runs/${corpus}/entities/labels/gum-train.parquet
    outs:
    - data/runs/${corpus}/argument_scorer

  score_event_arguments:
    desc: Entities. Score the participants against X-AMR.
    matrix: {name: ["${corpus}"]}
    cmd: python -m stages score_event_arguments ${corpus}
    deps:
    - data/runs/${corpus}/config/score_event_arguments.json
    - data/runs/${corpus}/entities/collection
    - data/runs/${corpus}/entities/token_embeddings
    - data/runs/${corpus}/entities/entity_mentions
    - data/runs/${corpus}/entities/entity_labels
    - data/runs/${corpus}/entities/labels
    - data/runs/${corpus}/entities/clusters
    - data/runs/${corpus}/entity_detector
    - data/runs/${corpus}/entity_ranker
    - data/runs/${corpus}/argument_scorer
    outs:
    - data/runs/${corpus}/argument_scores.json

  # Event coreference, continued
  cache_embeddings:
    desc: Step 2, sentence embedding cache. Encode each document once.
    matrix: {name: ["${corpus}"]}
    cmd: python -m stages cache_embeddings ${corpus}
    deps:
    - data/runs/${corpus}/config/cache_embeddings.json
    - data/runs/${corpus}/collection
    - data/runs/${corpus}/trigger_detector
    - data/runs/${corpus}/mention_encoder
    - data/runs/${corpus}/state_regressor
    - data/runs/${treebank}/segmenter
    outs:
    - data/runs/${corpus}/mentions
    - data/runs/${corpus}/sentence_embeddings
    - data/runs/${corpus}/trigger_embeddings
    - data/runs/${corpus}/mention_embeddings
    - data/runs/${corpus}/edus

  train_coherence:
    desc: Step 3, coherence training. Train the R-GCN that ranks sentence orders.
    matrix: {name: ["${corpus}"]}
    cmd: python -m stages train_coherence ${corpus}
    deps:
    - data/runs/${corpus}/config/train_coherence.json
    - data/runs/${corpus}/collection/train
    - data/runs/${corpus}/collection/dev
    - data/runs/${corpus}/mentions/train.parquet
    - data/runs/${corpus}/mentions/dev.parquet
    - data/runs/${corpus}/sentence_embeddings/train.parquet
    - data/runs/${corpus}/sentence_embeddings/dev.parquet
    outs:
    - data/runs/${corpus}/coherence
    - data/runs/${corpus}/coherence_scores.json

  extract_pair_features:
    desc: Step 6, feature extraction. Retrieve candidate pairs and compute their similarities.
    matrix: {name: ["${corpus}"]}
    cmd: python -m stages extract_pair_features ${corpus}
    deps:
    - data/runs/${corpus}/config/extract_pair_features.json
    - data/runs/${corpus}/collection
    - data/runs/${corpus}/mentions
    - data/runs/${corpus}/labels/train.parquet
    - data/runs/${corpus}/subtopics
    - data/runs/${corpus}/sentence_embeddings
    - data/runs/${corpus}/trigger_embeddings
    - data/runs/${corpus}/mention_embeddings
    outs:
    - data/runs/${corpus}/embedding_scaler
    - data/runs/${corpus}/pair_features

  train_coarse_scorer:
    desc: Step 7, pairwise training. Train the coarse scorer and score all candidate pairs.
    matrix: {name: ["${corpus}"]}
    cmd: python -m stages train_coarse_scorer ${corpus}
    deps:
    - data/runs/${corpus}/config/train_coarse_scorer.json
    - data/runs/${corpus}/collection
    - data/runs/${corpus}/mentions/train.parquet
    - data/runs/${corpus}/labels/train.parquet
    - data/runs/${corpus}/trigger_embeddings
    - data/runs/${corpus}/pair_features
    outs:
    - data/runs/${corpus}/coarse_scorer
    - data/runs/${corpus}/coarse_scores
    - data/runs/${corpus}/generic_mentions

  find_conflicts:
    desc: Step 6, feature extraction. Find pairs whose dates, names, numbers or polarity conflict.
    matrix: {name: ["${corpus}"]}
    cmd: python -m stages find_conflicts ${corpus}
    deps:
    - data/runs/${corpus}/config/find_conflicts.json
    - data/runs/${corpus}/collection
    - data/runs/${corpus}/mentions
    - data/runs/${corpus}/coarse_scores
    outs:
    - data/runs/${corpus}/conflicts

  select_pairs:
    desc: Step 4, bridge-sentence selection. Select the uncertain pairs, which get a bridge and a tree.
    matrix: {name: ["${corpus}"]}
    cmd: python -m stages select_pairs ${corpus}
    deps:
    - data/runs/${corpus}/config/select_pairs.json
    - data/runs/${corpus}/collection
    - data/runs/${corpus}/mentions
    - data/runs/${corpus}/coarse_scores
    - data/runs/${corpus}/conflicts
    outs:
    - data/runs/${corpus}/selected_pairs

  select_bridge_sentences:
    desc: Step 4, bridge-sentence selection. Search the most coherent bridge between two documents.
    matrix: {name: ["${corpus}"]}
    cmd: python -m stages select_bridge_sentences ${corpus}
    deps:
    - data/runs/${corpus}/config/select_bridge_sentences.json
    - data/runs/${corpus}/collection
    - data/runs/${corpus}/mentions
    - data/runs/${corpus}/subtopics
    - data/runs/${corpus}/sentence_embeddings
    - data/runs/${corpus}/coherence
    - data/runs/${corpus}/selected_pairs
    - data/runs/${treebank}/segmenter
    outs:
    - data/runs/${corpus}/bridges
    - data/runs/${corpus}/summaries

  parse_discourse:
    desc: Step 5, discourse parsing. Parse two documents and their bridge as one text.
    matrix: {name: ["${corpus}"]}
    cmd: python -m stages parse_discourse ${corpus}
    deps:
    - data/runs/${corpus}/config/parse_discourse.json
    - data/runs/${corpus}/collection
    - data/runs/${corpus}/mentions
    - data/runs/${corpus}/edus
    - data/runs/${corpus}/bridges
    - data/runs/${corpus}/summaries
    - data/runs/${treebank}/parser
    outs:
    - data/runs/${corpus}/trees

  extract_tree_features:
    desc: Step 6, feature extraction. Find each pair's lowest common ancestor and tree path.
    matrix: {name: ["${corpus}"]}
    cmd: python -m stages extract_tree_features ${corpus}
    deps:
    - data/runs/${corpus}/config/extract_tree_features.json
    - data/runs/${corpus}/collection
    - data/runs/${corpus}/mentions
    - data/runs/${corpus}/edus
    - data/runs/${corpus}/summaries
    - data/runs/${corpus}/trees
    - data/runs/${corpus}/selected_pairs
    outs:
    - data/runs/${corpus}/tree_features

  train_cross_encoder:
    desc: Step 7, pairwise training. Train the paper's scorer on bridged passages and tree features.
    matrix: {name: ["${corpus}"]}
    cmd: python -m stages train_cross_encoder ${corpus}
    deps:
    - data/runs/${corpus}/config/train_cross_encoder.json
    - data/runs/${corpus}/collection/train
    - data/runs/${corpus}/mentions/train.parquet
    - data/runs/${corpus}/labels/train.parquet
    - data/runs/${corpus}/event_types
    - data/runs/${corpus}/entity_labels
    - data/runs/${corpus}/selected_pairs/train.parquet
    - data/runs/${corpus}/bridges/train.parquet
    - data/runs/${corpus}/summaries/train.parquet
    - data/runs/${corpus}/tree_features/train.parquet
    outs:
    - data/runs/${corpus}/cross_encoder

  predict_pair_scores:
    desc: Step 7, pairwise training. Score the selected pairs of dev and test.
    matrix: {name: ["${corpus}"]}
    cmd: python -m stages predict_pair_scores ${corpus}
    deps:
    - data/runs/${corpus}/config/predict_pair_scores.json
    - data/runs/${corpus}/collection
    - data/runs/${corpus}/mentions
    - data/runs/${corpus}/selected_pairs
    - data/runs/${corpus}/bridges
    - data/runs/${corpus}/summaries
    - data/runs/${corpus}/tree_features
    - data/runs/${corpus}/cross_encoder
    outs:
    - data/runs/${corpus}/cross_encoder_scores

  cluster_events:
    desc: Step 8, clustering. Select the linkage and threshold on dev, and cluster the mentions.
    matrix: {name: ["${corpus}"]}
    cmd: python -m stages cluster_events ${corpus}
    deps:
    - data/runs/${corpus}/config/cluster_events.json
    - data/runs/${corpus}/collection
    - data/runs/${corpus}/mentions
    - data/runs/${corpus}/labels/dev.parquet
    - data/runs/${corpus}/subtopics
    - data/runs/${corpus}/mention_embeddings
    - data/runs/${corpus}/coarse_scores
    - data/runs/${corpus}/generic_mentions
    - data/runs/${corpus}/conflicts
    - data/runs/${corpus}/cross_encoder_scores
    outs:
    - data/runs/${corpus}/clusters
    - data/runs/${corpus}/clustering.json
    - data/runs/${corpus}/grid_search.csv
    plots:
    - data/runs/${corpus}/thresholds.csv: {x: threshold, y: conll, title: CoNLL F1 on dev by threshold}

  run_lemma_baseline:
    desc: Step 8, clustering. Cluster by trigger lemma, as a baseline.
    matrix: {name: ["${corpus}"]}
    cmd: python -m stages run_lemma_baseline ${corpus}
    deps:
    - data/runs/${corpus}/config/run_lemma_baseline.json
    - data/runs/${corpus}/collection
    - data/runs/${corpus}/mentions
    - data/runs/${corpus}/labels/dev.parquet
    outs:
    - data/runs/${corpus}/baseline_clusters

  score_events:
    desc: Step 9, scoring. Compute MUC, B3, CEAF-e, LEA and CoNLL F1.
    matrix: {name: ["${corpus}"]}
    cmd: python -m stages score_events ${corpus}
    deps:
    - data/runs/${corpus}/config/score_events.json
    - data/runs/${corpus}/collection
    - data/runs/${corpus}/mentions
    - data/runs/${corpus}/labels
    - data/runs/${corpus}/annotated_spans
    - data/runs/${corpus}/subtopics
    - data/runs/${corpus}/clusters
    - data/runs/${corpus}/baseline_clusters
    - data/runs/${corpus}/detection_scores.json
    - data/runs/${corpus}/coherence_scores.json
    - data/runs/${corpus}/entity_scores.json
    - data/runs/${corpus}/argument_scores.json
    - data/runs/${corpus}/clustering.json
    outs:
    - data/runs/${corpus}/mention_labels
    metrics:
    - metrics/${corpus}.json: {cache: false}
    plots:
    - data/runs/${corpus}/scores.csv: {template: bar_horizontal, x: f1, y: measure, title: F1}

  export_event_model:
    desc: Export. Write the model directory for cdecr resolve --model.
    matrix: {name: ["${corpus}"]}
    cmd: python -m stages export_event_model ${corpus}
    deps:
    - data/runs/${corpus}/config/export_event_model.json
    - data/runs/${treebank}/segmenter
    - data/runs/${treebank}/parser
    - data/runs/${corpus}/trigger_detector
    - data/runs/${corpus}/mention_encoder
    - data/runs/${corpus}/state_regressor
    - data/runs/${corpus}/coherence
    - data/runs/${corpus}/embedding_scaler
    - data/runs/${corpus}/coarse_scorer
    - data/runs/${corpus}/cross_encoder
    - data/runs/${corpus}/entity_detector
    - data/runs/${corpus}/entity_ranker
    - data/runs/${corpus}/entity_linker
    - data/runs/${corpus}/argument_scorer
    - data/runs/${corpus}/clustering.json
    outs:
    - data/runs/${corpus}/model

  # Entity coreference (Khosla et al. 2021)
  ingest_entities:
    desc: Input. Read a corpus of entities into tables.
    matrix: {name: ["${entity_corpus}"]}
    cmd: python -m stages ingest_entities ${entity_corpus}
    deps:
    - data/runs/${entity_corpus}/config/ingest_entities.json
    outs:
    - data/runs/${entity_corpus}/collection
    - data/runs/${entity_corpus}/speakers
    - data/runs/${entity_corpus}/folds
    - data/runs/${entity_corpus}/labels
    - data/runs/${entity_corpus}/gold_trees

  cache_token_embeddings:
    desc: Entities. Encode each document once.
    matrix: {name: ["${entity_corpus}"]}
    cmd: python -m stages cache_token_embeddings ${entity_corpus}
    deps:
    - data/runs/${entity_corpus}/config/cache_token_embeddings.json
    - data/runs/${entity_corpus}/collection
    outs:
    - data/runs/${entity_corpus}/token_embeddings
    - data/runs/${entity_corpus}/mention_attention

  tag_mention_types:
    desc: Entities. Tag pronouns and names.
    matrix: {name: ["${entity_corpus}"]}
    cmd: python -m stages tag_mention_types ${entity_corpus}
    deps:
    - data/runs/${entity_corpus}/config/tag_mention_types.json
    - data/runs/${entity_corpus}/collection
    outs:
    - data/runs/${entity_corpus}/mention_types

  select_antecedent_candidates:
    desc: Entities. Select candidate antecedents and compute their features.
    matrix: {name: ["${entity_corpus}"]}
    cmd: python -m stages select_antecedent_candidates ${entity_corpus}
    deps:
    - data/runs/${entity_corpus}/config/select_antecedent_candidates.json
    - data/runs/${entity_corpus}/collection
    - data/runs/${entity_corpus}/speakers
    - data/runs/${entity_corpus}/token_embeddings
    outs:
    - data/runs/${entity_corpus}/mention_features
    - data/runs/${entity_corpus}/antecedent_candidates

  parse_entity_documents:
    desc: Entities. Parse each document with a parser that was not trained on it.
    matrix: {name: ["${entity_corpus}"]}
    cmd: python -m stages parse_entity_documents ${entity_corpus}
    deps:
    - data/runs/${entity_corpus}/config/parse_entity_documents.json
    - data/runs/${entity_corpus}/collection
    - data/runs/${entity_treebank}/collection/train
    - data/runs/${entity_treebank}/gold_trees/train.parquet
    - data/runs/${entity_treebank}/segmenter
    - data/runs/${entity_treebank}/parser
    outs:
    - data/runs/${entity_corpus}/document_trees

  extract_lca_features:
    desc: Entities. Compute the three tree distances of each candidate pair.
    matrix: {name: ["${entity_corpus}"]}
    cmd: python -m stages extract_lca_features ${entity_corpus}
    deps:
    - data/runs/${entity_corpus}/config/extract_lca_features.json
    - data/runs/${entity_corpus}/collection
    - data/runs/${entity_corpus}/antecedent_candidates
    - data/runs/${entity_corpus}/document_trees
    - data/runs/${entity_corpus}/gold_trees
    outs:
    - data/runs/${entity_corpus}/lca_features
    - data/runs/${entity_corpus}/gold_lca_features

  plot_lca_distances:
    desc: Entities. Count DistLCA by kind of mention pair.
    matrix: {name: ["${entity_corpus}"]}
    cmd: python -m stages plot_lca_distances ${entity_corpus}
    deps:
    - data/runs/${entity_corpus}/config/plot_lca_distances.json
    - data/runs/${entity_corpus}/collection
    - data/runs/${entity_corpus}/labels/train.parquet
    - data/runs/${entity_corpus}/mention_types
    - data/runs/${entity_corpus}/document_trees
    - data/runs/${entity_corpus}/gold_trees
    plots:
    - metrics/${entity_corpus}-distances.csv:
        {cache: false, template: by_kind, x: dist_lca, y: percent, title: DistLCA by kind of mention pair}

  train_mention_ranker:
    desc: Entities. Train the mention ranker of each fold, and score its dev and test.
    matrix: {name: ["${entity_corpus}"]}
    cmd: python -m stages train_mention_ranker ${entity_corpus}
    deps:
    - data/runs/${entity_corpus}/config/train_mention_ranker.json
    - data/runs/${entity_corpus}/collection
    - data/runs/${entity_corpus}/folds
    - data/runs/${entity_corpus}/labels/train.parquet
    - data/runs/${entity_corpus}/labels/dev.parquet
    - data/runs/${entity_corpus}/token_embeddings
    - data/runs/${entity_corpus}/mention_attention
    - data/runs/${entity_corpus}/mention_types
    - data/runs/${entity_corpus}/mention_features
    - data/runs/${entity_corpus}/antecedent_candidates
    - data/runs/${entity_corpus}/lca_features
    - data/runs/${entity_corpus}/gold_lca_features
    outs:
    - data/runs/${entity_corpus}/rankers
    - data/runs/${entity_corpus}/antecedent_scores

  cluster_entities:
    desc: Entities. Select the decoding on dev, and cluster the mentions.
    matrix: {name: ["${entity_corpus}"]}
    cmd: python -m stages cluster_entities ${entity_corpus}
    deps:
    - data/runs/${entity_corpus}/config/cluster_entities.json
    - data/runs/${entity_corpus}/collection
    - data/runs/${entity_corpus}/folds
    - data/runs/${entity_corpus}/labels/dev.parquet
    - data/runs/${entity_corpus}/antecedent_scores
    outs:
    - data/runs/${entity_corpus}/clusters
    - data/runs/${entity_corpus}/clustering.json

  score_entities:
    desc: Entities. Compute MUC, B3, CEAF-e, LEA and CoNLL F1.
    matrix: {name: ["${entity_corpus}"]}
    cmd: python -m stages score_entities ${entity_corpus}
    deps:
    - data/runs/${entity_corpus}/config/score_entities.json
    - data/runs/${entity_corpus}/collection
    - data/runs/${entity_corpus}/labels
    - data/runs/${entity_corpus}/clusters
    - data/runs/${entity_corpus}/clustering.json
    outs:
    - data/runs/${entity_corpus}/mention_labels
    metrics:
    - metrics/${entity_corpus}.json: {cache: false}

  export_entity_model:
    desc: Export. Write the model directory for cdecr resolve --entity-model.
    matrix: {name: ["${entity_corpus}"]}
    cmd: python -m stages export_entity_model ${entity_corpus}
    deps:
    - data/runs/${entity_corpus}/config/export_entity_model.json
    - data/runs/${entity_treebank}/segmenter
    - data/runs/${entity_treebank}/parser
    - data/runs/${entity_corpus}/rankers
    - data/runs/${entity_corpus}/clustering.json
    outs:
    - data/runs/${entity_corpus}/model
