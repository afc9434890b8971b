import argparse
import json
import subprocess
import sys
import zipfile

import pymupdf
import pytest

import lexiscan
from lexiscan.commands import extract
from lexiscan.extraction.batch import extract_all
from lexiscan.reading import find_sources
from tests.extraction.crashing import crash_on_bad_files

TEXT = "This Agreement is effective as of 04/09/2021 between Orvane Inc. and Dunmarrow Ltd."


def run(*arguments):
    parser = argparse.ArgumentParser()
    extract.add_arguments(parser)
    return extract.run(parser.parse_args(map(str, arguments)))


@pytest.fixture
def contract(tmp_path):
    with pymupdf.open() as pdf:
        pdf.new_page().insert_text((72, 100), TEXT, fontsize=9)
        pdf.save(tmp_path / "a.pdf")
    return tmp_path / "a.pdf"


def test_the_command_and_the_python_api_agree(contract, capsys):
    assert run(contract, "--text", "--date-order", "dmy") == 0
    record = lexiscan.extract(contract, date_order="dmy", include_text=True)
    assert json.loads(capsys.readouterr().out) == record.to_dict()
    assert isinstance(record, lexiscan.Record)
    assert record.effective_date.value == "2021-09-04"
    ((left, top, right, bottom),) = record.entities[0].boxes
    assert 72 < left < right
    assert top < 100 < bottom


def test_a_bad_file_fails_alone_and_the_order_is_kept(contract, tmp_path, capsys):
    (tmp_path / "b.pdf").write_bytes(b"%PDF-1.7 and nothing more")
    (tmp_path / "c.txt").write_text(TEXT)
    assert run(tmp_path, tmp_path / "gone.pdf", "--jobs", 2) == 1
    out, err = capsys.readouterr()
    records = [json.loads(line) for line in out.splitlines()]
    assert [(record["file"][-5:], record["status"]) for record in records] == [
        ("a.pdf", "ok"),
        ("b.pdf", "failed"),
        ("c.txt", "ok"),
        ("e.pdf", "failed"),
    ]
    assert [line.split(":")[0][-5:] for line in err.splitlines()] == ["b.pdf", "e.pdf"]


def test_a_crash_fails_only_its_own_file():
    names = ["a.txt", "bad.txt", "c.txt", "d.txt", "bad too.txt", "f.txt"]
    records = list(extract_all(find_sources(names), crash_on_bad_files, 2))
    assert [(record.file, record.status == "failed") for record in records] == [(name, "bad" in name) for name in names]


def test_the_format_follows_the_outputs_ending(contract, tmp_path):
    for _ in range(2):  # The second run finds the first one's workbook in the folder.
        assert run(tmp_path, "--output", tmp_path / "out.xlsx") == 0
    assert zipfile.is_zipfile(tmp_path / "out.xlsx")


def test_a_contract_is_never_overwritten(contract, capsys):
    original = contract.read_bytes()
    assert run(contract, "--output", contract) == run(contract.parent, "--output", contract) == 2
    assert contract.read_bytes() == original
    assert "one of the files to read" in capsys.readouterr().err


def test_a_run_that_cannot_be_made_says_why(contract, tmp_path, capsys):
    (tmp_path / "empty").mkdir()
    for arguments, message in [
        ((), "at least one"),
        ((tmp_path / "empty",), "No contracts"),
        ((contract, contract, "--model", tmp_path / "empty"), "model"),
        ((contract, "--output", tmp_path / "gone" / "a.csv"), "gone"),
    ]:
        assert run(*arguments) == 2
        assert message in capsys.readouterr().err


def test_a_terminal_gets_a_progress_bar(contract, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert run(contract, contract, "--jobs", 1) == 0
    assert "2/2" in capsys.readouterr().err


def test_the_api_takes_one_document_or_many(contract, tmp_path):
    with pytest.raises(ValueError, match="extract_many"):
        lexiscan.extract(tmp_path)
    assert [record.file for record in lexiscan.extract_many(tmp_path)] == [str(contract)]
    assert lexiscan.extract(tmp_path / "gone.pdf").status == "failed"


def test_extraction_loads_nothing_heavy(contract):
    script = "import sys, lexiscan; lexiscan.extract(sys.argv[1]); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script, contract], capture_output=True, text=True, check=True)
    assert not {"django", "torch", "sklearn", "spacy", "openpyxl", "tqdm"} & set(modules.stdout.split())
