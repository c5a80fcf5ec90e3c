title: 'Each departure of atgcn switched in turn: validation scores after four epochs on static vectors'
settings: {embeddings: default, treebank: ewt/en_ewt-ud-train.conllu.gz, num_train_epochs: 4, do_predict: false, metric_for_best_model: overall}
reference: atgcn
metrics: [eval_accuracy, eval_f1_macro]
columns:
  MAMS: {dataset_name: mams}
rows:
  - {name: atgcn, settings: {model: atgcn}}
  - {name: residual=false, settings: {model: atgcn, config_overrides: residual=false}}
  - {name: distance_features=false, settings: {model: atgcn, config_overrides: distance_features=false}}
  - {name: scale_scores=false, settings: {model: atgcn, config_overrides: scale_scores=false}}
  - {name: pool_graph_states=false, settings: {model: atgcn, config_overrides: pool_graph_states=false}}
  - {name: dot_product_attention=true, settings: {model: atgcn, config_overrides: dot_product_attention=true}}
  - {name: atgcn-paper, settings: {model: atgcn-paper}}
