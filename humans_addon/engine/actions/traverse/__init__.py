"""The grasp planner: finds a way by walking, crawling, climbing and swinging, and performs it.

It works on a copy of the body and the world that is scaled to an adult, so its lengths are plain metres.
"""
