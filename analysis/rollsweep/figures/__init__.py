"""Pictures and films, drawn with Matplotlib."""
