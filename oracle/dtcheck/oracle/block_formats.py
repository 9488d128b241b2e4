"""The table of block formats."""

from dataclasses import dataclass


@dataclass(frozen=True, repr=False)
class BlockFormat:
    name: str
    elements: int
    bytes: int
    searches: bool = False  # whether its encoder is bounded, and not pinned

    def __repr__(self) -> str:
        return self.name


_ROWS = (
    BlockFormat("q4_0", 32, 18),
    BlockFormat("q4_1", 32, 20),
    BlockFormat("q5_0", 32, 22),
    BlockFormat("q5_1", 32, 24),
    BlockFormat("q8_0", 32, 34),
    BlockFormat("q2_k", 256, 84, searches=True),
    BlockFormat("q3_k", 256, 110, searches=True),
    BlockFormat("q4_k", 256, 144, searches=True),
    BlockFormat("q5_k", 256, 176, searches=True),
    BlockFormat("q6_k", 256, 210, searches=True),
    BlockFormat("iq4_nl", 32, 18, searches=True),
    BlockFormat("mxfp4", 32, 17),
    BlockFormat("nf4", 64, 36),
)
BLOCK_FORMATS = {row.name: row for row in _ROWS}
