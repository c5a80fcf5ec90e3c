title: 'ATGCN, Table 4: ablations'
settings: {embeddings: default, given_graphs: true, partial: true}
reference: atgcn-paper
columns:
  Twitter: {dataset_name: twitter, parser: builtin}
  Lap14: {dataset_name: lap14, parses: [stanza-parsed/lap14/train.json, stanza-parsed/lap14/test.json]}
  Rest14: {dataset_name: rest14, parses: [stanza-parsed/rest14/train.json, stanza-parsed/rest14/test.json]}
rows:
  - {name: atgcn-paper, settings: {model: atgcn-paper}, seeds: 3, paper: {Twitter: [73.02, 70.98], Lap14: [75.92, 71.7], Rest14: [81.85, 73.31]}}
  - {name: atgcn-no-position, settings: {model: atgcn-no-position}, seeds: 3, paper: {Twitter: [73.16, 70.63], Lap14: [72.39, 68.15], Rest14: [81.03, 73.52]}}
  - {name: atgcn-no-biattention, settings: {model: atgcn-no-biattention}, seeds: 3, paper: {Twitter: [72.8, 69.59], Lap14: [72.07, 69.25], Rest14: [78.83, 69.01]}}
  - {name: atgcn-single-attention, settings: {model: atgcn-single-attention}, seeds: 3, paper: {Twitter: [72.91, 69.73], Lap14: [73.68, 69.93], Rest14: [79.37, 70.95]}}
  - {name: atcnn, settings: {model: atcnn}, seeds: 3, paper: {Twitter: [72.65, 70.83], Lap14: [73.64, 68.91], Rest14: [79.24, 69.57]}}
