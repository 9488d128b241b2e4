"""The cases of the formats of the user's own. Each gets those of a built-in float of its kind."""

from collections.abc import Iterator, Sequence

from ..dtypes import Dtype, Kind, of_kind
from . import casts
from .case import Case


def cases(formats: Sequence[Dtype]) -> Iterator[Case]:
    others = of_kind(Kind.UNQUANTIZED)
    for dtype in formats:
        pairs = [(other, dtype) for other in others]
        pairs += [(dtype, other) for other in (*others, *formats)]
        yield from casts.between(pairs)
