"""Compose one stage's training set: each corpus so many times over, augmented afresh each time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from random import Random

from datasets import Dataset

from hf_absa.modeling.configuration_absa import ABSENT
from recipes.default_model.augmentation import add_aspects, as_reviews, flip, with_noise
from recipes.default_model.examples import Example, as_dataset
from recipes.default_model.lexicon import TERMS, TOPIC_OF, TOPICS
from recipes.default_model.synthetic import synthetic_review

_FAR_FROM_RESTAURANTS = ("battery", "screen", "camera", "software", "connectivity", "returns", "packaging", "parking")


def mix(
    corpora: Mapping[str, Sequence[Example]],
    passes: Mapping[str, float],
    synthetic: int,
    joined: float,
    seed: int,
    strangers: float = 0,
) -> Dataset:
    """`passes` is by the start of a corpus's name. `joined` is the share of sentences that become reviews."""
    random = Random(seed)
    examples = [with_noise(_with_names(synthetic_review(random), random), random) for _ in range(synthetic)]
    for name, own in corpora.items():
        count = next((count for prefix, count in passes.items() if name.startswith(prefix)), 0)
        while count > 0:
            examples += _one_pass(name, random.sample(own, round(min(count, 1) * len(own))), joined, random)
            count -= 1
    return as_dataset(_with_strangers(examples, corpora, strangers, random) if strangers else examples)


def _with_strangers(
    examples: Sequence[Example], corpora: Mapping[str, Sequence[Example]], share: float, random: Random
) -> Iterator[Example]:
    """Ask a share of the texts for another's term. Otherwise a name that was only ever present seems always so."""
    topic_names = {name for topic in TOPICS.values() for name in topic["names"]}
    pool = [e.phrase(a) for name, own in corpora.items() if name != "twitter" for e in own for a in e.aspects]
    pool = [
        name for name in pool if name.count(" ") < 2 and name.replace(" ", "").isalpha() and name not in topic_names
    ]
    for example in examples:
        name, text = random.choice(pool), " ".join(example.words).lower()
        topics = {TOPIC_OF.get(example.phrase(aspect)) for aspect in example.aspects}
        related = name in TOPIC_OF and (
            TOPIC_OF[name] in topics or example.categories.get(TOPIC_OF[name], ABSENT) != ABSENT
        )
        if example.heads or related or any(word[:5] in text for word in name.split()) or random.random() < 1 - share:
            yield example
        else:
            yield replace(example, categories={name: ABSENT} | example.categories)


def _one_pass(name: str, examples: Sequence[Example], joined: float, random: Random) -> Iterator[Example]:
    if name.startswith("ewt"):
        yield from as_reviews(examples, joined, random)
        return
    terms = [example.phrase(a) for example in examples for a in example.aspects if a.end - a.first <= 3]
    edited = []
    for example in examples if name != "twitter" and len(terms) > 3 else ():
        short = example.aspects and len(example.words) < 36
        if short and random.random() < 0.7 and (flipped := flip(example, random)):
            edited.append(flipped)
        if short and name.startswith(("rest", "lap14", "written")) and random.random() < 0.25:
            edited.append(add_aspects(example, terms, random))
    for example in (*as_reviews(examples, 0 if name == "twitter" else joined, random), *edited):
        far = _FAR_FROM_RESTAURANTS if name.startswith("rest") else ()
        yield with_noise(example if name == "twitter" else _with_names(example, random, far), random)


def _with_names(example: Example, random: Random, far: Sequence[str] = ()) -> Example:
    """Ask for topics under any of their names, and for terms by name, so that the model answers to any name."""
    topics = dict(example.categories)
    absent = [topic for topic, label in topics.items() if label == ABSENT]
    for topic in random.sample(absent, max(len(absent) - 4, 0)):
        del topics[topic]
    if far and random.random() < 0.3:
        topics[random.choice(far)] = ABSENT
    if example.aspects and random.random() < 0.25:
        phrase, label = random.choice([(example.phrase(aspect), aspect.label) for aspect in example.aspects])
        same = {aspect.label for aspect in example.aspects if example.phrase(aspect) == phrase}
        if len(same) == 1 and len(phrase.split()) <= 2 and phrase.replace(" ", "").isalpha():
            topics.setdefault(TOPIC_OF.get(phrase, phrase) if random.random() < 0.5 else phrase, label)
        other = random.choice(TERMS)
        unrelated = other not in TOPIC_OF or example.categories.get(TOPIC_OF[other]) == ABSENT
        if unrelated and other not in " ".join(example.words).lower():
            topics.setdefault(other, ABSENT)

    def name(topic: str) -> str:
        return random.choice(TOPICS[topic]["names"]) if topic in TOPICS and random.random() < 0.35 else topic

    return replace(example, categories={name(topic): label for topic, label in topics.items()})
