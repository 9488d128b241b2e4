/* A kernel runs a series of tiles: the same one of each matrix, or of one matrix a row or a column
 * of them. So the smallest products cost no call each. */
#include "blocks.h"

#include "moves/moves.h"

enum {
    PACKED_ROWS = 16, /* that are read side by side */
    SHORT_COLUMN = 4  /* up to here, columns that follow one another are parted by shuffles */
};

/* Columns of b that are as wide as a tile. Of one matrix there may be several. */
typedef struct strips {
    cpu_grid b;
    int64_t count, start, bytes; /* the last two along a row of c */
} strips;

/* The most that one of `kernels` takes, but not so many that a last one would have very few. */
static int size_to_take(const cpu_tile_kernel *kernels, int most, int64_t left, int unit) {
    int size = (int)cpu_min(left, most);
    while (!kernels[size]) {
        size -= unit;
    }
    const int half = (int)((left + unit) >> unit) * unit;
    return left > size && 3 * left <= 4 * size && kernels[half] ? half : size;
}

static void multiply_strips(const cpu_blocks *x, const strips *s) {
    const int vector = x->kernels->vector_bytes, parts = 1 + x->is_complex;
    const int vectors = (int)((s->bytes + vector - 1) >> __builtin_ctz(vector));
    const cpu_tile_kernel *kernels = x->kernels->tile[vectors];
    cpu_tiles tiles = {.a = x->a,
                       .b = s->b,
                       .c = x->c,
                       .count = s->count,
                       .last_bytes = (int)s->bytes - (vectors - 1) * vector,
                       .adds = x->adds,
                       .is_complex = x->is_complex};
    if (x->count == 1) {
        tiles.a.next = 0;
        tiles.c.next = s->bytes;
    }
    for (int64_t depth = 0; depth < x->k; depth += tiles.depth, tiles.adds = true) {
        tiles.depth = cpu_min(x->tile_depth, x->k - depth);
        tiles.b.data = s->b.data + depth * s->b.row;
        for (int64_t row = 0, taken; row < x->m; row += taken) {
            const int rows = size_to_take(kernels, CPU_TILE_ROWS, (x->m - row) * parts, parts);
            taken = rows >> x->is_complex;
            if (s->count == 1) { /* the last two tiles may have another shape */
                tiles.count = x->m - row >= 3 * taken ? (x->m - row) / taken - 1 : 1;
                tiles.a.next = taken * x->a.row;
                tiles.b.next = 0;
                tiles.c.next = taken * x->c.row;
                taken *= tiles.count;
            }
            tiles.a.data = x->a.data + row * x->a.row + depth * x->a.column;
            tiles.c.data = x->c.data + row * x->c.row + s->start;
            kernels[rows](&tiles);
        }
    }
}

/* Dense rows are read a few at a time, across all the strips, which suits the prefetchers. */
static cpu_grid pack_strips(const cpu_blocks *x, const strips *s, void *memory) {
    const int64_t pitch = (s->bytes + x->kernels->vector_bytes - 1) & -x->kernels->vector_bytes;
    if (x->count == 1 && pitch == s->bytes && x->k <= SHORT_COLUMN && s->b.row == x->size) {
        const int64_t length = s->count * pitch / x->size;
        cpu_move_matrix(&(cpu_move){
            {memory, 1, length}, {s->b.data, s->b.column / x->size, 1}, length, x->k, x->size});
        return (cpu_grid){memory, length * x->size, x->size, pitch};
    }
    const cpu_grid packed = {memory, pitch, x->size, s->b.next ? x->k * pitch : 0};
    const int64_t run = s->b.column == x->size ? PACKED_ROWS : x->k;
    for (int64_t row = 0; row < x->k; row += run) {
        x->kernels->copy(&(cpu_copy){.to = cpu_grid_at(packed, 0, row, 0),
                                     .from = cpu_grid_at(s->b, 0, row, 0),
                                     .count = s->b.next ? s->count : 1,
                                     .rows = cpu_min(run, x->k - row),
                                     .columns = s->bytes >> __builtin_ctz(x->size)});
    }
    return packed;
}

/* The bytes of the widest tile that has enough rows, or that are left. */
static int64_t strip_bytes(const cpu_blocks *x, int64_t left) {
    const int vector = x->kernels->vector_bytes;
    const int64_t rows = x->m << x->is_complex;
    int vectors = (int)cpu_min(CPU_TILE_VECTORS, (left + vector - 1) >> __builtin_ctz(vector));
    while (!x->kernels->tile[vectors][rows > 2 ? 4 : rows]) {
        vectors--;
    }
    return cpu_min(vectors * vector, left);
}

/* The sums of whatever follows a row are not stored, so any elements may fill its last vector. */
static bool has_whole_vectors(const cpu_blocks *x, const strips *s) {
    const int64_t spare = -s->bytes & (x->kernels->vector_bytes - 1);
    const int64_t last = (s->count - 1) * s->b.next + (x->k - 1) * s->b.row;
    return spare == 0 || (x->b_end && last + s->bytes + spare <= x->b_end - s->b.data);
}

void cpu_multiply_by_tiles(const cpu_blocks *x, bool packs, void *memory) {
    const int shift = __builtin_ctz(x->size);
    for (int64_t start = 0, end = x->n * x->size; start < end;) {
        strips s = {cpu_grid_at(x->b, 0, 0, start >> shift), x->count, start,
                    strip_bytes(x, end - start)};
        if (x->count == 1 && end - start >= 2 * s.bytes) {
            s.count = (end - start) / s.bytes;
            s.b.next = (s.bytes >> shift) * x->b.column;
        }
        if (packs || !has_whole_vectors(x, &s)) {
            s.b = pack_strips(x, &s, memory);
        }
        multiply_strips(x, &s);
        start += s.bytes * (x->count == 1 ? s.count : 1);
    }
}

static void multiply_rows_by_dots(const cpu_blocks *x, const cpu_tile_kernel *kernels,
                                  int64_t row) {
    cpu_tiles tiles = {.a = cpu_grid_at(x->a, 0, row, 0),
                       .count = x->count,
                       .depth = x->k,
                       .adds = x->adds,
                       .is_complex = x->is_complex};
    for (int64_t column = 0; column < x->n;) {
        int columns = (int)cpu_min(x->n - column, CPU_DOT_COLUMNS);
        while (!kernels[columns]) {
            columns--;
        }
        tiles.b = cpu_grid_at(x->b, 0, 0, column);
        tiles.c = cpu_grid_at(x->c, 0, row, column);
        if (x->count == 1) {
            tiles.count = (x->n - column) / columns;
            tiles.a.next = 0;
            tiles.b.next = columns * x->b.column;
            tiles.c.next = columns * x->c.column;
        }
        kernels[columns](&tiles);
        column += columns * (x->count == 1 ? tiles.count : 1);
    }
}

void cpu_multiply_by_dots(const cpu_blocks *x) {
    for (int64_t row = 0, rows; row < x->m; row += rows >> x->is_complex) {
        rows = cpu_min((x->m - row) << x->is_complex, CPU_DOT_ROWS);
        while (!x->kernels->dots[rows][1]) {
            rows--;
        }
        multiply_rows_by_dots(x, x->kernels->dots[rows], row);
    }
}

cpu_grid cpu_dense_rows(const cpu_blocks *x, cpu_grid from, int64_t rows, int64_t columns,
                        void *memory) {
    const int64_t pitch = cpu_row_pitch(columns * x->size);
    const cpu_grid to = {memory, pitch, x->size, from.next ? rows * pitch : 0};
    x->kernels->copy(&(cpu_copy){to, from, from.next ? x->count : 1, rows, columns});
    return to;
}
