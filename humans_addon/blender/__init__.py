"""Between Blender and the engine: characters in, actions and files out."""

import bpy  # noqa: F401 - as a module, Blender provides `mathutils` and `addon_utils` only once this has run
