"""Two sides and a ruling, turned into the one Report."""
