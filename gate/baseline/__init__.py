"""The baseline file, reading it at a git ref, and acceptances."""
