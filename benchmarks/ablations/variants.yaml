# What `make ablations` runs. Overrides apply on top of the corpus's entry in params.yaml.
base_overrides: # a smaller cross-encoder with less input, so that an experiment takes minutes
  passages: {bridge_fraction: 0.3}
  pair_selection: {token_budget_ratio: 0, min_token_budget: 120000}
  cross_encoder: {lora_layer_range: [0.33, 0.67], epochs: 1, max_training_tokens: 400000}

variants: # each is compared with the first
  full:
    seed_count: 3
  no-bridges:
    seed_count: 3
    overrides: {bridges: {sentence_count: 0}}
  no-trees:
    seed_count: 3
    overrides: {cross_encoder: {use_trees: false}}
  random-bridges:
    seed_count: 3
    overrides: {bridges: {selection_method: random}}
  all-instances:
    overrides: {coherence: {instances: all}}
  one-sentence:
    overrides: {bridges: {sentence_count: 1}}
  three-sentences:
    overrides: {bridges: {sentence_count: 3}}
  four-sentences:
    overrides: {bridges: {sentence_count: 4}}
  summaries:
    overrides: {bridges: {selection_method: summary}}
  literal: # as in the entry ecb-paper
    overrides:
      candidates: {scope: subtopic, neighbor_count: 1000, min_retrieval_score: -.inf, max_term_mentions: 0}
      passages: {context: whole}
      pair_selection: {min_coarse_probability: 0, token_budget_ratio: .inf}
      cross_encoder: {head: concatenation, pair_sampling: lemma, max_mention_repeats: .inf}
      clustering: {methods: [best-first], coarse_weights: [0], subtopic_penalty: .inf}
