/* Chooses the kernel for a copy, from its strides. */
#include "moves.h"

#include <stdlib.h>
#include <string.h>

enum { SHORT_ROW = 8 }; /* a loop over fewer elements costs more than they do */

const cpu_movers *cpu_mover;

static inline void swap(int64_t *a, int64_t *b) {
    const int64_t first = *a;
    *a = *b;
    *b = first;
}

static void swap_axes(cpu_move *move) {
    swap(&move->to.stride, &move->to.pitch);
    swap(&move->from.stride, &move->from.pitch);
    swap(&move->length, &move->rows);
}

static void reverse_rows(cpu_matrix *matrix, const cpu_move *move) {
    matrix->data += (move->length - 1) * matrix->stride * move->size;
    matrix->stride = -matrix->stride;
}

static void reverse_columns(cpu_matrix *matrix, const cpu_move *move) {
    matrix->data += (move->rows - 1) * matrix->pitch * move->size;
    matrix->pitch = -matrix->pitch;
}

/* Stores are what bounds a loop over elements, so this makes one of 16 bytes. */
static inline void gather_segment(char *to, const char *from, int64_t step, int size) {
#define GATHER(type)                                                                               \
    if (size == sizeof(type)) {                                                                    \
        __attribute__((vector_size(16))) type segment;                                             \
        _Pragma("GCC unroll 4") for (int i = 0; i < 16 / (int)sizeof(type); i++) {                 \
            type element;                                                                          \
            memcpy(&element, from + i * step, sizeof element);                                     \
            segment[i] = element;                                                                  \
        }                                                                                          \
        memcpy(to, &segment, sizeof segment);                                                      \
    }
    for (int half = 0; size == 2 && half < 2; half++) {
        uint64_t word = 0;
        _Pragma("GCC unroll 4") for (int i = 0; i < 4; i++) {
            uint16_t element;
            memcpy(&element, from + (4 * half + i) * step, sizeof element);
            word |= (uint64_t)element << 16 * i;
        }
        memcpy(to + 8 * half, &word, sizeof word);
    }
    GATHER(uint32_t)
    GATHER(uint64_t)
#undef GATHER
}

static inline __attribute__((always_inline)) void move_elements_of(cpu_move m, int size) {
    const int lanes = 16 / size;
    const int64_t whole = m.to.stride == 1 && size > 1 && size < 16 ? m.length & -lanes : 0;
    for (int64_t row = 0; row < m.rows; row++) {
        char *to = m.to.data + row * m.to.pitch * size;
        const char *from = m.from.data + row * m.from.pitch * size;
#pragma GCC unroll 2
        for (int64_t i = 0; i < whole; i += lanes) {
            gather_segment(to + i * size, from + i * m.from.stride * size, m.from.stride * size,
                           size);
        }
#pragma GCC unroll 4
        for (int64_t i = whole; i < m.length; i++) {
            memcpy(to + i * m.to.stride * size, from + i * m.from.stride * size, size);
        }
    }
}

static bool move_elements(const cpu_move *move) {
    switch (move->size) {
    case 1:
        move_elements_of(*move, 1);
        break;
    case 2:
        move_elements_of(*move, 2);
        break;
    case 4:
        move_elements_of(*move, 4);
        break;
    case 8:
        move_elements_of(*move, 8);
        break;
    default:
        move_elements_of(*move, 16);
    }
    return true;
}

static inline cpu_move_kernel tried(cpu_move_kernel kernel, const cpu_move *move) {
    return kernel(move) ? kernel : NULL;
}

static cpu_move_kernel move_vectors(const cpu_move *move) {
    if (move->from.stride == 1) {
        return tried(cpu_mover->copy_rows, move);
    }
    const bool across = move->rows > 1 && move->from.pitch == 1;
    if (across && move->to.pitch == move->length && cpu_mover->interleave(move)) {
        return cpu_mover->interleave;
    }
    if (move->from.stride == 0) {
        return tried(cpu_mover->fill_rows, move);
    }
    if (cpu_mover->pick(move)) {
        return cpu_mover->pick;
    }
    /* Three elements of 16 bytes would be moved as four. */
    const bool overlaps = move->size == 16 && cpu_min(move->length, move->rows) == 3;
    return across && !overlaps ? tried(cpu_mover->transpose, move) : NULL;
}

cpu_move_kernel cpu_move_matrix(cpu_move *move) {
    if (move->rows > 1 && (move->length == 1 || llabs(move->to.pitch) == 1)) {
        swap_axes(move);
    }
    if (move->to.stride == -1) {
        reverse_rows(&move->to, move);
        reverse_rows(&move->from, move);
    }
    if (move->from.pitch == -1) {
        reverse_columns(&move->to, move);
        reverse_columns(&move->from, move);
    }
    const cpu_move_kernel kernel = move->to.stride == 1 ? move_vectors(move) : NULL;
    if (kernel) {
        return kernel;
    }
    if (move->length < SHORT_ROW && move->rows > move->length) {
        swap_axes(move);
    }
    return tried(move_elements, move);
}

typedef struct axis {
    int64_t length, to, from;
} axis;

/* Makes a move again at each later step of `axes`, which are those that its matrix leaves. */
static void repeat_move(cpu_chosen_move chosen, const axis *axes, int count) {
    int64_t at[DT_MAX_RANK] = {0};
    for (int i = 0; i < count;) {
        const bool carries = at[i] + 1 == axes[i].length;
        const int64_t change = carries ? -at[i] : 1;
        at[i] += change;
        chosen.move.to.data += change * axes[i].to * chosen.move.size;
        chosen.move.from.data += change * axes[i].from * chosen.move.size;
        if (!carries) {
            chosen.kernel(&chosen.move);
        }
        i = carries ? i + 1 : 0;
    }
}

/* Whether a matrix has enough elements to pay for a call, and sides that suit some vector. */
static bool is_worth_transposing(int64_t length, int64_t rows, int size) {
    const int64_t shorter = cpu_min(length, rows), longer = length + rows - shorter;
    return length * rows >= 4 * SHORT_ROW && (shorter * size >= 16 || longer * size >= CPU_LINE);
}

/* The axis that makes the best matrix with the first: one along which an array is dense that is
 * not so along the first, or else the longest. */
static int second_axis(const axis *axes, int count, int size) {
    int longest = 1;
    for (int i = 1; i < count; i++) {
        const bool across = (llabs(axes[i].from) == 1 && llabs(axes[0].from) > 1) ||
                            (llabs(axes[i].to) == 1 && llabs(axes[0].to) > 1);
        if (across && is_worth_transposing(axes[0].length, axes[i].length, size)) {
            return i;
        }
        longest = axes[i].length > axes[longest].length ? i : longest;
    }
    return longest;
}

void cpu_move_array(cpu_array to, cpu_array from, int size, int rank, const int64_t *shape,
                    cpu_chosen_move *chosen) {
    cpu_chosen_move unwanted;
    chosen = chosen ? chosen : &unwanted;
    axis axes[DT_MAX_RANK];
    axes[0] = (axis){shape[0], to.strides[0], from.strides[0]};
    axes[1] = (axis){1, 0, 0};
    int count = 1;
    for (int i = 1; i < rank; i++) {
        axis *last = &axes[count - 1];
        if (to.strides[i] == last->to * last->length &&
            from.strides[i] == last->from * last->length) {
            last->length *= shape[i];
        } else if (shape[i] > 1) {
            axes[count++] = (axis){shape[i], to.strides[i], from.strides[i]};
        }
    }
    const int second = count > 2 ? second_axis(axes, count, size) : 1;
    chosen->move = (cpu_move){.to = {to.data, axes[0].to, axes[second].to},
                              .from = {from.data, axes[0].from, axes[second].from},
                              .length = axes[0].length,
                              .rows = axes[second].length,
                              .size = size};
    chosen->kernel = cpu_move_matrix(&chosen->move);
    if (count > 2) {
        axes[second] = axes[1];
        repeat_move(*chosen, axes + 2, count - 2);
        chosen->kernel = NULL;
    }
}

static void move_rows(const cpu_rows *rows, char *dense, int size, bool gathers) {
    const cpu_matrix spread = {rows->data, rows->stride, rows->row_stride};
    const cpu_matrix packed = {dense, 1, rows->length};
    if (rows->length > 0 && rows->rows > 0) {
        cpu_move_matrix(&(cpu_move){gathers ? packed : spread, gathers ? spread : packed,
                                    rows->length, rows->rows, size});
    }
}

#define SIZES(X) X(1) X(2) X(4) X(8) X(16)
#define DEFINE_MOVES(size)                                                                         \
    static void gather_##size(void *dense, const cpu_rows *rows) {                                 \
        move_rows(rows, dense, size, true);                                                        \
    }                                                                                              \
    static void scatter_##size(const void *dense, const cpu_rows *rows) {                          \
        move_rows(rows, (char *)dense, size, false);                                               \
    }
SIZES(DEFINE_MOVES)

void cpu_use_movers(cpu_kernels *table, const cpu_movers *movers) {
    cpu_mover = movers;
#define FILL_MOVES(size)                                                                           \
    table->gather[size] = gather_##size;                                                           \
    table->scatter[size] = scatter_##size;
    SIZES(FILL_MOVES)
}
