"""Where two texts, or two lists of texts, part."""

from collections.abc import Sequence


def first_difference(one: Sequence[str], other: Sequence[str]) -> int:
    """The first position, from 0, at which they differ or one of them has ended."""
    differences = (at for at, (ours, theirs) in enumerate(zip(one, other, strict=False)) if ours != theirs)
    return next(differences, min(len(one), len(other)))
