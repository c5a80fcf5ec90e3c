title: 'ATGCN, Table 2: static vectors'
settings: {embeddings: default, given_graphs: true, partial: true}
reference: atgcn-paper
columns:
  Twitter: {dataset_name: twitter, parser: builtin}
  Lap14: {dataset_name: lap14, parses: [stanza-parsed/lap14/train.json, stanza-parsed/lap14/test.json]}
  Rest14: {dataset_name: rest14, parses: [stanza-parsed/rest14/train.json, stanza-parsed/rest14/test.json]}
  MAMS: {dataset_name: mams, parser: builtin}
rows:
  - {name: AdaRNN, paper: {Twitter: [66.3, 65.9], Rest14: [60.42, 45.73]}}
  - {name: PhraseRNN, paper: {Rest14: [66.2, 59.32]}}
  - {name: LSTM+SynATT+TarRep, paper: {Twitter: [70.46, 67.55], Lap14: [70.87, 66.53], Rest14: [79.33, 69.25]}}
  - {name: TD-LSTM, paper: {Twitter: [70.8, 69.0], Lap14: [68.13], Rest14: [75.63]}}
  - {name: ATAE-LSTM, paper: {Lap14: [68.7], Rest14: [77.2]}}
  - {name: MemNet, paper: {Twitter: [71.48, 69.9], Lap14: [70.64, 65.17], Rest14: [79.61, 69.64]}}
  - {name: AEN, paper: {Twitter: [72.83, 69.81], Lap14: [73.51, 69.04], Rest14: [80.98, 72.14]}}
  - {name: ian, settings: {model: ian}, paper: {Twitter: [72.5, 70.81], Lap14: [72.05, 67.38], Rest14: [79.26, 70.09]}}
  - {name: asgcn, settings: {model: asgcn}, paper: {Twitter: [72.15, 70.4], Lap14: [75.55, 71.05], Rest14: [80.77, 72.02]}}
  - {name: atgcn-paper, settings: {model: atgcn-paper}, seeds: 3, paper: {Twitter: [73.02, 70.98], Lap14: [75.92, 71.7], Rest14: [81.85, 73.31]}}
  - {name: atgcn, settings: {model: atgcn}, seeds: 3}
