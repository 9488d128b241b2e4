/* How a team, which is one thread or a warp, shares a run of elements and joins its results. */
#ifndef DTCHECK_GPU_TEAMS_H
#define DTCHECK_GPU_TEAMS_H

#include "floating.h"
#include "memory.h"

namespace gpu {

template <class Word> struct Combiner {
    int op; /* DT_OP_SUM, DT_OP_PROD, DT_OP_MAX or DT_OP_MIN */
    gpu_format format;

    GPU_FUNCTION Word identity() const {
        if (op == DT_OP_SUM || op == DT_OP_PROD) {
            return op == DT_OP_SUM ? 0 : is_float(format) ? one<Word>() : 1;
        }
        bool lowest = op == DT_OP_MAX;
        return is_float(format) ? infinity<Word>() | (lowest ? sign_bit<Word>() : 0)
                                : negated_if(lowest, reach<Word>(format, lowest));
    }

    GPU_FUNCTION Word operator()(Word a, Word b) const {
        if (is_float(format)) {
            return op == DT_OP_SUM    ? float_add(a, b)
                   : op == DT_OP_PROD ? float_multiply(a, b)
                   : op == DT_OP_MAX  ? float_maximum(a, b)
                                      : float_minimum(a, b);
        }
        bool less = integer_less(integer_of(a, format), integer_of(b, format));
        return op == DT_OP_SUM             ? a + b
               : op == DT_OP_PROD          ? a * b
               : less == (op == DT_OP_MAX) ? b
                                           : a;
    }
};

template <class Word> GPU_FUNCTION Combiner<Word> of_floats(int op) {
    return Combiner<Word>{op, gpu_format_of(sizeof(Word) == 4 ? DT_F32 : DT_F64)};
}

template <class Word> GPU_FUNCTION Combiner<Word> of_unsigned(int op) {
    return Combiner<Word>{op, gpu_format_of(sizeof(Word) == 4 ? DT_U32 : DT_U64)};
}

/* An accumulator that fills the word, in an output of the same kind. */
template <class Word> GPU_FUNCTION Word total_as(Word total, gpu_format to) {
    return is_float(to) ? narrow(total, to, false) : wrap(total, to);
}

template <class Word> GPU_FUNCTION Word float_of_count(int64_t count) {
    gpu_format to = of_floats<Word>(DT_OP_SUM).format;
    return Word(convert(uint64_t(count), gpu_format_of(DT_U64), to, false));
}

/* Metal has no shuffle of 64 bits. */
template <class Word> GPU_FUNCTION Word shuffled(Word value, int lane) {
    uint64_t high = sizeof(Word) == 8 ? warp_shuffle(uint32_t(uint64_t(value) >> 32), lane) : 0;
    return Word(high << 32 | warp_shuffle(uint32_t(value), lane));
}

/* Each aligned group of `size` lanes joins its values, and all of them get the result. */
template <class Word>
GPU_FUNCTION Word joined(Word value, Combiner<Word> combine, int lane, int size) {
    GPU_ROLLED
    for (int distance = 1; distance < size; distance *= 2) {
        value = combine(value, shuffled(value, lane ^ distance));
    }
    return value;
}

/* A thread's team has the elements from `start` up to `end` of one run. */
struct Task {
    uint64_t run;
    int64_t chunk, start, end;
    int member, team;
};

GPU_FUNCTION Task task_of(GPU_CONSTANT gpu_launch &launch, uint64_t index) {
    GPU_CONSTANT gpu_reduction &reduction = launch.reduction;
    bool alone = reduction.team == 1;
    uint64_t task = alone ? index : index / GPU_WARP, chunk = quotient(task, reduction.outputs);
    int64_t start = int64_t(chunk) * reduction.chunk;
    return Task{task - chunk * reduction.outputs.value,
                int64_t(chunk),
                start,
                smaller(int64_t(start + reduction.chunk), int64_t(launch.run.length)),
                alone ? 0 : int(index % GPU_WARP),
                int(reduction.team)};
}

} // namespace gpu

#endif
