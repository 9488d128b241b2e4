/* Runs a pass over a group of rows, a block at a time. */
#include "plan.h"

/* The most of `left` elements from `begin` that make a block. */
static int64_t block_length(const cpu_row_plan *plan, int64_t begin, int64_t left) {
    const int64_t length = cpu_min(left, plan->block_length), run = plan->along.shape[0];
    if (plan->along.rank > 1 && !plan->spans_runs) {
        return cpu_min(length, run - begin % run);
    }
    return length > plan->joined ? length & -plan->joined : length;
}

static cpu_lines kept_block(const cpu_row_plan *plan, cpu_lines kept, int size, int64_t begin) {
    return (cpu_lines){kept.data + begin * (plan->across ? kept.pitch : size), kept.pitch};
}

/* Merges `lines` lines of totals, `pitch` bytes apart, into `to`. */
static void merge(const cpu_sweep *sweep, void *to, bool is_first, cpu_lines from, int64_t lines,
                  int64_t count) {
    cpu_for_rows.pass[sweep->totals_dtype][sweep->merge][true](
        &(cpu_pass){.in = from,
                    .rows = count,
                    .length = lines,
                    .format = cpu_format_of(sweep->totals_dtype),
                    .is_first = is_first,
                    .wants_least = sweep->pass.wants_least,
                    .totals = to});
}

/* Each round merges the last of the `sets` totals of a row into the first. */
static void merge_joined(const cpu_sweep *sweep, int64_t sets, int64_t width) {
    char *totals = sweep->pass.totals;
    for (int64_t lines; sets > 1; sets /= lines) {
        lines = sets % 8 == 0 && sets > 16 ? 8 : sets;
        const int64_t count = sets / lines * width, pitch = count * dt_size(sweep->totals_dtype);
        merge(sweep, totals, false, (cpu_lines){totals + pitch, pitch}, lines - 1, count);
    }
}

void cpu_sweep_range(cpu_group *group, const cpu_sweep *sweep, int64_t begin, int64_t end) {
    const cpu_row_plan *plan = group->plan;
    const int64_t width = group->rows * (plan->across ? plan->parts : 1);
    const int operands = sweep->writes ? plan->operands : CPU_WEIGHT;
    cpu_buffer buffers[operands - CPU_OUT], *out = buffers; /* only a norm needs more than that */
    for (int i = CPU_WEIGHT; i < operands; i++) {
        buffers[i - CPU_OUT].held.rows = 0;
    }
    cpu_pass pass = sweep->pass;
    pass.is_first = true;
    pass.ahead = plan->ahead;
    pass.in_pairs = plan->parts == 2 && !plan->across;
    if (begin == end) { /* it sets the totals, and x may have no memory */
        pass.rows = width;
        pass.length = 0;
        sweep->kernel(&pass);
    }
    cpu_row_block block = {group->first, group->rows, begin, 0};
    for (; block.begin < end; block.begin += block.length, pass.is_first = false) {
        block.length = block_length(plan, block.begin, end - block.begin);
        pass.in = sweep->pass.in.data
                      ? kept_block(plan, sweep->pass.in, sweep->kept_size, block.begin)
                      : cpu_read_block(plan, CPU_X, &block, &group->x);
        if (sweep->pass.out.data) {
            pass.out = kept_block(plan, sweep->pass.out, sweep->kept_size, block.begin);
        } else if (sweep->writes) {
            pass.out = cpu_place_block(plan, CPU_OUT, &block, out);
        }
        for (int i = CPU_WEIGHT; i < operands; i++) {
            *(i == CPU_WEIGHT ? &pass.weight : &pass.bias) =
                cpu_read_block(plan, i, &block, &buffers[i - CPU_OUT]);
        }
        pass.rows = width;
        pass.length = block.length << pass.in_pairs;
        pass.begin = block.begin;
        if (plan->joined > 1) {
            const int64_t joined = cpu_min(plan->joined, block.length);
            pass.rows *= joined;
            pass.length /= joined;
            pass.in.pitch *= joined;
            pass.out.pitch *= joined;
        }
        sweep->kernel(&pass);
        if (sweep->writes) {
            cpu_write_block(plan, &block, out);
        }
    }
    if (plan->joined > 1 && sweep->totals_dtype != DT_NO_DTYPE) {
        merge_joined(sweep, cpu_min(plan->joined, end - begin), width);
    }
}

typedef struct long_group {
    const cpu_sweep *sweep;
    double totals[CPU_PIECES][CPU_NARROW];
} long_group;

static void sweep_piece(void *context, cpu_group *group, int piece, int64_t begin, int64_t end) {
    long_group *all = context;
    _Alignas(CPU_LINE) double totals[CPU_TOTALS];
    cpu_sweep sweep = *all->sweep;
    sweep.pass.totals = totals;
    cpu_sweep_range(group, &sweep, begin, end);
    memcpy(all->totals[piece], totals,
           group->rows * group->plan->parts * dt_size(sweep.totals_dtype));
}

static void sweep_pieces(cpu_group *group, const cpu_sweep *sweep) {
    long_group all;
    all.sweep = sweep;
    cpu_each_piece(group, sweep_piece, &all);
    if (sweep->totals_dtype != DT_NO_DTYPE) {
        merge(sweep, sweep->pass.totals, true, (cpu_lines){(char *)all.totals, sizeof *all.totals},
              cpu_count_pieces(group), group->rows * group->plan->parts);
    }
}

static void repeat(double *values, int64_t rows, int64_t times) {
    for (int64_t done = rows; values && done < rows * times; done *= 2) {
        memcpy(values + done, values, done * sizeof *values);
    }
}

void cpu_sweep_group(cpu_group *group, const cpu_sweep *sweep) {
    const cpu_row_plan *plan = group->plan;
    if (plan->joined > 1) {
        repeat(sweep->pass.scale, group->rows, plan->joined);
        repeat(sweep->pass.center, group->rows, plan->joined);
        repeat(sweep->pass.factor, group->rows, plan->joined);
    }
    if (cpu_has_long_groups(plan)) {
        sweep_pieces(group, sweep);
    } else {
        cpu_sweep_range(group, sweep, 0, plan->length);
    }
}
