"""`humans repair` inside Blender: blender -b [FILE.blend] --python scripts/repair.py -- --action Walk --out walk.glb"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from humans_addon.cli import main_in_blender

main_in_blender("repair")
