"""Pure functions: statistics, what to draw next, and the ruling."""
