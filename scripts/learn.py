"""`humans learn` inside Blender: blender -b --python scripts/learn.py -- walk.bvh --out style.json"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from humans_addon.cli import main_in_blender

main_in_blender("learn")
