"""The demo project's content: short problems from templates, and solutions with planted errors."""

from activelearn.simulation.demo.pool import DemoProblem, DemoSolution, make_demo

__all__ = ["DemoProblem", "DemoSolution", "make_demo"]
