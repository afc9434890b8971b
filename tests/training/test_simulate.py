import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from django.core.management import CommandError, call_command

from annotation.models import Split
from annotation.projects.services import project_create
from lexiscan.reading import read
from models.sampling.query import cost_of
from models.tagging.contextual.settings import PRESETS
from models.tagging.interface import Example, TaggerInput
from models.tagging.metrics import Score
from models.text.spans import Span
from tests.support.projects import ingest
from training.simulation import replay
from training.simulation.comparison import compare
from training.simulation.loading import experiment_of
from training.simulation.replay import Experiment, Point
from training.simulation.report import table_of
from training.simulation.scoring import F1, KnownContract


@pytest.fixture
def labelled(depots, team):
    team.label(list(depots.sentences.filter(index__in=[0, 1, 2, 3, 4])))
    return depots


def test_the_command_prints_curves_and_writes_a_plot(labelled, capsys, tmp_path):
    plot = tmp_path / "plots" / "curves.svg"
    call_command("simulate", "depots", "--seeds=1", "--strategy=default", "--budget=0.2", "--json", f"--plot={plot}")
    result = json.loads(capsys.readouterr().out)
    (zero, (share, f1)) = result["curves"]["default"]
    assert zero == [0, 0]
    assert 0.18 < share <= 0.2
    assert min(result["full"], f1) > 80
    assert "default" in "".join(ElementTree.parse(plot).getroot().itertext())


def test_a_strategy_pays_for_every_answer_that_it_sees(labelled, monkeypatch):
    experiment = replace(experiment_of(labelled, labelled), settings=PRESETS["tiny"], batch_size=5)
    seen, choose = [], replay.STRATEGIES["random"]

    def watched(pool, query, size):
        seen.append(list(query.examples))
        return choose(pool, query, size)

    monkeypatch.setitem(replay.STRATEGIES, "random", watched)
    _, too_small, first, second = experiment.replay("random", 0, [0.0001, 0.05, 0.1])
    assert too_small == Point(0, F1(), [])
    assert 0 < first.share <= 0.05 < second.share <= 0.1
    assert second.share == sum(cost_of(example.sentence.text) for example in second.labelled) / experiment.cost
    assert len({example.sentence.text for example in second.labelled}) == len(second.labelled)
    assert all(examples == second.labelled[: len(examples)] for examples in seen)


def test_the_pool_never_holds_a_test_contract_and_hints_come_only_with_the_starter(labelled, team):
    labelled.sentences.update(hints=[[0, 3, "PARTY", 0.9]])
    own = experiment_of(labelled, labelled)
    audit = labelled.documents.filter(family__split=Split.TEST)
    assert len(own.test) == audit.count()
    assert not {candidate.document for candidate in own.pool} & {document.pk for document in audit}
    examples = [*own.answers.values(), *own.test[0].examples]
    assert not any(holder.sentence.hints for holder in (*own.pool, *examples))
    assert all(candidate.sentence.hints for candidate in experiment_of(labelled, labelled, starter=True).pool)

    other, shared = project_create(name="Other", labels=["warehouse"]), labelled.documents.first()
    ingest(other, shared.read_original())
    type(team)(other).label(list(other.sentences.all()))
    assert {c.document for c in experiment_of(labelled, other).pool} == {d.pk for d in labelled.documents.all()[1:]}


def test_fields_are_compared_as_values_and_nothing_comes_free():
    text = "Made on 1 March 2024 (March 1, 2024) under the laws of Ohio, not Utah."
    first, second, ohio, utah = (
        Span(at := text.index(words), at + len(words), label)
        for words, label in [("1 March 2024", "EDATE"), ("March 1, 2024", "EDATE"), ("Ohio", "JUR"), ("Utah", "JUR")]
    )
    example = Example(TaggerInput(text, 0, len(text)), (first, ohio), "one")
    contract, labels = KnownContract(read(text.encode(), "one.txt"), [example]), ["EDATE", "JUR"]
    assert contract.score([], labels) == (Score(0, 0, 2), Score(0, 0, 2))
    assert contract.score([second, utah], labels) == (Score(1, 2, 2), Score(0, 2, 2))
    unchecked = KnownContract(contract.document, [replace(example, spans=(first,), unknown=frozenset({"JUR"}))])
    assert unchecked.score([first, utah], labels) == (Score(1, 1, 1), Score(1, 1, 1))


class Scripted(Experiment):
    """F1 is a known function of the share, two points higher with the second seed."""

    def whole_pool(self, seed):
        return F1(80 + 2 * seed, 0)

    def replay(self, strategy, seed, budgets):
        slope = {"random": 120, "default": 2000, "margin": 400}[strategy]
        return (Point(share, F1(min(80, slope * share) + 2 * seed, 0), []) for share in [0, *budgets])


def test_a_comparison_averages_seeds_and_stops_once_the_targets_are_met():
    comparison = compare(Scripted({}, [], {}, []), ["default", "margin", "random"], seeds=2)
    result = comparison.as_json()
    assert (result["full"], result["spread"]["full"]) == (81, 1)
    assert [curve[-1] for curve in result["curves"].values()] == [[0.08, 81], [0.25, 81], [0.5, 61]]
    assert [(target["f1"], *target["share"].values()) for target in result["targets"]] == [
        (80.19, 0.05, 0.25, None),
        (61, 0.035, 0.25, 0.5),
    ]
    assert "not reached" in table_of(comparison)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "no marked sentences"),
        (["--test=nowhere"], "no project called"),
        (["--seeds=0"], "at least 1"),
        (["--budget=8"], "such as 0.05"),
        (["--budget=nan"], "such as 0.05"),
    ],
)
def test_bad_requests_are_refused(project, arguments, message):
    with pytest.raises(CommandError, match=message):
        call_command("simulate", "deals", *arguments)
