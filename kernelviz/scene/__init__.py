"""Turns a fit, a view state and a style into plain things to draw."""
