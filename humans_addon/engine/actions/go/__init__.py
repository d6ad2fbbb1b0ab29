"""`go`: finds a way, and has each obstacle on it crossed by the action that suits it."""
