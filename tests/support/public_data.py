"""Public data sets that some tests read. They lie beside the checkout, and are never committed."""

from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[3] / "shared" / "data"

needs_public_data = pytest.mark.skipif(not FOLDER.is_dir(), reason=f"no public data in {FOLDER}")
