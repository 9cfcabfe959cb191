"""The shared model that drives both views. It needs no Qt."""
