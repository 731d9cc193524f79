"""Keeps a holdout case's id out of the files that are committed and read in diffs."""

import re

from gate.core.text import digest

_HIDDEN = re.compile(r"holdout-[0-9a-f]{12}")


def hidden_id(case_id: str) -> str:
    """What stands for a holdout case's id in a committed file. A hidden id stays as it is."""
    return case_id if _HIDDEN.fullmatch(case_id) else f"holdout-{digest(case_id)}"
