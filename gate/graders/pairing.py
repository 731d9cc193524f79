"""Pairs what is wanted with what was given, one to one."""

from collections.abc import Sequence


def pair(fits: Sequence[Sequence[int]]) -> dict[int, int]:
    """`fits` has, for each wish, the items that would do. Gives the wish of each item taken.

    Taking the first that fits is not enough: a loose wish could take the only item that fits a
    strict one. So a wish gives up its item whenever it can move to another.
    """
    owners: dict[int, int] = {}

    def place(wish: int, tried: set[int]) -> bool:
        for item in sorted(fits[wish], key=owners.__contains__):
            if item not in tried:
                tried.add(item)
                if item not in owners or place(owners[item], tried):
                    owners[item] = wish
                    return True
        return False

    for wish in range(len(fits)):
        place(wish, set())
    return owners
