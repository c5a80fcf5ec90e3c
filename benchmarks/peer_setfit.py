"""SetFit ABSA on all-MiniLM-L6-v2, in its own environment: `peer_setfit.py train|infer SPACY_MODEL`."""

import sys

from datasets import Dataset
from setfit import AbsaModel, AbsaTrainer, TrainingArguments
from timing import read_inputs, report, time_inference

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

if __name__ == "__main__":
    stage, spacy_model = sys.argv[1:]
    inputs = read_inputs()
    if stage == "train":
        rows = [
            {
                "text": row["text"],
                "span": a["term"],
                "label": a["label"],
                "ordinal": row["text"][: a["start"]].count(a["term"]),
            }
            for row in inputs["train"][:400]
            for a in row["aspects"]
        ]
        model = AbsaModel.from_pretrained(ENCODER, ENCODER, spacy_model=spacy_model)
        arguments = TrainingArguments(max_steps=60, body_learning_rate=1e-4, save_strategy="no", report_to="none")
        AbsaTrainer(model, args=arguments, train_dataset=Dataset.from_list(rows)).train()
        model.save_pretrained("setfit")
    else:
        model = AbsaModel.from_pretrained("setfit-aspect", "setfit-polarity", spacy_model=spacy_model)

        def predict(texts: list[str]) -> list[list[list[str]]]:
            return [[[found["span"], found["polarity"]] for found in own] for own in model.predict(texts)]

        report(time_inference(predict, inputs))
