# Lists are in block style, and end no section, because `dvc exp run -S` would rewrite them so.

# What `dvc repro` runs: entries of `corpora`. Each treebank must be the one that its corpus names.
corpus: fixture
treebank: fixture-trees
entity_corpus: fixture-entities
entity_treebank: fixture-trees

# DVC watches these for changes. Every corpus `source` and every local model must be inside one of them.
local_paths:
  corpora: data/corpora

# The address of a Dask scheduler, whose workers then run the encoder in cache_embeddings and predict_pair_scores.
scheduler:

# An entry lists what it changes in the sections below, or in the entry that it `extends`. Its values take precedence.
corpora:
  fixture:
    format: jsonl
    source: data/corpora/fixture/events
    treebank: fixture-trees
    encoder: {name: sentence-transformers/all-MiniLM-L6-v2, precision: float32}
    mention_encoder: {enabled: true, lora_rank: 8, batch_tokens: 768, epochs: 3}
    state_regressor: {enabled: true}
    coarse_scorer: {epochs: 60}
    conflicts: {enabled: true}
    pair_selection: {merge_threshold: 0.8}
    entity_annotations: {source: data/corpora/fixture/linked-entities}
    entity_detector: {hidden_size: 48, epochs: 40}
    entity_ranker: {projection_size: 32, hidden_size: 32, epochs: 4}
    entity_linker: {epochs: 30}
    argument_scorer:
      source: data/corpora/fixture/arguments
      hidden_size: 32
      epochs: 30
  fixture-trees:
    format: dis
    source: data/corpora/fixture/trees
    encoder: {name: sentence-transformers/all-MiniLM-L6-v2, precision: float32}
    segmenter: {epochs: 30}
    parser: {epochs: 60}
  fixture-entities:
    format: conll
    source: data/corpora/fixture/entities
    treebank: fixture-trees
    encoder: {name: sentence-transformers/all-MiniLM-L6-v2, precision: float32}
    token_embeddings: {encoder: sentence-transformers/all-MiniLM-L6-v2}
    entity_trees: {fold_count: 2}
    ranker: {ensemble_size: 2, projection_size: 64, lstm_hidden_size: 32}
  ecb:
    format: ecb
    source: data/corpora/ecb.json
    treebank: gum
    entity_annotations: {format: ecb, source: data/corpora/ecb.json}
    argument_scorer: {source: data/corpora/xamr.json}
    cross_encoder: # its 25 topics are easy to overfit
      epochs: 1
      token_mask_probability: 0.1
      cluster_size_exponent: 0.3
  gvc:
    format: gvc
    source: data/corpora/gvc.json
    treebank: gum
    generic_cluster: '0'
  gum:
    format: gum
    source: data/corpora/gum.json
  gum-commercial: # the genres that are free for commercial use
    extends: gum
    genres:
    - academic
    - bio
    - court
    - interview
    - news
    - voyage
  gum-small:
    extends: gum-commercial
    encoder: {name: sentence-transformers/all-MiniLM-L6-v2}
    segmenter: {hidden_size: 96}
    parser: {hidden_size: 192}
  general: # the pretrained model of the package
    format: combined
    source: data/corpora/general
    treebank: gum-commercial
    mention_encoder: {enabled: true, epochs: 2}
    state_regressor: {enabled: true}
    conflicts: {enabled: true}
    pair_selection: {merge_threshold: 0.8}
    entity_annotations:
      format: ecb
      source: data/corpora/ecb.json
      gum_source: data/corpora/gum.json
    argument_scorer: {source: data/corpora/xamr.json}
    cross_encoder:
      # Without `pretrained`, training adds two hours on a processor without bfloat16.
      pretrained: cdecr/pretrained/cross_encoder.safetensors
      learning_rate: 0.0004
      token_mask_probability: 0.1
      cluster_size_exponent: 0.3
      max_training_tokens: 3000000
    clustering:
      methods:
      - average
      coarse_weights:
      - 0.25
      - 0.4
      embedding_weight: 0.3
      subtopic_penalty: 0
      detected_penalty: 0.35
      cross_encoder_pair_weight: 3
      detected_size_exponent: 0.5
      min_threshold: 0.2
  general-small: # the pretrained model of the preset fast
    extends: general
    treebank: gum-small
    preset: fast # documents with input mentions keep only the sentences that this preset encodes
    encoder: {name: sentence-transformers/all-MiniLM-L6-v2}
    embeddings: {sentence_layer_fraction: 0.17}
    pair_selection: {min_token_budget: 200000}
    mention_encoder:
      lora_layer_range:
      - 0.17
      - 1
      embedding_size: 128
      epochs: 1
      learning_rate: 0.002
    cross_encoder:
      pretrained:
      learning_rate: 0.001
      max_training_tokens: 300000
    clustering:
      coarse_weights:
      - 0.4
      - 0.65
      - 0.9
      min_threshold: 0.05
  news:
    extends: general
    format: news
    source: data/corpora/news.json
    trigger_detector: # the weeks label only shared events, so they cannot train one
      pretrained: cdecr/pretrained/trigger_detector.safetensors
  ecb-accurate:
    extends: ecb
    cross_encoder:
      encoder: FacebookAI/roberta-large
      lora_layer_range:
      - 0.42
      - 0.83
      learning_rate: 0.0007
  gvc-accurate:
    extends: gvc
    cross_encoder:
      encoder: FacebookAI/roberta-large
      lora_layer_range:
      - 0.42
      - 0.83
      learning_rate: 0.0007
  gum-accurate:
    extends: gum
    encoder:
      name: FacebookAI/roberta-large
      discourse_layer_range:
      - 0.42
      - 0.79
  ecb-paper: # the literal setting of Chen et al.
    format: ecb
    source: data/corpora/ecb.json
    treebank: gum
    candidates:
      scope: subtopic
      neighbor_count: 1000
      min_retrieval_score: -.inf
      max_term_mentions: 0
    passages: {context: whole}
    pair_selection: {min_coarse_probability: 0, token_budget_ratio: .inf}
    cross_encoder:
      head: concatenation
      pair_sampling: lemma
      max_mention_repeats: .inf
    clustering:
      methods:
      - best-first
      coarse_weights:
      - 0
      subtopic_penalty: .inf
  ontogum:
    format: ontogum
    source: data/corpora/gum.json
    treebank: gum
    token_embeddings:
      encoder: FacebookAI/roberta-large
      layer_range:
      - 0.54
      - 0.67
      attention_layer_range:
      - 0.33
      - 0.83
  litbank:
    format: litbank
    source: data/corpora/litbank.json
    treebank: gum
    folds: # a list of 0 to 9, or all
    - 0
  general-entities: # the pretrained entity model of the package
    format: combined-entities
    source: data/corpora/general-entities
    treebank: gum-commercial
    genres:
    - academic
    - bio
    - court
    - interview
    - news
    - voyage
    ranker: # types cost users a second model, and trees a second encoder pass; neither gains on OntoGUM's dev
      trees: none
      use_types: false
    mention_types:
      model:
    entity_trees:
      fold_count:

# An empty value is null. Layers are fractions of the encoder's depth: 0 is the embeddings and 1 the top layer.
encoder:
  name: FacebookAI/roberta-base # a Hugging Face model or a directory
  device: auto # or cpu, cuda; a change reruns no stage
  precision: auto # or float32, bfloat16
  discourse_layer_range: # the segmenter, the parser and the detector read the mean of these layers
  - 0.33
  - 0.75
  window_tokens: 256

segmenter:
  hidden_size: 192
  epochs: 6
  learning_rate: 0.002
  dropout: 0.2
  seed: 0

parser:
  hidden_size: 384
  dynamic_oracle: true # also train on the spans of the parser's own trees
  epochs: 40
  learning_rate: 0.002
  dropout: 0.5
  seed: 0

subtopics:
  threshold: 0.08 # the minimum mean similarity at which two clusters merge into one topic
  split_threshold: 0.6 # the same for subtopics within a topic, after smoothing; 0 splits no topic
  half_life_days: 30 # of the similarity of dated documents
  max_documents: 50 # in one topic

trigger_detector:
  enabled: true # a model without one needs input mentions; none is trained if no training document is exhaustive
  # The file of a trained detector, which replaces training.
  pretrained:
  hidden_size: 192
  epochs: 16
  learning_rate: 0.002
  dropout: 0.3
  seed: 0

mention_encoder:
  enabled: false # without it, candidates come from topics and rare terms
  lora_layer_range: # layers in between get an adapter, and those above do not run
  - 0.25
  - 0.75
  lora_rank: 32
  embedding_size: 256
  window_tokens: 200 # beside the title and the lead
  batch_tokens: 1500 # all pairs of spans in a batch are trained on
  token_mask_probability: 0
  cluster_size_exponent: 0.3 # a span's weight is the size of its event in the batch to minus this power
  unlabeled_weight: 0.3 # of two unlabeled words of different documents, as a negative
  contrastive_weight: 1
  context_fraction: 0.15 # of the sentences without a labeled mention are trained on
  holdout_fraction: 0.125 # of the partly labeled groups train the later models, and not this one
  epochs: 1
  learning_rate: 0.001
  dropout: 0.1
  seed: 0

state_regressor: # estimates the frozen layers from the mention encoder's, so that raw text is encoded once
  enabled: false
  character_count: 100000 # of the training documents that it is fitted to
  l2_penalty: 300
  seed: 0

embeddings:
  trigger_layer_fractions: # a shallow and a deep embedding for each trigger
  - 0.17
  - 0.67
  sentence_layer_fraction: 0.25

candidates:
  neighbor_count: 48 # each mention is paired with this many, and with those that select it
  min_logit: -5.5 # the mention encoder's minimum logit of a candidate pair
  # The rest applies to a model without a mention encoder.
  scope: topic # or subtopic: within which all pairs get a retrieval score
  min_retrieval_score: 0.2
  max_term_mentions: 200 # a term that more mentions have retrieves no candidates from other topics

coarse_scorer:
  hidden_size: 128
  projection_size: 32 # of each trigger embedding; 0 uses the pair features alone
  cluster_size_exponent: 0.3 # as for cross_encoder
  generic_threshold: 0.3 # with a generic_cluster, mentions that are generic with a higher probability form one cluster
  epochs: 4
  learning_rate: 0.003
  dropout: 0.1
  seed: 0

conflicts:
  enabled: false # keep a pair apart if its dates, names, numbers or polarity conflict

passages: # the cross-encoder's input
  context: event-sentences # or whole: every sentence of both documents
  max_tokens: 512 # in one input sequence, or the encoder's limit if that is lower
  bridge_fraction: 0.125 # of a sequence is reserved for the bridge

pair_selection:
  min_coarse_probability: 0.05 # two passages share a sequence only if one of their pairs has this probability
  # Mentions that the coarse scorer links with this probability count as one event.
  merge_threshold:
  token_budget_ratio: 1.5 # the maximum tokens in all sequences, as a multiple of the collection's
  min_token_budget: 300000 # for a small collection

coherence:
  order_length: 3 # k: orders have 2 to k sentences
  margin: 0.1
  instances: event-related # or all
  hidden_size: 64
  epochs: 10
  learning_rate: 0.001
  dropout: 0.2
  seed: 0

bridges:
  sentence_count: 2 # 0 to 4
  selection_method: coherence # or the baselines random and summary
  candidate_scope: subtopic # or topic: where the sentences come from
  max_overlap: 0.5 # the maximum TF-IDF cosine of two adjacent sentences
  max_candidates: 64 # sentences of one subtopic or topic
  min_words: 6
  max_characters: 200
  summarizer: google-t5/t5-small # for selection_method summary
  seed: 0 # for selection_method random

cross_encoder:
  # A Hugging Face model or a directory, if it differs from encoder.name.
  encoder:
  # The file of a trained cross-encoder, which replaces training.
  pretrained:
  use_trees: true # read the paper's R_LCP and R_DT-SDP
  use_tree_distances: false # also read DistLCA, LeafCoverageLCA and WordCoverageLCA
  head: symmetric # or concatenation, the paper's [v_i, v_j, v_i * v_j]
  pair_sampling: none # or lemma: train only on the pairs that the lemma heuristic keeps
  lora_layer_range: # layers in between get an adapter, and those above do not run
  - 0.25
  - 1
  lora_rank: 16
  token_mask_probability: 0 # masking makes training depend on the context
  cluster_size_exponent: 0 # a pair's weight is the product of its gold clusters' sizes to minus this power
  event_type_loss_weight: 0.3 # of an auxiliary task, where the corpus has event types
  entity_loss_weight: 1 # the same for entity coreference
  epochs: 3
  max_mention_repeats: 12 # a sequence has fewer epochs if its mentions would be seen more often than this
  max_training_tokens: 1500000 # ends training early, which bounds its time
  learning_rate: 0.001
  dropout: 0.1
  seed: 0

clustering: # a grid search on dev selects the method, the coarse weight and the threshold
  methods:
  - average
  - best-first
  coarse_weights: # the coarse scorer's weight in the interpolated logit
  - 0.1
  - 0.25
  - 0.4
  min_threshold: 0.05
  threshold_step: 0.025
  embedding_weight: 0 # the mention encoder's weight in the logit of a cross-document pair with a detected mention
  subtopic_penalty: 2 # subtracted from the logit of a pair from two subtopics of one topic
  detected_penalty: 0.7 # subtracted from the logit of a cross-document pair with a detected mention
  unscored_weight: 0.3 # in average linkage, of a pair that was no candidate and so has probability 0
  cross_encoder_pair_weight: 1 # in average linkage, of a pair that the cross-encoder scored
  detected_size_exponent: 0 # the odds of two clusters are multiplied by their smaller count of detected mentions to this power

# Dev selects one of these thresholds for the baseline's subtopics.
lemma_baseline: {thresholds: [0.08, 0.1, 0.13, 0.16, 0.2, 0.25]}

# The next five sections give an event model its entities: detected, resolved within documents and linked across them.
entity_annotations:
  gum_genres:
  - bio
  - interview
  - news
  format: jsonl # or ecb
  # A corpus whose entity mentions have cross-document clusters. Without one, the model finds no entities.
  source:
  # The manifest of GUM, whose `gum_genres` also train entity_ranker.
  gum_source:

entity_detector:
  hidden_size: 160
  epochs: 12
  learning_rate: 0.002
  dropout: 0.3
  seed: 0

entity_ranker: # the keys are those of `ranker`
  trees: none
  use_types: false
  use_sentence_distance: true
  use_handcrafted_features: true # except attention
  projection_size: 128
  lstm_hidden_size: 0
  feature_embedding_size: 12
  hidden_size: 96
  ensemble_size: 1
  epochs: 8
  early_stopping_epochs: 4
  learning_rate: 0.002
  dropout: 0.2
  seed: 0

entity_linker: # the keys are those of `coarse_scorer`
  hidden_size: 64
  projection_size: 32
  cluster_size_exponent: 0.3
  generic_threshold: 1
  epochs: 6
  learning_rate: 0.003
  dropout: 0.1
  seed: 0

argument_scorer: # the agent, patient and location of an event mention; also trained on entity_annotations.gum_source
  # X-AMR's manifest, or a directory in its format, for the events of entity_annotations. Without one, events have no participants.
  source:
  min_probability: 0.35 # of a stored argument
  hidden_size: 80
  epochs: 8
  learning_rate: 0.004
  dropout: 0.3
  seed: 0

# The sections below are for a corpus of entities.
token_embeddings:
  encoder: FacebookAI/roberta-base # need not be the parser's
  layer_range: # a token's embedding is the mean of these layers
  - 0.58
  - 0.75
  attention_layer_range: # the layers in between give their attention between mentions
  - 0.33
  - 1
  window_tokens: 512

mention_types:
  model: dslim/bert-base-NER # null tags no names

antecedents: # the candidates of a mention
  nearest_count: 30
  similar_count: 16 # beyond the nearest
  max_mention_distance: 2000 # of the similar ones

entity_trees:
  fold_count: 3 # of cross-fitting, for documents that the parser was trained on; null parses nothing

ranker:
  trees: predicted # or gold, none: the source of DistLCA, LeafCoverageLCA and WordCoverageLCA
  use_types: true # the anaphor's type
  use_sentence_distance: true
  use_handcrafted_features: true # surface forms, quotations, turns and attention, which the paper does not have
  projection_size: 256 # of a token before the BiLSTM, and of a mention
  lstm_hidden_size: 200 # in each direction; 0 omits the BiLSTM
  feature_embedding_size: 20
  hidden_size: 150 # of both layers
  ensemble_size: 3
  epochs: 10
  early_stopping_epochs: 4 # epochs without a gain on dev that end training
  learning_rate: 0.002
  dropout: 0.2
  seed: 0

entity_clustering: # a grid search on dev selects one of each
  methods:
  - cluster-ranking
  - best-first
  thresholds:
  - 0
  - -1
  - 1
  singletons: # whether a mention may stay alone
  - true
  - false
