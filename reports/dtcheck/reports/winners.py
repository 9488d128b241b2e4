"""The first answer of the page: for each operation and dtype, the fastest run at each size."""

from dataclasses import dataclass

from .kernel_accuracy import Accuracy
from .ranking import Entry, Tally, Verdict, tally
from .runs import operation
from .speed_tables import Comparison, natural
from .wording import listing


@dataclass(frozen=True)
class Tile:
    """One kernel. `verdicts` are by size."""

    name: str
    verdicts: dict[int, Verdict]

    @property
    def dtypes(self) -> str:
        return self.name.partition("/")[2] or self.name

    @property
    def accuracies(self) -> list[tuple[str, Accuracy]]:
        """Those of the winners, who are named only if they differ in it."""
        found = {
            each.name: each.speed.accuracy
            for verdict in self.verdicts.values()
            for each in verdict.winners
        }
        names: dict[Accuracy, list[str]] = {}
        for name, accuracy in found.items():
            names.setdefault(accuracy, []).append(name)
        return [(listing(own, 4) * (len(names) > 1), each) for each, own in names.items()]

    @staticmethod
    def beaten(verdict: Verdict) -> list[Entry]:
        """The runs that it gives a ratio to. A tie has none, but to another backend."""
        is_tie = len(verdict.winners) > 1
        return [each for each in verdict.beaten if not is_tie or each is verdict.next_backend]

    @property
    def notes(self) -> list[str]:
        verdicts = self.verdicts.values()
        barred = (each for verdict in verdicts for each in verdict.barred)
        notes = [
            *(f"{each.name}: {each.speed.flaw}, not ranked" for each in barred),
            *("threads differ" for each in verdicts if each.threads_differ),
            *("timed once" for each in verdicts if each.timed_once),
        ]
        shown = (verdict.winners + self.beaten(verdict) for verdict in verdicts)
        if any(each.speed.kernel.includes_adapter for entries in shown for each in entries):
            notes.insert(0, "* includes adapter: not the library's ratio")
        return list(dict.fromkeys(notes))


@dataclass(frozen=True)
class Operation:
    name: str
    tiles: list[Tile]

    @property
    def tally(self) -> Tally:
        return tally(verdict for tile in self.tiles for verdict in tile.verdicts.values())


def by_operation(comparison: Comparison) -> list[Operation]:
    verdicts: dict[str, dict[int, Verdict]] = {}
    for table in comparison.tables:
        for row in table.rows:
            if row.verdict:
                verdicts.setdefault(row.name, {})[table.columns[0].elements] = row.verdict
    tiles: dict[str, list[Tile]] = {}
    for name in sorted(verdicts, key=natural):
        tiles.setdefault(operation(name), []).append(Tile(name, verdicts[name]))
    return [Operation(name, each) for name, each in tiles.items()]
