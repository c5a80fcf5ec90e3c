title: What the graph is worth to ATGCN, on static vectors
settings: {embeddings: default, model: atgcn, partial: true}
reference: no graph
columns:
  Lap14: {dataset_name: lap14, parses: [stanza-parsed/lap14/train.json, stanza-parsed/lap14/test.json]}
  Rest14: {dataset_name: rest14, parses: [stanza-parsed/rest14/train.json, stanza-parsed/rest14/test.json]}
rows:
  - {name: Stanza's parses, settings: {given_graphs: true}, seeds: 3}
  - {name: predicted parses, settings: {}, seeds: 2}
  - {name: no graph, settings: {config_overrides: graph_layer=cnn}, seeds: 2}
