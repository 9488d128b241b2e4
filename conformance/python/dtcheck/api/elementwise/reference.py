"""The user's reference: its values, and how far each can be trusted."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from dtcheck.api.elementwise import steps
from dtcheck.api.errors import Error
from dtcheck.backends.errors import headline
from dtcheck.oracle.dtypes import BOOL, DTYPES, F32, F64, Dtype, Kind
from dtcheck.oracle.rounding import encode, ulp
from dtcheck.oracle.tensor import Array

Interval = tuple[float, float]
Columns = Sequence[Array]  # a 1-d array of float64 for each argument

PIECE = 1 << 13  # the temporaries of this many elements stay in cache
FAR = (1.1e60, 2.3e75, 3.7e90, 4.1e105, 5.9e120, 6.7e135)  # stand-ins for an infinite input
HUGE = 1e200


class Values(NamedTuple):
    """The fields of own_value, in conformance/judge/own_function.h."""

    value: Array
    doubt: Array
    slack: Array
    nan_passes: Array


@dataclass(frozen=True)
class Reference:
    function: Callable[..., Any]
    dtypes: tuple[Dtype, ...]
    result: Dtype
    domains: tuple[Interval | None, ...]
    has_default_bound: bool
    takes_integers: bool = False  # it gets bool and int64 arrays for such arguments

    def __reduce__(self) -> tuple[Any, ...]:
        """A built-in dtype is compared by identity, which a copy would lose."""
        dtypes = [x if x.is_described else x.name for x in (*self.dtypes, self.result)]
        rest = (self.domains, self.has_default_bound, self.takes_integers)
        return _restore, (self.function, dtypes, *rest)

    def is_inside(self, columns: Columns) -> Array:
        inside = np.ones(columns[0].shape, bool)
        for x, domain in zip(columns, self.domains, strict=True):
            if domain:
                inside &= (x >= domain[0]) & (x <= domain[1])
        return inside

    def values(self, columns: Columns) -> Array:
        """As the reference gives them, and NaN outside the domain."""
        values = np.full(columns[0].shape, np.nan)
        for place, piece in self._pieces(columns):
            values[place] = self._call_or_explain(piece)
        return values

    def in_full(self, columns: Columns) -> Values:
        found = np.zeros((len(Values._fields), columns[0].size))
        found[:2] = [[np.nan], [np.inf]]
        for place, piece in self._pieces(columns):
            with np.errstate(all="ignore"):
                found[:, place] = self._assess(piece)
        return Values(*found)

    def has_hidden_steps(self, columns: Columns) -> bool:
        try:
            return steps.are_hidden(self._call, columns)
        except Exception:
            return True

    def with_suitable_arguments(self, columns: Columns) -> "Reference":
        """float64 serves most formulas, but `~mask` and `np.ldexp(x, n)` refuse it."""
        try:
            self._call(columns)
        except (TypeError, IndexError):
            return replace(self, takes_integers=True)
        except Exception:
            pass  # the first use explains it
        return self

    def _pieces(self, columns: Columns) -> list[tuple[Any, Columns]]:
        starts = range(0, columns[0].size, PIECE)
        places: list[Any] = [slice(start, start + PIECE) for start in starts]
        if any(self.domains):
            inside = np.flatnonzero(self.is_inside(columns))
            places = [inside[place] for place in places if place.start < inside.size]
        return [(place, [x[place] for x in columns]) for place in places]

    def _call(self, columns: Columns) -> Array:
        """On copies, which it may change."""
        arguments = [
            x.astype(bool if dtype is BOOL else np.int64)
            if self.takes_integers and dtype.is_a(Kind.WHOLE)
            else x.copy()
            for x, dtype in zip(columns, self.dtypes, strict=True)
        ]
        with np.errstate(all="ignore"), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return _as_values(self.function(*arguments), columns[0].shape)

    def _call_or_explain(self, columns: Columns) -> Array:
        try:
            return self._call(columns)
        except Error:
            raise
        except Exception as error:
            raise Error(f"the reference raised {headline(error)}{self._advice(columns)}") from error

    def _raises(self, columns: Columns) -> bool:
        try:
            self._call(columns)
        except Exception:
            return True
        return False

    def _advice(self, columns: Columns) -> str:
        if all(self._raises([np.full(2, x) for _ in columns]) for x in (1.0, 0.5, 2.0)):
            return (
                f"; it gets {len(columns)} float64 array{'s' * (len(columns) > 1)}, one for each "
                "entry of dtypes, and np.vectorize makes such a function from one of numbers"
            )
        while columns[0].size > 1:
            halves = zip(*(np.array_split(x, 2) for x in columns), strict=True)
            if not (columns := next((half for half in halves if self._raises(half)), ())):
                return "; it must take 1-d arrays of any length"
        inputs = ", ".join(f"{x[0]:.9g}" for x in columns)
        return f" at ({inputs}); have it return NaN or inf there, or give domain=(low, high)"

    def _assess(self, columns: Columns) -> Values:
        value, doubt = self._estimate(columns)
        nan_passes, slack = np.zeros((2, value.size))
        undefined = np.isnan(value) & np.isinf(columns).any(0) & ~np.isnan(columns).any(0)
        if undefined.any():
            value[undefined], doubt[undefined] = self._limit([x[undefined] for x in columns])
            nan_passes[undefined] = 1
        if self.result.is_a(Kind.WHOLE):
            self._check_whole(columns, value)
            lowest, highest = max(self.result.lowest, -(2**53)), min(self.result.highest, 2**53)
            is_known = (value >= lowest) & (value <= highest)
            is_known &= (doubt < 0.5) | (np.abs(value) >= 2**40) & np.isfinite(doubt)
            return Values(value, np.where(is_known, 0, np.inf), slack, nan_passes)
        doubt[self.has_no_code(value)] = np.inf
        infinite = np.isinf(value) & np.isinf(columns).any(0) & ~undefined
        if len(columns) > 1 and infinite.any():
            chosen = [x[infinite] for x in columns]
            nan_passes[infinite] = self._steps_give_nan(chosen) | self._factor_underflows(chosen)
        if self.has_default_bound:
            slack = (self._slack_of_several if len(columns) > 1 else self._slack_of_one)(
                columns, value
            )
        return Values(value, doubt, slack, nan_passes)

    def _check_whole(self, columns: Columns, value: Array) -> None:
        for at in np.flatnonzero(np.isfinite(value) & (value != np.rint(value)))[:1]:
            inputs = ", ".join(f"{x[at]:.9g}" for x in columns)
            raise Error(
                f"the reference gives {value[at]:.9g} at ({inputs}), and the result is "
                f"{self.result}; round in the reference, or give a float as result_dtype"
            )

    def has_no_code(self, value: Array) -> Array:
        """Where the specification leaves the cast to the result's dtype open."""
        return encode(value, self.result).marked("open")

    def _reach(self) -> float:
        """All values from here on give the same result."""
        is_float = self.result.is_a(Kind.FLOATS)
        return min(4 * self.result.largest, steps.LARGEST) if is_float else 2.0**65

    def _distance(self, value: Array, other: Array) -> Array:
        reach = self._reach()
        distance = np.abs(np.clip(value, -reach, reach) - np.clip(other, -reach, reach))
        if not np.isfinite(value).all() or not np.isfinite(other).all():
            is_lost = np.isnan(distance) | (np.isinf(value) & (distance > 0))
            distance[is_lost] = np.inf
            distance[np.isnan(value) & np.isnan(other)] = 0
        return np.asarray(distance)

    def _estimate(self, columns: Columns) -> tuple[Array, Array]:
        """The doubt is the sum of the changes that the disturbed steps make."""
        value = self._call_or_explain(columns)
        # Whatever the steps, the last of them is rounded.
        least = np.where(np.isfinite(value) & (self.result is F64), ulp(value, F64), 0)
        try:
            in_range, count = steps.without_overflow(self._call, columns)
            doubt = self._distance(value, in_range)
            for turn in range(min(count, steps.MOST_RUNS)):
                doubt += self._distance(value, steps.with_worse_rounding(self._call, columns, turn))
        except Exception:  # it takes plain arrays only
            return value, least
        if self.result is not F64:
            # A rule may treat a number that is out of range in another way than inf.
            value = np.where(np.isinf(value) & (doubt == 0), in_range, value)
        return value, np.maximum(doubt, least)

    def _limit(self, columns: Columns) -> tuple[Array, Array]:
        """For infinite inputs at which the formula meets inf * 0 or the like. It is NaN where
        there is none, and open where the values still grow."""
        estimates = []
        for turn, far in enumerate(FAR):
            # Infinite inputs take turns to be the largest, so inf - inf has no limit.
            sizes = far ** (1 - 0.03 * np.roll(np.arange(len(columns)), turn))
            pairs = zip(columns, sizes, strict=True)
            inputs = [np.where(np.isinf(x), np.copysign(size, x), x) for x, size in pairs]
            try:
                estimates.append(self._estimate(inputs))
            except Error:
                return np.full(columns[0].shape, np.nan), np.full(columns[0].shape, np.inf)
        values, doubts = map(np.array, zip(*estimates, strict=True))
        reach = self._reach()
        clipped = np.clip(values, -reach, reach)
        last, changes = clipped[-1], np.diff(clipped, axis=0)
        spacing = ulp(last, self.result) if self.result.is_a(Kind.FLOATS) else 1
        settles = (np.abs(clipped - last) <= spacing / 4).all(0)
        limit = np.where(np.abs(last) == reach, last * np.inf, last)
        grows = (changes > 0).all(0) | (changes < 0).all(0)
        is_open = (np.isinf(doubts) & ~np.isfinite(values)).any(0) | (grows & ~settles)
        # Beside a huge input, a finite one may have been lost.
        doubt = np.where(settles & np.isfinite(limit) & (len(columns) > 1), doubts[0], 0)
        return np.where(settles, limit, np.nan), np.where(is_open, np.inf, doubt)

    @property
    def _working(self) -> Dtype:
        return F64 if self.result is F64 else F32

    @property
    def _tiny(self) -> float:
        """A factor below this may be 0 in the working dtype, as x times a subnormal number is."""
        return 256 * self._working.least_normal

    def _steps_give_nan(self, columns: Columns) -> Array:
        """Whether the formula meets inf * 0 or the like in the range of the working dtype."""
        try:
            found = steps.within_range(self._call, columns, self._tiny, self._working.largest)
        except Exception:  # it takes plain arrays only
            return np.zeros(columns[0].shape, bool)
        return np.asarray(np.isnan(found))

    def _factor_underflows(self, columns: Columns) -> Array:
        """Whether the result is the infinite inputs times a tiny factor, which shows in hidden
        steps too. Inputs whose product is HUGE stand in for them."""
        count = np.isinf(columns).sum(0)
        try:
            once, twice = (
                np.abs(self._call([np.where(np.isinf(x), np.sign(x) * size, x) for x in columns]))
                for size in (HUGE ** (1 / count), 2 * HUGE ** (1 / count))
            )
        except Exception:  # they are outside its domain
            return np.zeros(count.shape, bool)
        is_product = twice >= 0.99 * 2.0**count * once
        return np.asarray(is_product & (once < self._tiny * HUGE))

    def _slack_of_one(self, columns: Columns, value: Array) -> Array:
        """An activation such as silu is x times an exponential, which is 4 ulps off as a subnormal
        number too."""
        x, working = np.abs(columns[0]), self._working
        underflows = (x < -np.log2(working.least)) & (np.abs(value) < working.least_normal * x)
        return np.where(underflows & (x > -np.log(working.least_normal)), 4 * working.least * x, 0)

    def _slack_of_several(self, columns: Columns, value: Array) -> Array:
        """Three roundings of each input, and the underflow of a factor that it then multiplies."""
        slack, size, working = np.zeros(value.shape), np.abs(value), self._working
        for at, (x, dtype) in enumerate(zip(columns, self.dtypes, strict=True)):
            if not dtype.is_a(Kind.FLOATS):
                continue
            coarse, fine = (self._response(columns, at, value, step) for step in (2**-26, 2**-30))
            # The two differ at a jump, which must stay where it is.
            response = np.where(fine <= 2 * coarse, np.minimum(coarse, fine), 0)
            slack += 3 * 2.0**-working.precision * response
            is_factor = np.abs(response - size) < size / 128
            underflows = is_factor & (size < self._tiny * np.abs(x))
            slack += np.where(underflows, 512 * working.least * np.abs(x), 0)
        return np.where(np.isfinite(slack), slack, 0)

    def _response(self, columns: Columns, at: int, value: Array, step: float) -> Array:
        """The change of the result for each unit of relative change in one input."""
        try:
            moved = self._call([x * (1 - step) if i == at else x for i, x in enumerate(columns)])
        except Exception:  # the step left its domain
            return np.zeros(value.shape)
        return np.asarray(np.abs(moved - value) / step)


def _restore(function: Any, dtypes: Sequence[Dtype | str], *rest: Any) -> Reference:
    *inputs, result = (DTYPES[x] if isinstance(x, str) else x for x in dtypes)
    return Reference(function, tuple(inputs), result, *rest)


def _as_values(result: Any, shape: tuple[int, ...]) -> Array:
    if result is None or isinstance(result, tuple):
        found = "None" if result is None else "a tuple"
        raise Error(f"the reference returned {found}; it must return one float64 array")
    array = np.asarray(result)
    if array.shape != shape:
        found = f"the shape {array.shape}" if array.ndim else "a scalar"
        raise Error(
            f"the reference returned {found} for inputs of the shape {shape}; an elementwise "
            "function has one result for each input, and any other needs shapes="
        )
    if array.dtype.kind not in "biuO" and not (array.dtype.kind == "f" and array.itemsize >= 8):
        raise Error(
            f"the reference returned {array.dtype}; compute it in float64 and return that, as "
            "errors are measured from the value before rounding"
        )
    return array.astype(np.float64)
