"""Actions and the NLA stack, and which of them are ours."""
