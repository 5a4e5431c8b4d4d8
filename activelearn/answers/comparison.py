"""Compare an answer with the reference, shape by shape.

`wrong` needs both to be read whole and to differ under every fair reading. Anything less is `undecided`.
"""

import re
from collections.abc import Iterable
from typing import Protocol

from activelearn.answers.notation import tidy, without_spaces
from activelearn.answers.numbers import is_rounded_from
from activelearn.answers.reading import (
    LIST,
    MATRIX,
    RATIO,
    SET,
    Clock,
    Equation,
    Group,
    Numeral,
    Quantity,
    Reading,
    Region,
    Words,
    quantity,
    read,
)
from activelearn.answers.units import MULTIPLE, READ_TWO_WAYS, Unit, known_unit
from activelearn.answers.verdicts import CORRECT, UNDECIDED, WRONG, best, certain, doubted, worst
from activelearn.answers.words import chosen_letter, has_number_word, plain_words
from activelearn.records import Verdict


class Algebra(Protocol):
    """The questions that need an algebra system. Each argument is LaTeX."""

    def compare_formulas(self, answer: str, reference: str) -> Verdict: ...
    def compare_equations(self, answer: str, reference: str) -> Verdict: ...
    def compare_regions(self, answer: str, reference: str) -> Verdict: ...
    def fingerprint(self, formula: str) -> str: ...


def compare(answer: str, reference: str, algebra: Algebra) -> Verdict:
    """Give `correct`, `wrong` or `undecided`."""
    answer, reference = tidy(answer), tidy(reference)
    if without_spaces(answer) == without_spaces(reference):
        return CORRECT
    if wanted := chosen_letter(reference, alone=True):
        if letter := chosen_letter(answer):
            return certain(letter == wanted)
        # Anything but a list of letters may be the text of the right option.
        several = read(answer)
        is_a_hedge = isinstance(several, Group) and all(chosen_letter(item.text) for item in several.items)
        return WRONG if is_a_hedge else UNDECIDED
    verdict = _compare(read(answer), read(reference), algebra)
    if verdict is not WRONG:
        return verdict
    if chosen_letter(answer, alone=True) or _differ_only_in_custom(answer, reference):
        return UNDECIDED
    return WRONG


def _differ_only_in_custom(answer: str, reference: str) -> bool:
    """Tell whether they differ only by the case of a letter or by a decimal comma, or as AC from A, C."""
    one, other = (without_spaces(re.sub(r"(?<=\d),(?=\d)", ".", text)) for text in (answer, reference))
    letters = [re.sub(r"\\text|and|[{}(), ]", "", text) for text in (one, other)]
    lists_letters = re.fullmatch("[A-J]+", letters[0]) and letters[0] == letters[1]
    return one.lower() == other.lower() or bool(lists_letters)


def _compare(answer: Reading, reference: Reading, algebra: Algebra) -> Verdict:
    if answer == reference:
        return CORRECT
    pair = (answer, reference)
    if isinstance(answer, Group) and isinstance(reference, Group):
        return _compare_groups(answer, reference, algebra)
    if isinstance(answer, Equation) or isinstance(reference, Equation):
        return _compare_equations(answer, reference, algebra)
    if isinstance(answer, Words) or isinstance(reference, Words):
        return _compare_words(answer, reference, algebra)
    if any(isinstance(one, Region) for one in pair):
        return algebra.compare_regions(answer.text, reference.text)
    if isinstance(answer, Group) or isinstance(reference, Group):
        return _compare_group_with_one(answer, reference, algebra)
    if isinstance(answer, Quantity) and isinstance(reference, Quantity):
        return _compare_quantities(answer, reference, algebra)
    if any(isinstance(one, Clock) for one in pair):
        return _compare_clocks(answer, reference, algebra)
    return _compare_numerals(answer, reference)


def _compare_values(answer: Quantity, reference: Quantity, algebra: Algebra) -> Verdict:
    if answer.value is None or reference.value is None:
        same = without_spaces(answer.text) == without_spaces(reference.text)
        return CORRECT if same else algebra.compare_formulas(answer.text, reference.text)
    if answer.value == reference.value:
        return CORRECT
    rounded = is_rounded_from(answer.text, reference.value) or is_rounded_from(reference.text, answer.value)
    return UNDECIDED if rounded else WRONG


def _compare_quantities(answer: Quantity, reference: Quantity, algebra: Algebra) -> Verdict:
    mine, theirs = known_unit(answer.unit), known_unit(reference.unit)
    as_written = _compare_values(answer, reference, algebra)
    if answer.unit == reference.unit or (mine and mine == theirs):
        return as_written
    unit = mine or theirs
    both_named = bool(answer.unit and reference.unit)
    converted = (_converted(answer, mine), _converted(reference, theirs))
    if mine and theirs and mine.measure == theirs.measure:
        return _compare_values(*converted, algebra)
    if any(one and one.measure == MULTIPLE for one in (mine, theirs)):
        return best(_compare_values(*converted, algebra), doubted(as_written))
    if both_named:
        return doubted(as_written)
    if as_written is WRONG and unit and unit.measure in READ_TWO_WAYS:
        return doubted(_compare_values(*converted, algebra))
    return as_written


def _converted(amount: Quantity, unit: Unit | None) -> Quantity:
    if not unit:
        return amount
    size = quantity(unit.size).value
    value = None if amount.value is None or size is None else amount.value * size
    return Quantity(rf"({amount.text})\cdot({unit.size})", value=value)


def _compare_equations(answer: Reading, reference: Reading, algebra: Algebra) -> Verdict:
    if isinstance(answer, Equation) and isinstance(reference, Equation):
        if without_spaces(answer.left) == without_spaces(reference.left) or "" in (
            answer.name,
            reference.name,
        ):
            return _compare(answer.right, reference.right, algebra)
        if isinstance(answer.right, Quantity) and isinstance(reference.right, Quantity):
            equations = [f"{one.left} = {one.right.text}" for one in (answer, reference)]
            verdict = algebra.compare_equations(*equations)
            if verdict is not WRONG or _are_variables(answer.left, reference.left):
                return verdict
            # f(x) = 2x says what y = 2x says.
            if answer.name is None or reference.name is None:
                return WRONG
        return doubted(_compare(answer.right, reference.right, algebra))
    if isinstance(answer, Equation):
        return _compare_equation_with_value(
            answer, reference, algebra, _compare(answer.right, reference, algebra)
        )
    assert isinstance(reference, Equation)
    return _compare_equation_with_value(
        reference, answer, algebra, _compare(answer, reference.right, algebra)
    )


def _are_variables(*names: str) -> bool:
    return all(len(name) == 1 for name in names)


def _compare_equation_with_value(
    equation: Equation, value: Reading, algebra: Algebra, right: Verdict
) -> Verdict:
    """`right` is how the equation's right side compares: that is the value of `x = 6` and of `12 - 3 = 9`."""
    if equation.name is not None:
        return right
    if equation.right.text == "0" and re.search(r"(?<![\\a-z])[a-z]", equation.left):
        return doubted(best(right, _compare(read(equation.left), value, algebra)))
    return right


def _compare_words(answer: Reading, reference: Reading, algebra: Algebra) -> Verdict:
    mine, theirs = (
        one.text if isinstance(one, Words) else plain_words(one.text) for one in (answer, reference)
    )
    if mine.replace(" ", "") == theirs.replace(" ", ""):
        return (
            CORRECT
            if isinstance(answer, Words) == isinstance(reference, Words) or mine.isalpha()
            else UNDECIDED
        )
    shorter, longer = sorted((set(mine.split()), set(theirs.split())), key=len)
    if shorter <= longer or mine.removesuffix("s") == theirs.removesuffix("s"):
        return UNDECIDED
    words, other = (answer, reference) if isinstance(answer, Words) else (reference, answer)
    if isinstance(other, Words):
        # Two sentences can say one thing in different words.
        return UNDECIDED if len(shorter) > 2 else WRONG
    if isinstance(other, Quantity) and other.value is None and words.text.isalpha():
        return doubted(algebra.compare_formulas(words.text, other.text))
    return UNDECIDED if re.search(r"\d", words.text) or has_number_word(words.text) else WRONG


def _compare_clocks(answer: Reading, reference: Reading, algebra: Algebra) -> Verdict:
    if isinstance(answer, Clock) and isinstance(reference, Clock):
        if answer.says_half_of_day and reference.says_half_of_day:
            return certain(answer.minutes == reference.minutes)
        if answer.minutes % 720 == reference.minutes % 720:
            return CORRECT if answer.says_half_of_day == reference.says_half_of_day else UNDECIDED
    clock, other = (answer, reference) if isinstance(answer, Clock) else (reference, answer)
    assert isinstance(clock, Clock)
    if (
        isinstance(other, Quantity)
        and other.value is not None
        and other.value * 60 % 720 == clock.minutes % 720
    ):
        return UNDECIDED
    ratios = [quantity(one.text.replace(":", "/")) for one in (clock, other)]
    if any(ratio.value is None for ratio in ratios):
        return WRONG
    as_ratios = _compare_values(ratios[0], ratios[1], algebra)
    return doubted(as_ratios) if isinstance(other, Clock) else as_ratios


def _compare_numerals(answer: Reading, reference: Reading) -> Verdict:
    bases = [one.base if isinstance(one, Numeral) else None for one in (answer, reference)]
    if answer.text.lstrip("0") == reference.text.lstrip("0"):
        return certain(None in bases or bases[0] == bases[1])
    try:
        same_number = int(answer.text, bases[0] or 10) == int(reference.text, bases[1] or 10)
    except ValueError:
        return WRONG
    return UNDECIDED if same_number else WRONG


def _compare_group_with_one(answer: Reading, reference: Reading, algebra: Algebra) -> Verdict:
    """`2, 2` may be meant as 2, and `1,200` as two numbers."""
    group, one = (answer, reference) if isinstance(answer, Group) else (reference, answer)
    assert isinstance(group, Group)
    if group.kind not in (LIST, SET):
        return WRONG
    if sorted(item.text for item in group.items) == sorted(
        f"{int(one.text):,}".split(",") if one.text.isdigit() else []
    ):
        return UNDECIDED
    verdicts = [_compare(item, one, algebra) for item in group.items]
    has_a_remark = any(isinstance(item, Words) for item in group.items) and not isinstance(one, Words)
    return doubted(best(*verdicts) if has_a_remark else worst(*verdicts))


def _compare_groups(answer: Group, reference: Group, algebra: Algebra) -> Verdict:
    kinds = {answer.kind, reference.kind}
    if kinds <= {LIST, SET}:
        return _compare_in_any_order(answer.items, reference.items, algebra)
    if MATRIX in kinds and len(kinds) == 2:
        return (
            _compare_groups(_as_vector(answer), _as_vector(reference), algebra)
            if _is_vector(answer, reference)
            else WRONG
        )
    in_order = _compare_in_order(answer.items, reference.items, algebra)
    if kinds == {MATRIX} and in_order is WRONG and _is_vector(answer, reference):
        return doubted(_compare_in_order(_as_vector(answer).items, _as_vector(reference).items, algebra))
    if len(kinds) == 1:
        return in_order
    if reference.kind in (LIST, SET):
        exact = in_order if reference.kind == LIST and answer.kind in ("()", "[]") else WRONG
        return best(exact, doubted(_compare_in_any_order(answer.items, reference.items, algebra)))
    if answer.kind in (LIST, SET):
        return in_order if (answer.kind, reference.kind) == (LIST, "()") else doubted(in_order)
    # With two items the brackets tell which ends an interval holds. With more they are a matter of taste.
    return in_order if len(answer.items) > 2 and RATIO not in kinds else WRONG


def _is_vector(*groups: Group) -> bool:
    return all(_as_vector(group).kind != MATRIX for group in groups)


def _as_vector(group: Group) -> Group:
    rows = [row.items for row in group.items if isinstance(row, Group)]
    if group.kind == "[]":
        return Group(group.text, "()", group.items)
    if group.kind != MATRIX or (len(rows) > 1 and any(len(row) > 1 for row in rows)):
        return group
    return Group(group.text, "()", tuple(cell for row in rows for cell in row))


def _compare_in_order(
    answer: tuple[Reading, ...], reference: tuple[Reading, ...], algebra: Algebra
) -> Verdict:
    if len(answer) != len(reference):
        return WRONG
    return _all(_compare(mine, theirs, algebra) for mine, theirs in zip(answer, reference, strict=True))


def _compare_in_any_order(
    answer: tuple[Reading, ...], reference: tuple[Reading, ...], algebra: Algebra
) -> Verdict:
    table = [[_compare(mine, theirs, algebra) for theirs in reference] for mine in answer]
    verdict = worst(*(best(*line) for line in [*table, *zip(*table, strict=True)]))
    same_counts = all(
        row.count(CORRECT) == [other[row.index(CORRECT)] for other in table].count(CORRECT)
        for row in table
        if CORRECT in row
    )
    return verdict if same_counts else doubted(verdict)


def _all(verdicts: Iterable[Verdict]) -> Verdict:
    result = CORRECT
    for verdict in verdicts:
        if verdict is WRONG:
            return WRONG
        result = worst(result, verdict)
    return result
