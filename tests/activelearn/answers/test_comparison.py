from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from activelearn.answers.questions import ask_without_algebra


def comparisons():
    for line in Path(__file__).with_name("comparisons.txt").read_text(encoding="utf-8").splitlines():
        if " ¦ " not in line:
            verdict = line[1:].partition("]")[0]
        elif not line.startswith("#"):
            yield pytest.param(*line.split(" ¦ "), verdict, id=line)


@pytest.mark.parametrize(("answer", "reference", "verdict"), list(comparisons()))
def test_an_answer_gets_the_verdict_that_a_teacher_would_give(grader, answer, reference, verdict):
    assert grader.compare([(answer, reference)]) == [verdict]


def spellings(value):
    top, bottom = value.numerator, value.denominator
    return [f"{top}/{bottom}", rf"\dfrac{{{3 * top}}}{{{3 * bottom}}}", rf"x = \frac{{{-top}}}{{{-bottom}}}"]


@given(st.fractions(), st.fractions())
def test_fractions_are_equal_exactly_when_their_values_are(one, other):
    for answer in spellings(one):
        assert ask_without_algebra((answer, str(one))) == "correct"
        assert ask_without_algebra((answer, str(other))) == ("correct" if one == other else "wrong")


FORMULAS = st.recursive(
    st.sampled_from(["2", "3", "0.5", "x", "y", r"\pi", "i"]),
    lambda parts: st.builds(
        str.format,
        st.sampled_from(
            ["({0}+{1})", "({0}-{1})", "({0})({1})", r"\frac{{{0}}}{{7}}", "({0})^2", r"\sqrt{{5}}{0}"]
        ),
        parts,
        parts,
    ),
    max_leaves=4,
)


@given(FORMULAS, FORMULAS)
def test_a_formula_written_in_another_order_is_never_wrong(grader, one, other):
    pairs = [
        (f"2({one}-{other})", f"-2({other})+2({one})"),
        (f"{one}+{other}", f"{other}+{one}+1/3"),
    ]
    assert grader.compare(pairs) == ["correct", "wrong"]


@given(
    st.text(r"019xe.,:=^_{}()[]\/$%& -", max_size=12),
    st.sampled_from(["3", "(1,2)", "x=1", "B", "4:30", "52_8"]),
)
def test_no_answer_however_garbled_raises(garbled, reference):
    for question in [(garbled, reference), (reference, garbled)]:
        assert ask_without_algebra(question) in ("correct", "wrong", "undecided", None)
