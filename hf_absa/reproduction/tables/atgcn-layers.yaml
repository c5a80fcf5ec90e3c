title: 'ATGCN, Figures 3 and 4: graph layers'
settings: {embeddings: default, given_graphs: true, partial: true}
reference: '2'
plot: true
columns:
  Twitter: {dataset_name: twitter, parser: builtin}
  Lap14: {dataset_name: lap14, parses: [stanza-parsed/lap14/train.json, stanza-parsed/lap14/test.json]}
  Rest14: {dataset_name: rest14, parses: [stanza-parsed/rest14/train.json, stanza-parsed/rest14/test.json]}
rows:
  - {name: '1', settings: {model: atgcn-paper, config_overrides: num_graph_layers=1}}
  - {name: '2', settings: {model: atgcn-paper}}
  - {name: '3', settings: {model: atgcn-paper, config_overrides: num_graph_layers=3}}
  - {name: '4', settings: {model: atgcn-paper, config_overrides: num_graph_layers=4}}
  - {name: '5', settings: {model: atgcn-paper, config_overrides: num_graph_layers=5}}
