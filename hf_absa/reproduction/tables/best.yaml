title: ATGCN on roberta-base
settings: {encoder: FacebookAI/roberta-base, given_graphs: true, partial: true}
columns:
  Rest14: {dataset_name: rest14, metric_for_best_model: loss, parses: [stanza-parsed/rest14/train.json, stanza-parsed/rest14/test.json]}
  Lap14: {dataset_name: lap14, metric_for_best_model: loss, parses: [stanza-parsed/lap14/train.json, stanza-parsed/lap14/test.json]}
  MAMS: {dataset_name: mams, parser: builtin}
rows:
  - {name: atgcn, settings: {model: atgcn}}
