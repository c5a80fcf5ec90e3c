"""The default model's augmentation must keep labels true."""

from random import Random

import numpy as np
import pytest
from helpers import labelled_rows

from hf_absa.data.schema import iter_rows
from recipes.default_model.augmentation import flip
from recipes.default_model.examples import Example, as_dataset, concatenate, join_texts
from recipes.default_model.mixing import mix
from recipes.default_model.teaching import blend, with_probes
from recipes.default_model.written import load_written, parse


def sentence(before, term, label, after):
    return concatenate([Example.plain(before), Example.term(term, label), Example.plain(after)])


def test_a_flip_changes_the_words_and_the_label_together():
    example = concatenate(
        [sentence("the", "fish pie", "positive", "was great but we left after"), Example.term("tea", "neutral")]
    )
    flipped = [flip(example, Random(seed)) for seed in range(10)]
    assert {" ".join(own.words[4:-5]) for own in flipped} == {"terrible", "not great"}
    assert all(
        [(own.phrase(a), a.label) for a in own.aspects] == [("fish pie", "negative"), ("tea", "neutral")]
        for own in flipped
    )
    assert flip(sentence("the", "tea", "positive", "was never great"), Random(0)) is None


def test_joined_texts_know_only_what_all_their_parts_know():
    one, other = Example.plain("a"), Example.plain("b")
    one.categories = {"food": "positive", "price": "absent", "room": "absent", "noise": "positive"}
    other.categories = {"food": "absent", "price": "absent", "noise": "negative"}
    assert join_texts([one, other]).categories == {"food": "positive", "price": "absent", "noise": "conflict"}


def test_a_mix_is_seeded_and_its_tags_mark_its_aspects():
    corpora = {"rest14": [Example.from_row(row) for row in labelled_rows(40)]}
    dataset = mix(corpora, {"rest14": 2}, 100, 0.3, 0)
    assert dataset.to_list() == mix(corpora, {"rest14": 2}, 100, 0.3, 0).to_list()
    for row in iter_rows(dataset):
        begins = [start for start, tags in zip(row["word_starts"], row["tag_scores"], strict=True) if tags[1]]
        assert begins == [aspect["start"] for aspect in row["aspects"]]


def test_the_teacher_adds_aspects_only_under_another_convention():
    example = sentence("nice", "phone", "positive", "screen")
    scores = {"tags": [[1, 0, 0], [1, 0, 0], [0, 1, 0]], "asked": [[0, 1, 0]], "found": [[2, 3, [0, 0, 1]]]}
    assert len(blend(example, scores).aspects) == 1
    example.convention = "m-absa"
    blended = blend(example, scores)
    assert [aspect.first for aspect in blended.aspects] == [1, 2] and blended.tags.argmax(axis=1).tolist() == [0, 0, 1]
    np.testing.assert_allclose(blended.aspects[0].scores, [0, 0.5, 0.5])


def test_a_written_line_gives_its_terms_and_topics():
    example = parse("The [battery life|-] is short, unlike my [tablet|0]'s. || battery-, price~")
    assert [(example.phrase(a), a.label) for a in example.aspects] == [
        ("battery life", "negative"),
        ("tablet", "neutral"),
    ]
    assert [example.categories[name] for name in ("battery", "price", "food")] == ["negative", "conflict", "absent"]
    with pytest.raises(ValueError, match="Malformed"):
        parse("The [battery|bad] died. ||")


def test_a_written_sentence_that_overlaps_a_held_out_text_is_left_out():
    own = next(example for example in load_written([])["written-laptops"] if len(example.words) > 15)
    kept = load_written(["Oh, " + " ".join(own.words[1:-1]).upper()])["written-laptops"]
    assert len(kept) > 700 and own.words not in [example.words for example in kept]


def test_probes_teach_polarity_but_are_no_aspects():
    example = sentence("nice", "screen", "positive", "on this phone")
    example.tags[-1] = [0.7, 0.3, 0]
    (row,) = iter_rows(as_dataset([with_probes(example, {"words": [[0, 0.2, 0.8]] * 5})]))
    assert [aspect["term"] for aspect in row["aspects"]] == ["screen", "phone"]
    np.testing.assert_allclose(row["aspect_scores"], [[0, 0, 1], [0, 0.1, 0.4]])
    assert np.argmax(row["tag_scores"], axis=1).tolist() == [0, 1, 0, 0, 0]
