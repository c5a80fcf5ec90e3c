title: ATGCN on roberta-base
settings: {encoder: FacebookAI/roberta-base, given_graphs: true, partial: true}
columns:
  Rest14:
    dataset_name: rest14
    parses: [stanza-parsed/rest14/train.json, stanza-parsed/rest14/test.json]
    num_train_epochs: 8
    learning_rate: 5.0e-5
  Lap14:
    dataset_name: lap14
    parses: [stanza-parsed/lap14/train.json, stanza-parsed/lap14/test.json]
    num_train_epochs: 8
    learning_rate: 3.0e-5
    frozen_share: 0.0
    layer_decay: 1.0
  MAMS: {dataset_name: mams, parser: builtin, metric_for_best_model: overall}
rows:
  - {name: atgcn, settings: {model: atgcn}}
