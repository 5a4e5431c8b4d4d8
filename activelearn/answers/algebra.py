"""Compare formulas with SymPy and math-verify. Any of this can run for ever, so only a worker imports it."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import Any

import sympy
from latex2sympy2_extended.latex2sympy2 import ConversionConfig, latex2sympy
from math_verify import verify
from sympy.core.evalf import pure_complex
from sympy.core.function import AppliedUndef
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from activelearn.answers.estimates import FRACTION_PROBES, INTEGER_PROBES, Probe, exact_key, value_key
from activelearn.answers.numbers import is_rounded_from
from activelearn.answers.verdicts import CORRECT, UNDECIDED, WRONG, best, certain, doubted
from activelearn.records import Verdict

Formula = Any

DIGITS = 200
FAR_LONGER = 7  # operations
TOLERANCE = sympy.Float("1e-180")
COUNTING = (sympy.factorial, sympy.binomial)
UNFINISHED = (sympy.Sum, sympy.Product, sympy.Integral, sympy.Limit)

PARSER_QUIRKS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        # It reads 2(3) and 2\binom{3}{1} as mixed numbers, and x(x+1) as a function.
        (r"(?<=[\d)])\s*(?=[(\[]|\\binom)|(?<=\))\s*(?=\d|\\frac)", r" \\cdot "),
        (r"(\\frac\{\d+\}\{\d+\})\s*(?=[\d(]|\\frac|\\binom)", r"\1 \\cdot "),
        # It finds a true mixed number only where nothing follows.
        (r"(?<![\d.])(\d+) ?(\\frac\{\d+\}\{\d+\})", r"(\1 + \2)"),
        (r"((?<![\\a-zA-Z])[a-zA-Z]+)\s*(?=\()", r"\1 \\cdot "),
        (r"(?<![\d.])\.(?=\d)", "0."),
        ("°", r"^\\circ "),
    ]
]


def compare_formulas(answer: str, reference: str) -> Verdict:
    """Compare two numbers or formulas by their values."""
    mine, theirs = _parse(answer), _parse(reference)
    if not (isinstance(mine, sympy.Expr) and isinstance(theirs, sympy.Expr)):
        return UNDECIDED
    if mine.has(AppliedUndef, *UNFINISHED) and theirs.free_symbols - mine.free_symbols:
        return WRONG
    restates = _is_not_worked_out(mine, theirs)
    mine, theirs = _evaluated(mine), _evaluated(theirs)
    verdict = _compare_values(mine, theirs)
    if verdict is not WRONG:
        return doubted(verdict) if restates else verdict
    if _is_rounded(answer, theirs) or _is_rounded(reference, mine):
        return UNDECIDED
    if (mine - theirs).free_symbols == {
        sympy.Symbol("C", real=True)
    } and mine.free_symbols & theirs.free_symbols:
        return UNDECIDED
    reread = [_second_reading(text) for text in (answer, reference)]
    return WRONG if reread == [answer, reference] else doubted(compare_formulas(*reread))


def compare_equations(answer: str, reference: str) -> Verdict:
    """Two equations are the same if one is a multiple of the other, or if they have the same roots."""
    mine, theirs = (sympy.numer(sympy.together(_difference(_parse(text)))) for text in (answer, reference))
    variables = mine.free_symbols | theirs.free_symbols
    if not (mine.free_symbols and theirs.free_symbols):
        return UNDECIDED
    if _constant_ratio(mine, theirs):
        return CORRECT
    if len(variables) == 1:
        return doubted(certain(sympy.solve(mine) == sympy.solve(theirs)))
    return WRONG if mine.is_polynomial() and theirs.is_polynomial() else _unless_same_curve(mine, theirs)


def compare_regions(answer: str, reference: str) -> Verdict:
    """Compare inequalities and sets by the numbers that they hold."""
    mine, theirs = _parse(answer), _parse(reference)
    if len(mine.free_symbols) > 1 or len(theirs.free_symbols) > 1:
        return _compare_inequalities(mine, theirs)
    return best(*(_compare_sets(one, other) for one in _as_sets(mine) for other in _as_sets(theirs)))


def fingerprint(formula: str) -> str:
    """Give a text that equal formulas share: the value at one point, exact if it is a fraction."""
    parsed = _parse(formula)
    if parsed.has(*UNFINISHED):
        return formula
    value = _evaluated(parsed)
    if value.is_Rational:
        return exact_key(Fraction(value.p, value.q))
    return value_key(complex(_value_at(value, FRACTION_PROBES[0])))


@lru_cache(maxsize=4096)
def _parse(latex: str) -> Formula:
    """Parse all of the text or raise. math-verify's own `parse` settles for a part, and can call `eval`."""
    for pattern, replacement in PARSER_QUIRKS:
        latex = pattern.sub(replacement, latex)
    if r"\int" not in latex:  # It takes any d for the start of a differential.
        latex = re.sub(r"(\\[a-zA-Z]+)|d", lambda found: found[1] or "{d}", latex)
    parsed = latex2sympy(
        latex,
        is_real=True,
        convert_degrees=True,
        normalization_config=None,
        conversion_config=ConversionConfig(lowercase_symbols=False),
    )
    if decimals := parsed.atoms(sympy.Float):
        return parsed.xreplace({decimal: sympy.Rational(str(decimal)) for decimal in decimals})
    return parsed


def _second_reading(latex: str) -> str:
    """Read `\\log` as the natural logarithm, and `1/2 x` as half of x."""
    latex = re.sub(r"\\log(?!_)", r"\\ln", latex)
    return re.sub(r"/ ?(\d+) ?(?=[a-zA-Z]|\\(?:pi|sqrt))", r"/\1 \\cdot ", latex)


def _evaluated(formula: Formula) -> Formula:
    """Work a formula out as school mathematics does: i² is -1, and the cube root of -8 is -2."""
    formula = formula.replace(_is_odd_root, lambda root: sympy.real_root(root.base.doit(), root.exp.q))
    return formula.doit().xreplace({sympy.Symbol("i", real=True): sympy.I})


def _is_not_worked_out(mine: Formula, theirs: Formula) -> bool:
    """A problem that says "simplify" has itself as an answer of the right value."""
    if mine.has(*UNFINISHED) and not theirs.has(*UNFINISHED):
        return True
    more_functions = len(mine.atoms(TrigonometricFunction)) - len(theirs.atoms(TrigonometricFunction))
    return more_functions > 1 and sympy.count_ops(mine) > sympy.count_ops(theirs) + FAR_LONGER


def _is_odd_root(part: Formula) -> bool:
    is_root = part.is_Pow and part.exp.is_Rational and part.exp.p == 1 and part.exp.q % 2 == 1
    return bool(is_root and part.base.is_negative)


def _compare_values(mine: Formula, theirs: Formula) -> Verdict:
    if mine == theirs:
        return CORRECT
    if (mine - theirs).is_Rational or mine.is_infinite or theirs.is_infinite:
        return WRONG
    if not (mine.free_symbols or theirs.free_symbols):
        agrees = _agree_at(mine, theirs, FRACTION_PROBES[0])
        return UNDECIDED if agrees is None else certain(agrees)
    on_integers = {_agree_at(mine, theirs, probe) for probe in INTEGER_PROBES} - {None}
    if False in on_integers:
        return WRONG
    on_fractions = {_agree_at(mine, theirs, probe) for probe in FRACTION_PROBES} - {None}
    if False in on_fractions:
        # The problem may say that its variable is an integer.
        return UNDECIDED if on_integers else WRONG
    return CORRECT if on_integers or on_fractions else UNDECIDED


def _agree_at(mine: Formula, theirs: Formula, probe: Probe) -> bool | None:
    """Give None where the probe is outside a formula's domain."""
    if probe.divisor < 0 and (mine.has(*COUNTING) or theirs.has(*COUNTING)):
        return None
    values = [_value_at(formula, probe) for formula in (mine, theirs)]
    if not all(value.is_number and value.is_finite for value in values):
        return None
    is_complex = mine.has(sympy.I) or theirs.has(sympy.I) or not (mine.free_symbols or theirs.free_symbols)
    if not is_complex and not all(value.is_real for value in values):
        return None
    return bool(abs(values[0] - values[1]) <= TOLERANCE * max(map(abs, values)))


def _value_at(formula: Formula, probe: Probe) -> Formula:
    point = {name: sympy.Rational(probe.value_of(str(name))) for name in formula.free_symbols}
    value = formula.xreplace(point).evalf(DIGITS, maxn=2 * DIGITS)
    if not (parts := pure_complex(value, or_real=True)):
        return value
    # SymPy marks a part that cancels to nothing by giving it no digits of precision.
    real, imaginary = (part if part.is_comparable else sympy.S.Zero for part in parts)
    return real + imaginary * sympy.I


def _is_rounded(text: str, formula: Formula) -> bool:
    value = formula.evalf(DIGITS)
    in_range = value.is_Float and 1e-300 < abs(value) < 1e300
    return bool(in_range and is_rounded_from(text, Fraction(str(value))))


def _difference(relation: Formula) -> Formula:
    return _evaluated(relation.lhs) - _evaluated(relation.rhs)


def _constant_ratio(mine: Formula, theirs: Formula) -> Formula | None:
    ratio = sympy.simplify(mine / theirs)
    return ratio if ratio.is_number and ratio.is_finite and ratio != 0 else None


def _unless_same_curve(mine: Formula, theirs: Formula) -> Verdict:
    """`y = e^x` and `x = \\ln y` are one curve, though neither is a multiple of the other."""
    variable = min(mine.free_symbols, key=str)
    roots = sympy.solve(mine, variable)
    return doubted(certain(any(sympy.simplify(theirs.subs(variable, root)) == 0 for root in roots)))


def _compare_inequalities(mine: Formula, theirs: Formula) -> Verdict:
    if not (mine.is_Relational and theirs.is_Relational):
        same = verify(theirs, mine, timeout_seconds=None, raise_on_error=True)
        return CORRECT if same else UNDECIDED
    ratio = _constant_ratio(_difference(mine), _difference(theirs))
    if ratio is None:
        is_linear = all(sympy.total_degree(_difference(one)) == 1 for one in (mine, theirs))
        return WRONG if is_linear else UNDECIDED
    return certain((mine if ratio > 0 else mine.reversed).rel_op == theirs.rel_op)


def _as_sets(parsed: Formula) -> list[Formula]:
    """Give each set that this may mean: `x > 1, x < 4` has lost its "and" or "or"."""
    if isinstance(parsed, sympy.FiniteSet) and not all(isinstance(part, sympy.Expr) for part in parsed.args):
        parts = [_as_sets(part)[0] for part in parsed.args]
        union, common = sympy.Union(*parts), sympy.Intersection(*parts)
        return [common] if union == sympy.S.Reals and common else [union, common] if common else [union]
    if isinstance(parsed, sympy.Set):
        return [parsed.doit()]
    if isinstance(parsed, sympy.Eq) and isinstance(parsed.rhs, sympy.Set):
        return [parsed.rhs.doit()]
    if isinstance(parsed, sympy.And):
        return [sympy.Intersection(*(_as_sets(part)[0] for part in parsed.args))]
    if parsed.is_Relational:
        relation = parsed.func(_evaluated(parsed.lhs), _evaluated(parsed.rhs))
        return [sympy.solveset(relation, domain=sympy.S.Reals)]
    return [sympy.FiniteSet(parsed.doit())]


def _compare_sets(mine: Formula, theirs: Formula) -> Verdict:
    is_empty = sympy.Union(mine - theirs, theirs - mine).is_empty
    if is_empty is None:
        return CORRECT if verify(theirs, mine, timeout_seconds=None, raise_on_error=True) else UNDECIDED
    return certain(is_empty)
