"""Draws, grades and journals samples, concurrently."""
