"""What a team's labels buy, on texts with labels of their own: span F1 beside a plain CRF's and spaCy's.

    python -m benchmarks.teaching sizes TRAIN TEST [--size N]... [--system NAME]...
    python -m benchmarks.teaching strategies TRAIN TEST [--strategy NAME]... [--seeds N]

TRAIN and TEST are doccano JSON Lines, plain or .xz. A span is right if its label and its letters and digits are.
`sizes` trains on the first N texts. `strategies` has each choose 200 sentences in rounds of 50, from no labels, and
gives random sampling as many words as the default strategy took. Both run the product's learner without a database.
"""

import argparse
import json
import lzma
import random
import tempfile
import time
from collections import Counter
from pathlib import Path

from lexiscan.reading.sentences import split_sentences
from lexiscan.rules import find_spans
from models.encoders.store import fetch_encoder, load_encoder
from models.runtime import Runtime
from models.sampling.query import PoolSentence, QueryContext
from models.sampling.strategies import STRATEGIES
from models.sampling.uncertainty import UncertaintyMeter
from models.tagging.contextual.settings import ContextualSettings
from models.tagging.contextual.training import Learner
from models.tagging.interface import Example, TaggerInput
from models.tagging.model import STARTER, load_model
from models.text.bio import bio_to_spans, spans_to_bio
from models.text.spans import Span
from models.text.tokens import tokenize
from models.text.vocabulary import shape_of

ROUNDS, ROUND = 4, 50


def read_texts(path: Path) -> list[list[Example]]:
    """Each text as its sentences. Those that a span runs across stay together."""
    texts = []
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as lines:
        for group, row in enumerate(map(json.loads, lines)):
            text, spans, bounds = row["text"], [Span(*span) for span in row["label"]], []
            for start, end in split_sentences(text):
                joined = bounds and any(span.start < bounds[-1][1] and span.end > start for span in spans)
                bounds.append((bounds.pop()[0] if joined else start, end))
            texts.append([_example(text, start, end, spans, str(group)) for start, end in bounds])
    return texts


def _example(text: str, start: int, end: int, spans: list[Span], group: str) -> Example:
    inside = [span for span in spans if span.start < end and span.end > start]
    clipped = tuple(Span(max(span.start, start) - start, min(span.end, end) - start, span.label) for span in inside)
    return Example(TaggerInput(text[start:end], start, len(text), tuple(find_spans(text[start:end]))), clipped, group)


def labels_of(examples) -> list[str]:
    return sorted({span.label for example in examples for span in example.spans})


def span_f1(test: list[Example], found) -> float:
    right = total = 0
    for example, spans in zip(test, found, strict=True):
        text = example.sentence.text
        wanted, said = (
            Counter((span.label, "".join(filter(str.isalnum, text[span.start : span.end]))) for span in each)
            for each in (example.spans, spans)
        )
        right += (wanted & said).total()
        total += wanted.total() + said.total()
    return 200 * right / total


def taught_model(examples, labels, encoder: Path | None, runtime: Runtime, seed: int = 0, pool=()):
    learner = Learner(
        examples,
        labels,
        starter=STARTER,
        encoder=encoder and load_encoder(encoder, runtime),
        settings=ContextualSettings(seed=seed),
    )
    with tempfile.TemporaryDirectory() as folder:
        learner.train(Path(folder), name="taught", pool=pool)
        return load_model(folder, runtime=runtime)


def model_spans(model, test):
    return [prediction.spans for prediction in model.predict([example.sentence for example in test])]


def crf_spans(train, test):
    """CRFsuite with words, shapes and affixes in a window of five."""
    import pycrfsuite

    def features(text):
        words = [text[start:end] for start, end in tokenize(text)]
        own = [(w.lower(), shape_of(w).name, w[:3].lower(), w[-3:].lower()) for w in words]
        return [
            [f"{at - place} {kind} {value}" for at in window for kind, value in enumerate(own[at])]
            for place in range(len(words))
            for window in [range(max(0, place - 2), min(len(words), place + 3))]
        ]

    trainer = pycrfsuite.Trainer(params={"c1": 0.05, "c2": 0.05, "max_iterations": 100}, verbose=False)
    for example in train:
        trainer.append(features(example.sentence.text), spans_to_bio(tokenize(example.sentence.text), example.spans))
    with tempfile.NamedTemporaryFile() as file:
        trainer.train(file.name)
        tagger = pycrfsuite.Tagger()
        tagger.open(file.name)
    return [bio_to_spans(tokenize(each.sentence.text), tagger.tag(features(each.sentence.text))) for each in test]


def spacy_spans(train, test):
    """spaCy's default NER, from blank weights, for 20 epochs."""
    import spacy

    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("ner")
    examples = []
    for example in train:
        gold = nlp.make_doc(example.sentence.text)
        spans = (gold.char_span(*span[:3], alignment_mode="expand") for span in example.spans)
        gold.ents = spacy.util.filter_spans(filter(None, spans))
        examples.append(spacy.training.Example(nlp.make_doc(gold.text), gold))
    nlp.initialize(lambda: examples)
    for _ in range(20):
        random.shuffle(examples)
        for batch in spacy.util.minibatch(examples, 8):
            nlp.update(batch, drop=0.2)
    documents = nlp.pipe(example.sentence.text for example in test)
    return [[Span(each.start_char, each.end_char, each.label_) for each in document.ents] for document in documents]


def sizes(options, texts, test, encoder: Path, runtime: Runtime) -> None:
    def ours(encoder):
        return lambda train, test: model_spans(taught_model(train, labels_of(train), encoder, runtime), test)

    systems = {"lexiscan": ours(encoder), "no-encoder": ours(None), "crf": crf_spans, "spacy": spacy_spans}
    for size in options.size or [50, 200, 1000]:
        train = [example for text in texts[:size] for example in text]
        for name in options.system or systems:
            began = time.process_time()
            f1 = span_f1(test, systems[name](train, test))
            print(
                f"{min(size, len(texts))} texts, {name}: {f1:.1f} ({time.process_time() - began:.0f} CPU s)", flush=True
            )


def replay(strategy: str, seed: int, answers: list[Example], encoder: Path, runtime: Runtime):
    """Return the last round's model, and the sentences that it learnt from."""
    labels = labels_of(answers)
    free = {
        n: PoolSentence(n, each.sentence, int(each.group), hash(each.sentence.text)) for n, each in enumerate(answers)
    }
    model, labelled = None, []
    for number in range(ROUNDS):
        asked = [example.sentence.text for example in labelled]
        meter = UncertaintyMeter(model) if model else None
        query = QueryContext(dict.fromkeys(labels, ""), labelled, asked, meter, seed=seed * ROUNDS + number)
        chosen = STRATEGIES[strategy]([list(free.values())], query, ROUND)
        labelled += [answers[free.pop(choice.candidate.id).id] for choice in chosen]
        pool = [Example(answers[n].sentence, (), answers[n].group) for n in free]
        model = taught_model(labelled, labels, encoder, runtime, seed, pool)
    return model, labelled


def words_of(examples) -> int:
    return sum(len(example.sentence.text.split()) for example in examples)


def strategies(options, texts, test, encoder: Path, runtime: Runtime) -> None:
    answers = [example for text in texts for example in text]
    for seed in range(options.first_seed, options.seeds):
        words = None
        for name in options.strategy or STRATEGIES:
            if name == "random" and words:
                shuffled, labelled = random.Random(seed).sample(answers, len(answers)), []
                while words_of(labelled) < words:
                    labelled.append(shuffled.pop())
                model = taught_model(labelled, labels_of(answers), encoder, runtime, seed)
            else:
                # The encoder reads only so many new words a round, so each run begins with none read.
                with tempfile.TemporaryDirectory() as fresh:
                    model, labelled = replay(name, seed, answers, encoder, Runtime(vectors=Path(fresh, "vectors")))
            words = words_of(labelled) if name == "default" else words
            f1 = span_f1(test, model_spans(model, test))
            print(
                f"seed {seed}, {name}: {f1:.1f} from {len(labelled)} sentences, {words_of(labelled)} words", flush=True
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parts = {"sizes": sizes, "strategies": strategies}
    parser.add_argument("part", choices=parts)
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--size", type=int, action="append")
    parser.add_argument("--system", action="append", choices=["lexiscan", "no-encoder", "crf", "spacy"])
    parser.add_argument("--strategy", action="append", choices=STRATEGIES)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--base", default="FacebookAI/roberta-base")
    parser.add_argument("--vectors", type=Path, help="a file in which `sizes` keeps the encoder's vectors between runs")
    options = parser.parse_args()
    encoder = fetch_encoder(Path("~/.cache/lexiscan/encoders").expanduser(), options.base)
    test = [example for text in read_texts(options.test) for example in text]
    parts[options.part](options, read_texts(options.train), test, encoder, Runtime(vectors=options.vectors))


if __name__ == "__main__":
    main()
