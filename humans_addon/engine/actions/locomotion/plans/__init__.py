"""From commands to plans, each a travel with its steps."""
