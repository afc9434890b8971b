import csv
import json
import lzma
import subprocess
import sys

import openpyxl
import pymupdf
import pytest

import lexiscan
from benchmarks.cuad import cuad_topics, read_cuad
from lexiscan.clauses.lists import lead_in_of
from lexiscan.clauses.provision_learning import TaughtProvisions
from lexiscan.clauses.provisions import EXCLUSION, checked_answer, what_it_says
from models.clauses.interface import ClauseDocument, Topic
from models.clauses.model import STARTER, load_clause_model
from models.clauses.training import train_clause_model
from models.tagging.model import STARTER as ENTITY_STARTER
from tests.extraction.test_command import run

CLAUSES = {
    "Anti-Assignment": "The Buyer may not assign its rights under this contract without the Seller's written consent.",
    "Cap On Liability": "The Seller's total liability shall not exceed the price paid for the goods.",
    "Change Of Control": "The Seller may terminate if there is a change of control of the Buyer.",
    "Governing Law": "This contract is governed by the laws of Scotland.",
    "Insurance": "The Seller shall maintain product liability insurance of at least $2,000,000.",
    "Non-Compete": "During the term the Buyer shall not engage in any business that competes with the Seller.",
}
PLAIN = ["Notices must be in writing.", "Headings are for convenience only.", "No bribe may be paid to an official."]


@pytest.fixture
def contract(tmp_path):
    with pymupdf.open() as pdf:
        for sentences in (PLAIN, CLAUSES.values()):
            page = pdf.new_page()
            for line, sentence in enumerate(sentences):
                page.insert_text((72, 100 + 40 * line), sentence, fontsize=9)
        pdf.save(tmp_path / "a.pdf")
    return tmp_path / "a.pdf"


def test_the_starter_is_small_and_has_cuads_topics():
    assert sum(file.stat().st_size for file in STARTER.iterdir()) < 15_000_000
    assert load_clause_model().topics == tuple(Topic(topic.name, topic.definition) for topic in cuad_topics())
    assert len(cuad_topics()) == 37


def test_the_starter_finds_each_clause_with_its_place(contract, capsys):
    assert run(contract, "--clauses", "--text") == 0
    record = lexiscan.extract(contract, clauses=True, include_text=True)
    assert lexiscan.Record.from_dict(json.loads(capsys.readouterr().out)) == record
    assert [clause.score for clause in record.clauses] == sorted((c.score for c in record.clauses), reverse=True)
    assert all(record.text[clause.start : clause.end] == clause.text for clause in record.clauses)
    for topic, sentence in CLAUSES.items():
        best = next(clause for clause in record.clauses if clause.topic == topic)
        assert (best.text, best.likely, best.page, len(best.boxes)) == (sentence, True, 2, 1)
    assert not any(clause.relevant for clause in record.clauses if clause.text in PLAIN[:2])
    assert "clauses" not in lexiscan.extract(contract).to_dict()


def test_a_higher_recall_marks_more(contract, capsys):
    marked = []
    for recall in ("30%", "0.9", "99"):
        run(contract, "--recall", recall)
        marked.append(sum(clause["relevant"] for clause in json.loads(capsys.readouterr().out)["clauses"]))
    assert marked[0] < marked[1] < marked[2]


@pytest.mark.parametrize("recall", ["0", "1", "100", "nan", "most"])
def test_an_impossible_recall_is_refused(contract, recall, capsys):
    with pytest.raises(SystemExit):
        run(contract, "--recall", recall)
    assert "such as 90" in capsys.readouterr().err


def test_spreadsheets_count_only_the_likely_clauses_as_found(contract, tmp_path):
    run(contract, "--clauses", "-o", tmp_path / "out.csv")
    run(contract, "--clauses", "-o", tmp_path / "out.xlsx")
    relevant = [clause for clause in lexiscan.extract(contract, clauses=True).clauses if clause.relevant]
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines(keepends=True))
    found = sorted({f"clauses.{clause.topic}" for clause in relevant if clause.likely})
    to_check = sorted({f"to_check.{clause.topic}" for clause in relevant if not clause.likely})
    assert to_check
    assert list(row)[-len(found + to_check) :] == found + to_check
    assert row["clauses.Governing Law"] == f"[p. 2] {CLAUSES['Governing Law']}"
    _, *rows = openpyxl.load_workbook(tmp_path / "out.xlsx")["Clauses"].values
    assert [row[5] for row in rows] == sorted("likely" if clause.likely else "to check" for clause in relevant)
    assert ("Governing Law", 2, CLAUSES["Governing Law"]) in [(row[1], row[2], row[4]) for row in rows]


@pytest.mark.parametrize(
    ("topic", "text", "says"),
    [
        ("Anti-Assignment", CLAUSES["Anti-Assignment"], "Needs consent"),
        ("Anti-Assignment", "Without the others' consent, none of the Parties may assign it.", "Needs consent"),
        ("Anti-Assignment", "The Bank may assign this Agreement without our consent.", "Allowed without consent"),
        ("Anti-Assignment", "The Tenant shall not assign this lease.", "Not allowed"),
        (
            "Anti-Assignment",
            "It may not assign without consent, except to affiliates.",
            "Needs consent; With exceptions",
        ),
        ("Anti-Assignment", "Any other assignment is void.", None),
        ("Anti-Assignment", "Either party may, without consent, assign it to a buyer.", "Allowed without consent"),
        (
            "Cap On Liability",
            "It is limited to the lesser of (a) fees; or (b) $5.",
            "The lesser of (a) fees; or (b) $5",
        ),
        ("Change Of Control", "On a change of control we may terminate by written notice.", "Right to terminate"),
        ("Change Of Control", "The Supplier shall promptly notify us of any change of control.", "Needs notice"),
        ("Cap On Liability", CLAUSES["Cap On Liability"], "The price paid for the goods"),
        ("Cap On Liability", "ITS LIABILITY IS LIMITED TO £1.5 MILLION.", "GBP 1,500,000"),
        ("Cap On Liability", "It shall not exceed the greater of $50 and the fees.", "The greater of $50 and the fees"),
        ("Cap On Liability", "We are not liable for indirect loss, including but not limited to fees.", EXCLUSION),
        ("Cap On Liability", "No claim may be made more than [***] after the fees were paid.", None),
        ("Insurance", CLAUSES["Insurance"], None),
    ],
)
def test_a_clause_is_summed_up_where_a_lawyer_always_asks(topic, text, says):
    assert what_it_says(topic, text) == says


@pytest.mark.parametrize(
    ("wording", "typed", "says"),
    [
        ("The Carrier answers for lost goods only as far as {} a shipment.", "$500", "USD 900"),
        ("Over a deductible of $50, the most that the Carrier pays for lost goods is {}.", "$500", "USD 900"),
        ("The Carrier's exposure stops at twice the freight above {}.", "twice the freight above $500", None),
        ("The Carrier may settle a claim for not more than {} without asking.", "", ""),
    ],
)
def test_one_correction_teaches_where_a_cap_stands(wording, typed, says):
    topic = "Cap On Liability"
    taught = TaughtProvisions(topic, [(wording.format("$500"), checked_answer(topic, [typed]))])
    assert taught.says(wording.format("$900")) == ("Twice the freight above $900" if says is None else says)
    assert taught.says(CLAUSES[topic]) == "The price paid for the goods"
    assert taught.says("") == ""


@pytest.mark.parametrize(
    ("lines", "lead_in"),
    [
        (["Fees are due.", "We may end it if:", "(a) you merge;"], "We may end it if:"),
        (["We may end it if:", "(a) you fail to: (i) pay; or (ii) report;", "(b) you merge."], "We may end it if:"),
        (["We may end it if: (i) you do not pay;", "(ii) you merge."], "We may end it if:"),
        (["3.2 It ends when:", "3.2.1 you do not pay; or", "3.2.2 you merge."], "3.2 It ends when:"),
        (["We may end it if:", "(a) you fail.", "Mergers", "(a) Tell us.", "(b) You may merge."], ""),
        (["We may end it if:", "(a) you fail.", "You may merge."], ""),
        (["(b) You may merge."], ""),
    ],
)
def test_an_item_of_a_list_is_read_with_the_words_that_introduce_it(lines, lead_in):
    document = ClauseDocument.of(lines)
    assert lead_in_of(document.text, document.sentences, document.sentences[-1][0]) == lead_in


def test_a_model_folder_may_hold_either_kind(contract, tmp_path, capsys):
    ours = tmp_path / "ours"
    train_clause_model([], [Topic("Bribery", "A party must not pay bribes.")], ours, name="ours")
    assert run(contract, "--model", ours, "--model", ENTITY_STARTER) == 0
    record = json.loads(capsys.readouterr().out)
    assert (record["clause_model"], record["clauses"][0]["text"]) == ("ours", PLAIN[2])
    assert run(contract, "--model", ours, "--model", STARTER) == 2
    assert "at most one entity model and one clause model" in capsys.readouterr().err
    (ours / "cutoffs.safetensors").write_bytes(b"cut short")
    assert run(contract, "--model", ours) == 2
    assert "is damaged" in capsys.readouterr().err


def test_finding_clauses_loads_no_training_library(contract):
    code = "import lexiscan, sys; lexiscan.extract(sys.argv[1], clauses=True)\n"
    code += "print({'torch', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code, contract], text=True) == "set()\n"


def test_cuads_passages_are_placed_in_the_text_as_it_is_read(tmp_path):
    law = "This   contract is governed by the laws      of Scotland."
    text = f"   {PLAIN[0]}     {law}\n\n{PLAIN[1]}"
    span = {"label": "Governing Law", "start": text.index(law), "end": text.index(law) + len(law)}
    row = {"id": "a", "text": text, "spans": [span, {"label": "Parties", "start": 3, "end": 10}]}
    (tmp_path / "train.jsonl.xz").write_bytes(lzma.compress(json.dumps(row).encode()))
    (read,) = read_cuad(tmp_path, "train", [Topic("Governing Law")])
    ((_, start, end),) = read.passages
    assert read.labels[:, 0].tolist() == [0, 1, 0]
    assert read.document.text[start : end + 1] == CLAUSES["Governing Law"]
