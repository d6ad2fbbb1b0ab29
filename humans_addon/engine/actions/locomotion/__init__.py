"""Walking, running and standing: commands become steps, and steps become poses."""
