title: 'Each departure of fegru switched in turn: validation scores after four epochs on static vectors'
settings: {embeddings: default, num_train_epochs: 4, do_predict: false, metric_for_best_model: overall}
reference: fegru
metrics: [eval_accuracy, eval_f1_macro]
columns:
  Rest14: {dataset_name: rest14}
rows:
  - {name: fegru, settings: {model: fegru}}
  - {name: freeze_vectors=true, settings: {model: fegru, config_overrides: freeze_vectors=true}}
  - {name: euclidean_weight=1, settings: {model: fegru, config_overrides: euclidean_weight=1}}
  - {name: bidirectional=false, settings: {model: fegru, config_overrides: bidirectional=false}}
  - {name: distance_bias=false, settings: {model: fegru, config_overrides: distance_bias=false}}
  - {name: fegru-paper, settings: {model: fegru-paper}}
