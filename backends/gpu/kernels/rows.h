/* Operations on rows. A team takes a row, or one chunk of a long row in each of a few passes. With
 * more than one lane, a row is whole packets. Operands: the output and x. */
#ifndef DTCHECK_GPU_ROWS_H
#define DTCHECK_GPU_ROWS_H

#include "functions.h"
#include "teams.h"

namespace gpu {

/* Passes each code of the thread's share of x, with its index, through `fold`. */
template <int Op, class Word, class Fold>
GPU_FUNCTION Fold folded(Fold fold, gpu_recipe recipe, const GPU_DEVICE uint8_t *x, int64_t step,
                         Task task) {
    gpu_format from = recipe.formats[1];
    GPU_UNROLL(Op ? 2 : 1)
    for (int64_t i = task.start + task.member * recipe.lanes; i < task.end;
         i += task.team * recipe.lanes) {
        Packet packet = load_lanes<Word>(x + i * step, from, recipe.lanes, false);
        GPU_UNROLL(Op ? GPU_VECTOR : 1)
        for (int lane = 0; lane < recipe.lanes; lane++) {
            fold = fold.with(part_of<Word>(packet, from.size, lane), from, i + lane);
        }
    }
    return fold;
}

/* Where a pass keeps its result for one chunk of the task's row. */
template <class Word>
GPU_FUNCTION GPU_DEVICE Word *partial(Operands here, GPU_CONSTANT gpu_reduction &plan, Task task,
                                      int pass, int64_t chunk) {
    uint64_t place = uint64_t(pass * plan.chunks + chunk) * plan.outputs.value + task.run;
    return reinterpret_cast<GPU_DEVICE Word *>(here.at[GPU_PARTIALS]) + place;
}

/* What a pass left for the first `count` chunks, joined. */
template <class Word>
GPU_FUNCTION Word joined_partials(Operands here, GPU_CONSTANT gpu_reduction &plan, Task task,
                                  int pass, int64_t count, Combiner<Word> combine) {
    Word total = combine.identity();
    GPU_ROLLED
    for (int64_t chunk = task.member; chunk < count; chunk += task.team) {
        total = combine(total, *partial<Word>(here, plan, task, pass, chunk));
    }
    return joined(total, combine, task.member, task.team);
}

enum { TERM_PLAIN, TERM_EXP, TERM_SQUARE };

/* Combines x itself, or the exp or the square of x less the centre. */
template <class Word> struct Total {
    Combiner<Word> combine;
    int term;
    Word centre, value;

    GPU_FUNCTION Total with(Word code, gpu_format from, int64_t) const {
        Word x = convert(code, from, combine.format, false);
        if (term != TERM_PLAIN) {
            x = float_subtract(x, centre);
            x = term == TERM_EXP ? float_exp(x) : float_multiply(x, x);
        }
        return Total{combine, term, centre, combine(value, x)};
    }
};

/* The total of the task's chunk. In the pass that is named, it is also kept. */
template <int Op, class Word>
GPU_FUNCTION Word chunk_total(gpu_recipe recipe, GPU_CONSTANT gpu_launch &launch, Operands here,
                              Task task, int pass, Total<Word> total) {
    total = folded<Op, Word>(total, recipe, here.at[1], launch.run.steps[1], task);
    Word value = joined(total.value, total.combine, task.member, task.team);
    if (launch.reduction.pass == pass && task.member == 0) {
        *partial<Word>(here, launch.reduction, task, pass, task.chunk) = value;
    }
    return value;
}

/* The total of the whole row, once `pass` is over. */
template <int Op, class Word>
GPU_FUNCTION Word row_total(gpu_recipe recipe, GPU_CONSTANT gpu_launch &launch, Operands here,
                            Task task, int pass, Total<Word> total) {
    GPU_CONSTANT gpu_reduction &plan = launch.reduction;
    return plan.chunks == 1 || plan.pass == pass
               ? chunk_total<Op>(recipe, launch, here, task, pass, total)
               : joined_partials(here, plan, task, pass, plan.chunks, total.combine);
}

/* `spread` is the logarithm of the sum in log_softmax, and otherwise a factor. A norm's weight and
 * bias are the last two operands. */
template <int Op, class Word>
GPU_FUNCTION void write_row(gpu_recipe recipe, GPU_CONSTANT gpu_run &run, Operands here, Task task,
                            Word centre, Word spread) {
    gpu_format format = recipe.formats[1];
    int lanes = recipe.lanes;
    GPU_ROLLED
    for (int64_t i = task.start + task.member * lanes; i < task.end; i += task.team * lanes) {
        Packet x = load_lanes<Word>(here.at[1] + i * run.steps[1], format, lanes, false);
        Packet w = load_lanes<Word>(here.at[2] + i * run.steps[2], recipe.formats[2], lanes, false);
        Packet b = load_lanes<Word>(here.at[3] + i * run.steps[3], recipe.formats[3], lanes, false);
        Packet y = {};
        GPU_UNROLL(Op ? GPU_VECTOR : 1)
        for (int lane = 0; lane < lanes; lane++) {
            Word z = float_subtract(widen(part_of<Word>(x, format.size, lane), format), centre);
            if (recipe.op == DT_OP_SOFTMAX) {
                z = float_multiply(float_exp(z), spread);
            } else if (recipe.op == DT_OP_LOG_SOFTMAX) {
                z = float_subtract(z, spread);
            } else {
                Word weight = widen(part_of<Word>(w, format.size, lane), format);
                Word offset = widen(part_of<Word>(b, format.size, lane), format);
                z = float_multiply(z, spread);
                z = recipe.op == DT_OP_RMS_NORM ? float_multiply(z, weight)
                                                : float_fma(z, weight, offset);
            }
            y = with_part(y, format.size, lane, narrow(z, format, false));
        }
        store_lanes<Word>(here.at[0] + i * run.steps[0], format, lanes, y);
    }
}

/* The softmax family, var and the norms, in the two-pass form of docs/rows.md. */
template <int Op, class Word>
GPU_FUNCTION void normalise_row(gpu_recipe recipe, GPU_CONSTANT gpu_launch &launch,
                                Operands operands, uint64_t index) {
    Task task = task_of(launch, index);
    Operands here = locate(operands, launch, task.run);
    int op = recipe.op;
    bool of_exp = op == DT_OP_SOFTMAX || op == DT_OP_LOG_SOFTMAX || op == DT_OP_LOGSUMEXP;
    Word count = float_of_count<Word>(launch.run.length), centre = 0;
    if (op != DT_OP_RMS_NORM) {
        Combiner<Word> first = of_floats<Word>(of_exp ? DT_OP_MAX : DT_OP_SUM);
        centre = row_total<Op>(recipe, launch, here, task, GPU_FIRST_PASS,
                               Total<Word>{first, TERM_PLAIN, 0, first.identity()});
        centre = of_exp ? centre : float_divide(centre, count);
    }
    if (launch.reduction.pass == GPU_FIRST_PASS) {
        return;
    }
    Total<Word> terms = {of_floats<Word>(DT_OP_SUM), of_exp ? TERM_EXP : TERM_SQUARE, centre, 0};
    Word spread = row_total<Op>(recipe, launch, here, task, GPU_SECOND_PASS, terms);
    if (launch.reduction.pass == GPU_SECOND_PASS) {
        return;
    }
    spread = !of_exp               ? float_divide(spread, count)
             : op == DT_OP_SOFTMAX ? float_divide(one<Word>(), spread)
                                   : elementary<DT_OP_LOG>(spread, spread);
    if (op == DT_OP_LOGSUMEXP || op == DT_OP_VAR) {
        Word y = !of_exp ? spread : is_finite(centre) ? float_add(centre, spread) : centre;
        if (task.member == 0) {
            store_part(here.at[0], recipe.formats[0].size, narrow(y, recipe.formats[0], false));
        }
        return;
    }
    if (!of_exp) {
        Word epsilon = Word(narrow(uint64_t(launch.scalar[0]), terms.combine.format, false));
        spread = float_divide(one<Word>(), float_sqrt(float_add(spread, epsilon)));
    }
    write_row<Op>(recipe, launch.run, here, task, centre, spread);
}

/* The first element with the greatest key. Keys are in the order that argmax or argmin wants, with
 * both zeros as one, and NaN above all. */
template <class Word> struct Best {
    bool of_least;
    Word key;
    int64_t place;

    GPU_FUNCTION Best with(Word code, gpu_format from, int64_t index) const {
        Word x = is_float(from) ? widen(code, from) : extend(code, from);
        Word rank = is_float(from) ? negated_if(sign_of(x) != 0, magnitude_of(x)) : x;
        rank = is_float(from) || from.kind == DT_KIND_SIGNED ? negated(rank) : rank;
        rank = is_float(from) && is_nan(x) ? ~Word(0) : of_least ? ~rank : rank;
        return rank > key ? Best{of_least, rank, index} : Best{of_least, key, place};
    }
};

/* argmax and argmin. The first pass keeps the best index of each chunk. */
template <int Op, class Word>
GPU_FUNCTION void search_row(gpu_recipe recipe, GPU_CONSTANT gpu_launch &launch, Operands operands,
                             uint64_t index) {
    GPU_CONSTANT gpu_reduction &plan = launch.reduction;
    gpu_format from = recipe.formats[1];
    Task task = task_of(launch, index);
    Operands here = locate(operands, launch, task.run);
    int64_t step = launch.run.steps[1];
    Best<Word> best = {recipe.op == DT_OP_ARGMIN, 0, task.start};
    if (plan.chunks == 1 || plan.pass == GPU_FIRST_PASS) {
        best = folded<Op, Word>(best, recipe, here.at[1], step, task);
    } else {
        GPU_ROLLED
        for (int64_t chunk = task.member; chunk < plan.chunks; chunk += task.team) {
            int64_t place = *partial<int64_t>(here, plan, task, GPU_FIRST_PASS, chunk);
            best = best.with(load_part<Word>(here.at[1] + place * step, from.size), from, place);
        }
    }
    Word top = joined(best.key, of_unsigned<Word>(DT_OP_MAX), task.member, task.team);
    uint64_t first = joined(best.key == top ? uint64_t(best.place) : ~uint64_t(0),
                            of_unsigned<uint64_t>(DT_OP_MIN), task.member, task.team);
    if (task.member == 0 && plan.pass == GPU_FIRST_PASS) {
        *partial<uint64_t>(here, plan, task, GPU_FIRST_PASS, task.chunk) = first;
    } else if (task.member == 0) {
        store_part(here.at[0], 8, first);
    }
}

/* The sum of the values of this lane and those before it. */
template <class Word> GPU_FUNCTION Word warp_scan(Word value, Combiner<Word> add, int lane) {
    GPU_ROLLED
    for (int distance = 1; distance < GPU_WARP; distance *= 2) {
        Word earlier = shuffled(value, larger(lane - distance, 0));
        value = lane >= distance ? add(earlier, value) : value;
    }
    return value;
}

/* cumulative_sum. The third format is the accumulator's. The first pass sums each chunk. */
template <int Op, class Word>
GPU_FUNCTION void scan_row(gpu_recipe recipe, GPU_CONSTANT gpu_launch &launch, Operands operands,
                           uint64_t index) {
    gpu_format to = recipe.formats[0], from = recipe.formats[1];
    Task task = task_of(launch, index);
    Operands here = locate(operands, launch, task.run);
    Combiner<Word> add = {DT_OP_SUM, recipe.formats[2]};
    if (launch.reduction.pass == GPU_FIRST_PASS) {
        chunk_total<Op>(recipe, launch, here, task, GPU_FIRST_PASS,
                        Total<Word>{add, TERM_PLAIN, 0, 0});
        return;
    }
    Word carried = joined_partials(here, launch.reduction, task, GPU_FIRST_PASS, task.chunk, add);
    int lanes = recipe.lanes;
    GPU_ROLLED
    for (int64_t first = task.start; first < task.end; first += task.team * lanes) {
        int64_t i = first + task.member * lanes;
        Packet x = {}, y = {};
        if (i < task.end) {
            x = load_lanes<Word>(here.at[1] + i * launch.run.steps[1], from, lanes, false);
        }
        Total<Word> own = {add, TERM_PLAIN, 0, 0}, running = {add, TERM_PLAIN, 0, carried};
        GPU_UNROLL(Op ? GPU_VECTOR : 1)
        for (int lane = 0; lane < lanes; lane++) {
            own = own.with(part_of<Word>(x, from.size, lane), from, i);
        }
        if (task.team > 1) {
            Word so_far = warp_scan(own.value, add, task.member);
            Word earlier = shuffled(so_far, larger(task.member - 1, 0));
            running.value = task.member > 0 ? add(carried, earlier) : carried;
            own.value = shuffled(so_far, GPU_WARP - 1);
        }
        carried = add(carried, own.value);
        GPU_UNROLL(Op ? GPU_VECTOR : 1)
        for (int lane = 0; lane < lanes; lane++) {
            running = running.with(part_of<Word>(x, from.size, lane), from, i);
            y = with_part(y, to.size, lane, total_as(running.value, to));
        }
        if (i < task.end) {
            store_lanes<Word>(here.at[0] + i * launch.run.steps[0], to, lanes, y);
        }
    }
}

} // namespace gpu

#endif
