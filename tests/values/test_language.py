import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexiscan.values.language import detect_language, detect_languages

ENGLISH = "The Tenant shall pay the rent on the first day of each month and shall keep the premises in good repair. "
MALAY = (
    "Penyewa hendaklah membayar sewa pada hari pertama setiap bulan dan menjaga premis tersebut dalam keadaan baik. "
)


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("en", ENGLISH),
        ("ms", MALAY),
        ("fr", "Le locataire paie le loyer le premier jour de chaque mois et maintient les lieux en bon état."),
        ("zh", "承租人應於每月第一日支付租金,並保持房屋處於良好狀態。本合約自雙方簽字之日起生效。"),
        ("he", "השוכר ישלם את דמי השכירות ביום הראשון של כל חודש וישמור על המושכר במצב תקין."),
    ],
)
def test_a_language_has_its_iso_code(code, text):
    assert detect_language(text)[0] == code


def test_a_cover_letter_does_not_decide_the_language():
    assert detect_language(ENGLISH * 20 + MALAY * 400)[0] == "ms"


def test_a_bilingual_contract_has_both():
    assert {code for code, _ in detect_languages((ENGLISH * 3 + MALAY * 3) * 5)} == {"en", "ms"}


def test_names_and_figures_have_no_language():
    assert detect_language("Orvane GmbH | 4,500.00 | 2024-01-01") is None


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.text(st.characters()))
def test_any_characters_are_accepted(text):
    assert detect_language(ENGLISH * 30 + text[:20])[0] == "en"
