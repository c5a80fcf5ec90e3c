title: 'ATGCN, Table 3: seconds to train for five epochs (the paper: 5.5 hours for ASGCN, 4 for ATGCN)'
settings: {embeddings: default, given_graphs: true, partial: true, num_train_epochs: 5, early_stopping_patience: 0}
metrics: [train_runtime]
columns:
  Rest14: {dataset_name: rest14, parses: [stanza-parsed/rest14/train.json, stanza-parsed/rest14/test.json]}
rows:
  - {name: asgcn, settings: {model: asgcn}}
  - {name: atgcn-paper, settings: {model: atgcn-paper}}
