"""Where the checkout and the programs under test are."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "fixtures"
RELEASES = "21.08 22.05 23.02 23.11 24.05 24.11 25.05 25.11 25.11-untracked 26.05".split()
BIN_DIR = Path(os.environ.get("SLURMLENS_BIN_DIR", ROOT / "build/bin")).resolve()
