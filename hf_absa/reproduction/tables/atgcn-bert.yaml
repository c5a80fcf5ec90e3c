title: 'ATGCN, Table 2: bert-base-uncased'
settings: {encoder: google-bert/bert-base-uncased, given_graphs: true, partial: true}
reference: span-pooling
columns:
  Twitter:
    dataset_name: twitter
    parser: builtin
    num_train_epochs: 2
    per_device_train_batch_size: 32
    metric_for_best_model: overall
  Lap14: {dataset_name: lap14, parses: [stanza-parsed/lap14/train.json, stanza-parsed/lap14/test.json]}
  Rest14: {dataset_name: rest14, parses: [stanza-parsed/rest14/train.json, stanza-parsed/rest14/test.json]}
rows:
  - {name: BERT-pair-QA-M, paper: {Twitter: [74.28, 72.38], Lap14: [78.21, 73.56], Rest14: [81.96, 73.29]}}
  - {name: span-pooling, settings: {model: span-pooling}}
  - {name: atgcn-paper, settings: {model: atgcn-paper}, paper: {Twitter: [74.26, 73.81], Lap14: [80.06, 75.61], Rest14: [82.79, 75.1]}}
  - {name: atgcn, settings: {model: atgcn}, seeds: 3}
