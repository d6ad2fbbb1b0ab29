import numpy as np

from humans_addon import api
from humans_addon.blender.rig.character import read_character
from humans_addon.engine.analysis.quality import quality_figures
from scripts.example_set import JOB, TOP, build_set


def test_the_mannequin_crosses_the_hill_and_the_stairs_to_the_target(scene, mannequin):
    placement = read_character(mannequin).body.placement
    build_set(placement)
    baked = api.bake(mannequin, JOB)
    travel = placement.to_world(baked.motion.travel)
    assert np.linalg.norm(travel[-1] - scene.objects["Target"].location) < 0.05
    heights = {round(contact.position[2], 2) for contact in baked.motion.contacts}
    assert heights >= {round(TOP * step / 7, 2) for step in range(8)}
    figures = quality_figures(baked.motion)
    assert baked.notices == () and figures["knee_dps"] < 800 and figures["legs_mm"] > 50
