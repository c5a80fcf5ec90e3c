title: 'FE-GRU, Table 3: aspect categories'
settings: {embeddings: default, task: categories}
reference: fegru-paper
columns:
  R-14: {dataset_name: rest14}
rows:
  - {name: GCAE, paper: {R-14: [80.58, 60.73]}}
  - {name: ATAE-AA-LSTM, paper: {R-14: [81.85, 64.27]}}
  - {name: a-gru, settings: {model: a-gru}, paper: {R-14: [78.24, 58.47]}}
  - {name: atae, settings: {model: atae}, paper: {R-14: [81.17, 63.98]}}
  - {name: atae-a, settings: {model: atae-a}, paper: {R-14: [80.97, 61.8]}}
  - {name: fe-van-gru, settings: {model: fe-van-gru}, paper: {R-14: [80.87, 62.68]}}
  - {name: fe-a-gru, settings: {model: fe-a-gru}, paper: {R-14: [82.06, 64.84]}}
  - {name: fegru-paper, settings: {model: fegru-paper}, seeds: 3, paper: {R-14: [82.24, 65.45]}}
  - {name: fegru, settings: {model: fegru}, seeds: 3}
  - {name: 'fegru, fixed vectors', settings: {model: fegru, config_overrides: 'freeze_vectors=true,vector_dropout=0.3'}, seeds: 3}
