/* One pass of a reduction. Operands: the output and x. The third format is the accumulator's,
 * which fills a word. Nothing is atomic, so a result is the same from run to run. */
#ifndef DTCHECK_GPU_REDUCE_H
#define DTCHECK_GPU_REDUCE_H

#include "teams.h"

namespace gpu {

/* Members of a team take turns along the run, a vector at a time and then singly. */
template <int Op, class Word>
GPU_FUNCTION Word reduce_share(gpu_recipe recipe, const GPU_DEVICE uint8_t *x, int64_t step,
                               int64_t length, int member, int team) {
    gpu_format from = recipe.formats[1], accumulator = recipe.formats[2];
    Combiner<Word> combine = {recipe.op, accumulator};
    Word total = combine.identity();
    int64_t vectors_end = recipe.lanes > 1 ? length & -int64_t(recipe.lanes) : 0;
    GPU_UNROLL(Op ? 2 : 1)
    for (int64_t i = member * recipe.lanes; i < vectors_end; i += team * recipe.lanes) {
        Packet packet = load_packet(x + i * from.size, GPU_VECTOR);
        GPU_UNROLL(Op ? GPU_VECTOR : 1)
        for (int lane = 0; lane < recipe.lanes; lane++) {
            Word code = part_of<Word>(packet, from.size, lane);
            total = combine(total, convert(code, from, accumulator, false));
        }
    }
    GPU_UNROLL(Op ? 4 : 1)
    for (int64_t i = vectors_end + member; i < length; i += team) {
        Word code = load_part<Word>(x + i * step, from.size);
        total = combine(total, convert(code, from, accumulator, false));
    }
    return total;
}

template <int Op, class Word>
GPU_FUNCTION void reduce(gpu_recipe recipe, GPU_CONSTANT gpu_launch &launch, Operands operands,
                         uint64_t index) {
    GPU_CONSTANT gpu_reduction &reduction = launch.reduction;
    gpu_format to = recipe.formats[0], accumulator = recipe.formats[2];
    Task task = task_of(launch, index);
    Operands here = locate(operands, launch, task.run);
    int64_t step = launch.run.steps[1];
    Word total = reduce_share<Op, Word>(recipe, here.at[1] + task.start * step, step,
                                        task.end - task.start, task.member, task.team);
    if (task.team > 1) {
        total = warp_reduce(total, Combiner<Word>{recipe.op, accumulator});
    }
    if (task.member != 0) {
        return;
    }
    if (reduction.mean_count > 0) {
        total = float_divide(total, float_of_count<Word>(reduction.mean_count));
    }
    store_part(here.at[0] + task.chunk * launch.run.steps[0], to.size, total_as(total, to));
}

} // namespace gpu

#endif
