"""Where the checkout and the programs under test are."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "fixtures"
BIN_DIR = Path(os.environ.get("SLURMLENS_BIN_DIR", ROOT / "build/bin")).resolve()
