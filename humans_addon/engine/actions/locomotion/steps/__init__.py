"""When and where each foot lands, to keep up with a travel."""
