"""Renderings of a Report. None computes a result of its own."""
