"""The grasp planner: finds a way by walking, crawling, climbing and swinging, and performs it.

It works on the standardised body, and the world as that sees it, so its lengths are metres on the standard leg.
"""
