"""Which of several runs is fastest on a kernel, and by how much."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median

from .throughput import Speed, Timed
from .wording import count, labels, listing, ratio, shorten

ADAPTER = "includes adapter"
COLOURS = 8  # in speeds.css


@dataclass(frozen=True)
class Entrant:
    """A run. `name` tells it from the others of its group, and `label` from all."""

    timed: Timed
    name: str
    label: str
    number: int  # the same for one name in every group

    @property
    def title(self) -> str:
        """With the whole names of its backend and machine."""
        run = self.timed.run
        return run.title + self.name.removeprefix(shorten(run.backend.name))


@dataclass(frozen=True)
class Group:
    """The runs of one machine with one count of threads."""

    name: str
    entrants: list[Entrant]


def threads_text(threads: str) -> str:
    return f"{shorten(threads)} thread{'s' * (threads != '1')}" if threads else "threads unknown"


def make_groups(timed: list[Timed]) -> list[Group]:
    """Each group has its backends in the same order."""
    backends = list(dict.fromkeys(each.run.backend.name for each in timed))
    members: dict[tuple[str, str, str], list[Timed]] = {}
    for each in timed:
        machine = each.run.machine
        members.setdefault((machine.name, machine.cpu, each.run.threads), []).append(each)
    hosts = list(dict.fromkeys(key[:2] for key in members))
    short = [shorten(name or "an unnamed machine") for name, _ in hosts]
    threads_differ = len({threads for _, _, threads in members}) > 1
    numbers: dict[str, int] = {}
    groups = []
    for (name, cpu, threads), runs in members.items():
        at = hosts.index((name, cpu))
        host = short[at] + f" (machine {at + 1})" * (short.count(short[at]) > 1)
        place = f" on {host}" * (len(hosts) > 1) + f" with {threads_text(threads)}" * threads_differ
        runs.sort(key=lambda each: backends.index(each.run.backend.name))
        names = labels([each.run for each in runs], lambda run: shorten(run.backend.name))
        entrants = [
            Entrant(each, own, own + place, numbers.setdefault(own, len(numbers)))
            for each, own in zip(runs, names, strict=True)
        ]
        groups.append(Group(f"{host}, {threads_text(threads)}", entrants))
    return groups


@dataclass(frozen=True)
class Entry:
    name: str
    entrant: Entrant
    speed: Speed

    @property
    def colour(self) -> int:
        return self.entrant.number % COLOURS

    @property
    def backend(self) -> str:
        return self.entrant.timed.run.backend.name

    @property
    def text(self) -> str:
        return self.name + f" ({ADAPTER})" * self.speed.kernel.includes_adapter


@dataclass(frozen=True)
class Verdict:
    """Several winners are a tie. `barred` has the flawed runs that beat the runner-up.

    If the winners are runs of one backend, `next_backend` is the fastest run of any other."""

    winners: list[Entry]
    runner_up: Entry | None
    next_backend: Entry | None
    barred: list[Entry]
    threads_differ: bool

    @property
    def compared(self) -> list[Entry]:
        return self.winners + ([self.runner_up] if self.runner_up else [])

    @property
    def beaten(self) -> list[Entry]:
        """The runner-up, and then the next backend if that is another run."""
        further = None if self.next_backend is self.runner_up else self.next_backend
        return [each for each in (self.runner_up, further) if each]

    def lead_over(self, other: Entry) -> float:
        """That of the slowest winner."""
        return self.winners[-1].speed.rate / other.speed.rate

    @property
    def lead(self) -> float | None:
        return self.lead_over(self.runner_up) if self.runner_up else None

    @property
    def with_adapter(self) -> bool:
        return any(each.speed.kernel.includes_adapter for each in self.compared)

    @property
    def timed_once(self) -> bool:
        """If so, no spread can show a tie."""
        return bool(self.compared[1:]) and any(not e.speed.kernel.rates[1:] for e in self.compared)

    @property
    def faster_but_barred(self) -> list[Entry]:
        best = self.winners[0].speed.rate if self.winners else math.inf
        return [each for each in self.barred if each.speed.rate > best]

    @property
    def who(self) -> str:
        names = listing([each.text for each in self.winners], 3)
        return f"tie: {names}" if self.winners[1:] else names or "no verified speed"

    @property
    def margin(self) -> str:
        if self.runner_up:
            leads = (f"{ratio(self.lead_over(e))} as fast as {e.text}" for e in self.beaten)
            return "each at least " * (len(self.winners) > 1) + ", and ".join(leads)
        return "nothing to compare with" if len(self.winners) == 1 else ""

    @property
    def notes(self) -> list[str]:
        faster = [each.name for each in self.faster_but_barred]
        barred = [
            f"{each.name} ({'faster, but ' * (each.name in faster)}{each.speed.flaw})"
            for each in self.barred
        ]
        adapted = any(each.speed.kernel.includes_adapter for each in self.winners + self.beaten)
        notes = {
            "not the library's ratio": self.runner_up and adapted,
            "threads differ": self.threads_differ,
            "timed once": self.timed_once,
            f"not ranked: {listing(barred, 3)}": barred,
        }
        return [note for note, applies in notes.items() if applies]


def rank(entries: list[Entry]) -> Verdict:
    """The entries have one kernel, size, shape, scales and layout."""
    ordered = sorted(entries, key=lambda each: -each.speed.rate)
    sound = [each for each in ordered if not each.speed.flaw]
    winners = [each for each in sound if each.speed.ties(sound[0].speed)]
    runner_up = next((each for each in sound if not each.speed.ties(sound[0].speed)), None)
    floor = runner_up.speed.rate if runner_up else 0
    barred = [each for each in ordered if each.speed.flaw and each.speed.rate > floor]
    threads = {each.entrant.timed.run.threads for each in entries}
    winning = {each.backend for each in winners}
    others = (each for each in sound if each.backend not in winning and len(winning) == 1)
    return Verdict(winners, runner_up, next(others, None), barred, len(threads) > 1)


@dataclass(frozen=True)
class Wins:
    name: str
    colour: int
    count: int
    median_lead: float
    with_adapter: bool


@dataclass(frozen=True)
class Tally:
    """Of the verdicts in which two runs or more were ranked."""

    total: int
    wins: list[Wins]  # most first
    ties: int
    with_adapter: int
    faster_but_barred: int
    threads_differ: bool

    @property
    def brief(self) -> str:
        """Such as "cpu is fastest in 12 of 20, torch in 3; 5 ties"."""
        if not self.total:
            return "nothing to compare"
        wins = [f"{each.name} in {each.count:,}" for each in self.wins[:3]]
        for each in self.wins[:1]:
            wins[0] = f"{each.name} is fastest in {each.count:,} of {self.total:,}"
        if rest := sum(each.count for each in self.wins[3:]):
            wins.append(f"others in {rest:,}")
        parts = [
            ", ".join(wins),
            self.ties and count(self.ties, "tie"),
            self.with_adapter and f"a time includes an adapter in {self.with_adapter:,}",
            self.faster_but_barred and f"a faster run is not ranked in {self.faster_but_barred:,}",
            self.threads_differ and "threads differ",
        ]
        return "; ".join(part for part in parts if part)


def tally(verdicts: Iterable[Verdict | None]) -> Tally:
    contested = [each for each in verdicts if each and each.compared[1:]]
    won = [each for each in contested if not each.winners[1:]]
    wins = []
    for name, number in Counter(each.winners[0].name for each in won).most_common():
        own = [each for each in won if each.winners[0].name == name]
        lead = median(each.lead or 1 for each in own)
        with_adapter = any(each.with_adapter for each in own)
        wins.append(Wins(name, own[0].winners[0].colour, number, lead, with_adapter))
    return Tally(
        len(contested),
        wins,
        ties=len(contested) - len(won),
        with_adapter=sum(each.with_adapter for each in contested),
        faster_but_barred=sum(bool(each.faster_but_barred) for each in contested),
        threads_differ=any(each.threads_differ for each in contested),
    )
