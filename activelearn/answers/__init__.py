"""Find a solution's final answer and compare it with the reference. See docs/grading.md."""

from activelearn.answers.extraction import extract_answer
from activelearn.answers.grader import Grade, Grader

__all__ = ["Grade", "Grader", "extract_answer"]
