"""Sample solutions and next steps from a language model, and fine-tune one. Importing this needs no torch."""

from activelearn.generation.corpus import CorpusPart
from activelearn.generation.fine_tuning import DomainAdaptation, FormatTuning, WorkedProblem, fine_tune
from activelearn.generation.interface import Draw, Generator
from activelearn.generation.sampling import Sample, open_generator, sample_next_steps, sample_solutions
from activelearn.generation.settings import GeneratorSettings

__all__ = [
    "CorpusPart",
    "DomainAdaptation",
    "Draw",
    "FormatTuning",
    "Generator",
    "GeneratorSettings",
    "Sample",
    "WorkedProblem",
    "fine_tune",
    "open_generator",
    "sample_next_steps",
    "sample_solutions",
]
