"""Measurements of speed, memory and crash safety. Run them from the checkout's root."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "data"))  # For `synth`, which is not installed.
