"""Arithmetic that writes itself down, so that a step's text and its value cannot disagree."""

import math
from dataclasses import dataclass
from enum import IntEnum
from fractions import Fraction


class Binding(IntEnum):
    """How tightly a term holds together, which decides where it needs brackets."""

    SUM = 1
    PRODUCT = 2
    ATOM = 3


@dataclass(frozen=True)
class Term:
    """A calculation, as LaTeX and as its exact value."""

    latex: str
    value: Fraction
    binding: Binding = Binding.ATOM

    def __str__(self) -> str:
        return self.latex

    def __add__(self, other: "Term | int") -> "Term":
        return self._join("+", term(other), self.value + term(other).value, Binding.SUM)

    def __sub__(self, other: "Term | int") -> "Term":
        return self._join("-", term(other), self.value - term(other).value, Binding.SUM)

    def __mul__(self, other: "Term | int") -> "Term":
        return self._join(r"\times", term(other), self.value * term(other).value, Binding.PRODUCT)

    def __truediv__(self, other: "Term | int") -> "Term":
        return self._join(r"\div", term(other), self.value / term(other).value, Binding.PRODUCT)

    def squared(self) -> "Term":
        return Term(f"{self._inside(Binding.ATOM)}^2", self.value**2)

    def root(self) -> "Term":
        return Term(rf"\sqrt{{{self}}}", Fraction(math.sqrt(self.value)))

    def over(self, other: "Term | int") -> "Term":
        return Term(rf"\frac{{{self}}}{{{other}}}", self.value / term(other).value)

    def worked_out(self) -> "Term":
        """The value alone, for a number that a problem states."""
        return Term(str(self.value), self.value)

    def _join(self, sign: str, other: "Term", value: Fraction, binding: Binding) -> "Term":
        # LaTeX spaces the sign itself, and each space typed would cost the model a token.
        return Term(f"{self._inside(binding)}{sign}{other._inside(binding + 1)}", value, binding)

    def _inside(self, binding: int) -> str:
        return self.latex if self.binding >= binding else f"({self.latex})"


def term(value: Term | int) -> Term:
    """Take a whole number as a term."""
    return value if isinstance(value, Term) else Term(str(value), Fraction(value))
