title: 'FE-GRU, Table 4: variants'
settings: {embeddings: default}
reference: fegru-paper
columns:
  R-14: {dataset_name: rest14}
  L-14: {dataset_name: lap14}
  R-15: {dataset_name: rest15}
  R-16: {dataset_name: rest16}
rows:
  - {name: a-gru, settings: {model: a-gru}, paper: {R-14: [74.87, 49.53], L-14: [63.76, 38.26], R-15: [75.54, 52.15], R-16: [82.61, 53.83]}}
  - {name: pa-gru, settings: {model: pa-gru}, reference: a-gru, paper: {R-14: [75.37, 51.63], L-14: [67.12, 46.62], R-15: [75.71, 49.66], R-16: [83.07, 57.7]}}
  - {name: atae, settings: {model: atae}}
  - {name: atae-a, settings: {model: atae-a}, reference: atae, paper: {R-14: [77.16, 50.14], L-14: [68.34, 46.61], R-15: [77.25, 49.79], R-16: [84.61, 53.0]}}
  - {name: atae-pa, settings: {model: atae-pa}, reference: atae, paper: {R-14: [79.1, 60.41], L-14: [70.94, 49.69], R-15: [78.72, 52.86], R-16: [85.29, 59.98]}}
  - {name: aoa, settings: {model: aoa}}
  - {name: aoa-a, settings: {model: aoa-a}, reference: aoa, paper: {R-14: [77.16, 47.88], L-14: [70.18, 48.97], R-15: [78.55, 52.84], R-16: [85.38, 54.17]}}
  - {name: aoa-pa, settings: {model: aoa-pa}, reference: aoa, paper: {R-14: [77.78, 56.58], L-14: [69.57, 48.09], R-15: [79.06, 56.24], R-16: [85.84, 54.84]}}
  - {name: fegru-no-dual-gru, settings: {model: fegru-no-dual-gru}, paper: {R-14: [76.45, 46.51], L-14: [66.36, 44.41], R-15: [76.63, 48.1], R-16: [84.0, 56.82]}}
  - {name: fegru-no-p-gru, settings: {model: fegru-no-p-gru}, paper: {R-14: [77.6, 50.1], L-14: [68.96, 47.88], R-15: [77.21, 53.24], R-16: [84.46, 57.3]}}
  - {name: fegru-no-a-gru, settings: {model: fegru-no-a-gru}, paper: {R-14: [78.48, 60.85], L-14: [69.41, 48.9], R-15: [79.73, 55.07], R-16: [86.15, 58.93]}}
  - {name: fegru-no-c-gru, settings: {model: fegru-no-c-gru}, paper: {R-14: [78.92, 60.22], L-14: [70.33, 49.31], R-15: [79.89, 56.8], R-16: [86.61, 59.46]}}
  - {name: fegru-paper, settings: {model: fegru-paper}, seeds: 3, paper: {R-14: [79.54, 60.89], L-14: [71.12, 55.96], R-15: [79.56, 59.26], R-16: [86.92, 61.47]}}
