/* A sheet is the groups that follow one another in both the data and the output. It is cut into
 * pieces, each of whole groups or within one, and the last piece takes the remainder too. */
#include "affine.h"

#include "threads.h"

#include <stdlib.h>
#include <string.h>

enum {
    PIECE = 2048,       /* where it goes through buffers */
    LONG_PIECE = 16384, /* where it does not */
    SHORTEST_GROUP = 16,
    SHORTEST_SHEET = 256
};
enum { OUT, DATA, SCALES, ZERO_POINTS };

typedef struct plan {
    dt_loop loop;
    const cpu_format *formats[3];
    cpu_kernel kernel;
    const cpu_format *codes;
    bool quantizes, rounds_to_odd;
    int64_t length, groups; /* of a sheet */
    int64_t piece, pieces;
} plan;

/* Of at least a granule. The last granule overlaps those before it. */
static void cast(void *to, const cpu_format *target, const void *from, const cpu_format *source,
                 int64_t count) {
    const cpu_kernel kernel = cpu.cast[source->row.dtype][target->row.dtype];
    const int64_t last = count - CPU_GRANULE;
    kernel(&(cpu_work){to, {from}, source, target, count & -CPU_GRANULE});
    if (count % CPU_GRANULE != 0) {
        kernel(&(cpu_work){(char *)to + last * target->row.size,
                           {(const char *)from + last * source->row.size},
                           source,
                           target,
                           CPU_GRANULE});
    }
}

static void run_piece(const plan *p, char *const data[4], int64_t length, int64_t groups) {
    _Alignas(CPU_LINE) float gathered[2 * PIECE], values[2 * PIECE];
    _Alignas(CPU_LINE) float scales[2 * PIECE / SHORTEST_GROUP];
    const cpu_format *f32 = cpu_format_of(DT_F32);
    const int64_t count = length * groups, stride = p->loop.strides[DATA][0];
    cpu_groups shared = {.length = length,
                         .scales = (const float *)data[SCALES],
                         .zero_points = (const int32_t *)data[ZERO_POINTS],
                         .scale_stride = groups > 1 ? p->loop.strides[SCALES][1] : 0,
                         .zero_point_stride = groups > 1 ? p->loop.strides[ZERO_POINTS][1] : 0,
                         .rounds_to_odd = p->rounds_to_odd};
    if (p->formats[SCALES] != f32) {
        memset(gathered, 0, CPU_GRANULE * sizeof(uint16_t));
        cpu.gather[2](gathered, &(cpu_rows){data[SCALES], groups, shared.scale_stride, 1, 0});
        cast(scales, f32, gathered, p->formats[SCALES],
             groups > CPU_GRANULE ? groups : CPU_GRANULE);
        shared.scales = scales;
        shared.scale_stride = 1;
    }
    const void *in = data[DATA];
    if (stride != 1) {
        cpu.gather[p->formats[DATA]->row.size](gathered,
                                               &(cpu_rows){data[DATA], count, stride, 1, 0});
        in = gathered;
    }
    if (p->quantizes && p->formats[DATA] != f32) {
        cast(values, f32, in, p->formats[DATA], count);
        in = values;
    }
    const bool narrows = !p->quantizes && p->formats[OUT] != f32;
    p->kernel(&(cpu_work){
        narrows ? (char *)values : data[OUT], {in, &shared}, p->codes, p->codes, count});
    if (narrows) {
        cast(data[OUT], p->formats[OUT], values, f32, count);
    }
}

/* The pieces of a sheet from `piece` to `end`. */
static void run_sheet(const plan *p, int64_t sheet, int64_t piece, int64_t end) {
    const int64_t elements = p->length * p->groups;
    const int64_t piece_groups = p->groups > 1 ? p->piece / p->length : 0;
    char *data[4];
    int64_t steps[4];
    for (int i = 0; i < 4; i++) {
        const int64_t *strides = p->loop.strides[i];
        const int size = i == ZERO_POINTS ? 4 : p->formats[i]->row.size;
        steps[i] = (p->groups > 1 ? piece_groups * strides[1] : p->piece * strides[0]) * size;
        data[i] = p->loop.data[i] + dt_loop_offset(&p->loop, i, sheet * elements) * size;
    }
    for (; piece < end; piece++) {
        char *starts[4];
        for (int i = 0; i < 4; i++) {
            starts[i] = data[i] + piece * steps[i];
        }
        const bool is_last = piece == p->pieces - 1;
        if (p->groups > 1) {
            run_piece(p, starts, p->length,
                      is_last ? p->groups - piece * piece_groups : piece_groups);
        } else {
            run_piece(p, starts, is_last ? elements - piece * p->piece : p->piece, 1);
        }
    }
}

static void run_range(void *context, int64_t begin, int64_t end) {
    const plan *p = context;
    for (int64_t sheet = begin / p->pieces; sheet * p->pieces < end; sheet++) {
        const int64_t first = sheet * p->pieces;
        run_sheet(p, sheet, begin > first ? begin - first : 0, cpu_min(end - first, p->pieces));
    }
}

static bool continues(const dt_loop *loop, int operand) {
    return loop->strides[operand][1] == loop->shape[0] * loop->strides[operand][0];
}

/* Whether the data is transposed. A program reads that in tiles. */
static bool lies_across(const dt_loop *loop) {
    const int64_t *strides = loop->strides[DATA];
    bool across = false;
    for (int axis = 1; axis < loop->rank; axis++) {
        across |= strides[axis] != 0 && llabs(strides[axis]) < llabs(strides[0]);
    }
    return across;
}

bool cpu_run_groups(const dt_view views[4], bool quantizes, bool rounds_to_odd) {
    plan p;
    const dt_dtype codes = views[quantizes ? OUT : DATA].dtype;
    p.kernel = cpu.op[quantizes ? DT_OP_QUANTIZE_BLOCKED : DT_OP_DEQUANTIZE_BLOCKED][codes];
    const double bytes = (double)dt_view_count(&views[OUT]) *
                         (dt_size(views[OUT].dtype) + dt_size(views[DATA].dtype));
    /* Programs stream their stores, which matters more out of the cache. */
    if (!p.kernel || bytes < SHORTEST_SHEET || bytes >= CPU_STREAMING_BYTES ||
        (rounds_to_odd && dt_is(codes, DT_FLOATS))) {
        return false;
    }
    const dt_loop *loop = &p.loop;
    dt_loop_plan(&p.loop, (const dt_view *[]){views, views + 1, views + 2, views + 3}, 4);
    p.length = loop->shape[0];
    const bool joins =
        loop->rank > 1 && p.length <= PIECE && continues(loop, OUT) && continues(loop, DATA);
    p.groups = joins ? loop->shape[1] : 1;
    if (loop->strides[OUT][0] != 1 || loop->strides[SCALES][0] != 0 ||
        loop->strides[ZERO_POINTS][0] != 0 || lies_across(loop) ||
        p.length * p.groups < SHORTEST_SHEET ||
        (p.length < CPU_GRANULE && p.length != 16 && p.length != 32)) {
        return false;
    }
    for (int i = 0; i < ZERO_POINTS; i++) {
        p.formats[i] = cpu_format_of(views[i].dtype);
    }
    p.codes = &cpu_formats[true][codes];
    p.quantizes = quantizes;
    p.rounds_to_odd = rounds_to_odd;
    const bool is_direct = views[quantizes ? DATA : OUT].dtype == DT_F32 &&
                           views[SCALES].dtype == DT_F32 && loop->strides[DATA][0] == 1;
    p.piece = is_direct ? LONG_PIECE : PIECE;
    p.piece -= p.groups > 1 ? p.piece % p.length : 0;
    const int64_t elements = p.length * p.groups;
    p.pieces = elements < p.piece ? 1 : elements / p.piece;
    cpu_parallel(run_range, &p, loop->count / elements * p.pieces, 1, bytes);
    return true;
}
