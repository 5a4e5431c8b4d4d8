"""Everything that needs torch. docs/training.md describes this API."""

from activelearn.models.reward_model import RewardModel
from activelearn.models.training import train

__all__ = ["RewardModel", "train"]
