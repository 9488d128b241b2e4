/* Strided operands, against a loop over each element. Every view touches a page that may not be
 * read, at its start or its end in turn, and an output's gaps must keep their bytes. */
#include "suite.h"
#include "threads.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { RANK = 5, GUARD = 1 << 16, ROOM = CPU_STREAMING_BYTES };

#define COUNT(array) (int)(sizeof(array) / sizeof *(array))
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and a name */
#define EACH(type, name, ...)                                                                      \
    for (type name##_all[] = {__VA_ARGS__, 0}, name##_at = 0, name = name##_all[0];                \
         name##_at < COUNT(name##_all) - 1; name = name##_all[++name##_at])
/* NOLINTEND(bugprone-macro-parentheses) */
#define EACH_SIZE(dtype) EACH(dt_dtype, dtype, DT_U8, DT_U16, DT_U32, DT_U64, DT_C128)

/* How a view is stored. `order` has its axes from the outermost in memory, as digits; one that it
 * lacks is broadcast, and NULL is row-major. */
typedef struct storage {
    dt_dtype dtype;
    const char *order;
    int step;    /* between the innermost elements; 0 for 1 */
    int padding; /* elements after each innermost run */
    int turned;  /* the axes that run backward, as bits */
} storage;

static char *rooms[3], *expected;

static int open_rooms(void **state) {
    for (int i = 0; i < COUNT(rooms); i++) {
        char *memory = mmap(NULL, ROOM + 2 * GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        rooms[i] = memory + GUARD;
        assert_true(memory != MAP_FAILED && mprotect(rooms[i], ROOM, PROT_READ | PROT_WRITE) == 0);
    }
    static char copy[ROOM];
    expected = copy;
    return open_backend(state);
}

static dt_view place(char *room, storage how, int rank, const int64_t *shape) {
    dt_view view = dt_dense_view(NULL, how.dtype, rank, shape);
    const char *order = how.order ? how.order : "01234";
    int64_t stride = how.step ? how.step : 1, padding = how.padding;
    memset(view.strides, 0, sizeof view.strides);
    for (int i = how.order ? (int)strlen(order) : rank; i-- > 0; padding = 0) {
        const int axis = order[i] - '0';
        view.strides[axis] = how.turned >> axis & 1 ? -stride : stride;
        stride = stride * shape[axis] + padding;
    }
    const dt_span span = dt_view_span(&view);
    const int64_t bytes = span.end - span.first;
    assert_true(bytes >= 1 && bytes <= ROOM);
    char *start = random_bits() & 256 ? room : room + ROOM - bytes;
    const uint64_t seed = random_bits(), large = 0x4000000040000000; /* without it, none is NaN */
    for (int64_t at = 0; at < bytes; at += 8) {
        const uint64_t mixed = (seed + at) * 0x9e3779b97f4a7c15;
        const uint64_t bits = (mixed ^ mixed >> 29) & ~(dt_is(how.dtype, DT_FLOATS) ? large : 0);
        memcpy(start + at, &bits, bytes - at < 8 ? bytes - at : 8);
    }
    view.data = start - span.first;
    return view;
}

static uint64_t value_at(const char *element, int size) {
    uint64_t value = 0;
    memcpy(&value, element, size);
    return value;
}

static uint64_t difference(uint64_t a, uint64_t b, dt_dtype dtype) {
    union {
        uint64_t bits;
        float f32;
        double f64;
    } x = {a}, y = {b};
    if (dtype == DT_F32) {
        x.f32 -= y.f32;
    } else if (dtype == DT_F64) {
        x.f64 -= y.f64;
    } else {
        x.bits -= y.bits;
    }
    return x.bits;
}

/* A cast between unsigned integers, or of a dtype to itself, or else their difference. */
static void compute(const dt_call *call, char *out) {
    const dt_view *views[] = {&call->out[0], &call->in[0], &call->in[call->op == DT_OP_SUBTRACT]};
    const int sizes[] = {dt_size(views[0]->dtype), dt_size(views[1]->dtype),
                         dt_size(views[2]->dtype)};
    int64_t at[RANK] = {0}, offsets[3] = {0};
    for (int axis = 0; axis >= 0;) {
        const char *a = (char *)views[1]->data + offsets[1];
        const char *b = (char *)views[2]->data + offsets[2];
        uint64_t value = sizes[0] > 8 ? 0 : value_at(a, sizes[1]);
        if (call->op == DT_OP_SUBTRACT) {
            value = difference(value, value_at(b, sizes[2]), views[0]->dtype);
        }
        memcpy(out + offsets[0], sizes[0] > 8 ? a : (char *)&value, sizes[0]);
        for (axis = views[0]->rank - 1; axis >= 0; axis--) {
            const int64_t change = at[axis] + 1 < views[0]->shape[axis] ? 1 : -at[axis];
            at[axis] += change;
            for (int i = 0; i < 3; i++) {
                offsets[i] += change * views[i]->strides[axis] * sizes[i];
            }
            if (change == 1) {
                break;
            }
        }
    }
}

static void check_call(const dt_call *call) {
    const dt_view *views[] = {&call->out[0], &call->in[0], &call->in[1]};
    const dt_span span = dt_view_span(views[0]);
    const char *actual = (char *)views[0]->data + span.first;
    memcpy(expected, actual, span.end - span.first);
    compute(call, expected - span.first);
    assert_int_equal(backend()->run(call, NULL), DT_OK);
    if (memcmp(expected, actual, span.end - span.first) != 0) {
        for (int i = 0; i < 3; i++) {
            printf("%s", dt_name(views[i]->dtype));
            for (int axis = 0; axis < views[i]->rank; axis++) {
                printf(" %lld by %lld,", (long long)views[i]->shape[axis],
                       (long long)views[i]->strides[axis]);
            }
            printf("\n");
        }
        fail();
    }
}

static void check_cast(storage to, storage from, int rank, const int64_t *shape) {
    dt_call call = dt_call_of(DT_OP_CAST);
    call.dtype = to.dtype;
    call.out[0] = place(rooms[0], to, rank, shape);
    call.in[0] = place(rooms[1], from, rank, shape);
    check_call(&call);
}

static void check_copy(storage from, int rank, const int64_t *shape) {
    check_cast((storage){.dtype = from.dtype}, from, rank, shape);
}

/* Without a dtype, `a` is the output itself. */
static void check_difference(storage to, storage a, storage b, int rank, const int64_t *shape) {
    dt_call call = dt_call_of(DT_OP_SUBTRACT);
    call.out[0] = place(rooms[0], to, rank, shape);
    call.in[0] = a.dtype ? place(rooms[1], a, rank, shape) : call.out[0];
    call.in[1] = place(rooms[2], b, rank, shape);
    check_call(&call);
}

/* The sides lie around the widths of the vectors, and the periods of the shuffles. */
TEST(transposes_of_any_sides) {
    EACH_SIZE(dtype) {
        for (int64_t few = 2; few <= 17; few++) {
            EACH(int64_t, many, 7, 16, 33, 64, 97) {
                check_copy((storage){dtype, "10", .padding = many % 2}, SHAPE(few, many));
                check_copy((storage){dtype, "10", .padding = few % 2}, SHAPE(many, few));
            }
        }
        EACH(int64_t, rows, 32, 64, 131) {
            EACH(int64_t, length, 35, 64) {
                check_copy((storage){dtype, "10", .turned = rows % 3}, SHAPE(rows, length));
            }
        }
    }
}

TEST(steps_in_either_direction) {
    EACH_SIZE(dtype) {
        EACH(int, step, 1, 2, 3, 4, 5, 8, 15, 16) {
            EACH(int64_t, length, 3, 16, 32, 64, 131) {
                for (int turned = 0; turned < 4; turned += 2) {
                    const storage spread = {dtype, NULL, step, .padding = 1, .turned = turned};
                    check_copy(spread, SHAPE(2, length));
                    check_cast(spread, (storage){.dtype = dtype}, SHAPE(2, length));
                }
            }
        }
    }
}

TEST(short_rows_that_are_padded_or_broadcast) {
    EACH_SIZE(dtype) {
        EACH(int64_t, length, 2, 3, 4, 5, 8, 9, 16, 31, 32, 63, 64, 129) {
            check_copy((storage){dtype, .padding = 1}, SHAPE(5, length));
            check_copy((storage){dtype, .order = "0"}, SHAPE(67, length));
            check_copy((storage){dtype, .order = "1"}, SHAPE(5, length));
        }
    }
}

TEST(lengths_around_a_granule_and_a_block) {
    const storage wide = {.dtype = DT_U64}, narrow = {.dtype = DT_U8}, itself = {0};
    EACH(int64_t, length, 1, 2, 15, 17, 63, 64, 65, 127, 1537, 4099, 9001) {
        check_difference(wide, wide, wide, SHAPE(length));
        check_difference(narrow, itself, narrow, SHAPE(length));
        check_difference(wide, itself, (storage){DT_U8, .order = ""}, SHAPE(length));
        check_cast(narrow, wide, SHAPE(length));
        check_difference(wide, (storage){DT_U64, .step = 2}, (storage){DT_U8, .step = 3},
                         SHAPE(length));
    }
}

/* A broadcast operand's cast is kept from one block to the next. */
TEST(broadcasts_over_several_blocks) {
    const storage dense = {.dtype = DT_U32}, itself = {0};
    EACH(int64_t, length, 3, 64, 250, 1001, 3100) {
        const int64_t rows = 4000 / length + 2;
        EACH(int, axes, 0, 1, 2, 3, 4) {
            const storage b = {DT_U8, .order = (const char *[]){"2", "1", "02", "01", "12"}[axes]};
            check_difference(dense, axes % 2 ? itself : (storage){DT_U16, .order = "1"}, b,
                             SHAPE(2, rows, length));
        }
    }
}

/* Each long row is one call of a kernel by a scalar. */
TEST(a_column_on_either_side) {
    const storage dense = {.dtype = DT_U32}, column = {DT_U32, .order = "01"}, itself = {0};
    EACH(int64_t, length, 64, 129, 192, 3100, 4099) {
        check_difference(dense, dense, column, SHAPE(2, 3, length));
        check_difference(dense, itself, column, SHAPE(2, 3, length));
        check_difference((storage){DT_U32, .padding = 3}, column, (storage){DT_U8, .order = "2"},
                         SHAPE(2, 3, length));
    }
}

/* The lengths lie around a vector, and around the rows whose stores are aligned. */
TEST(floats_a_matrix_at_a_time) {
    EACH(dt_dtype, dtype, DT_F32, DT_F64) {
        const storage dense = {.dtype = dtype}, padded = {dtype, .padding = 3}, itself = {0};
        const storage column = {dtype, .order = "1"}, row = {dtype, .order = "02"};
        const storage spread = {dtype, .step = 5, .turned = 4};
        EACH(int64_t, length, 3, 4, 7, 8, 9, 16, 17, 33, 49, 81, 100, 1001) {
            const int64_t shape[] = {2, 300 / length + 3, length};
            check_difference(dense, dense, column, 3, shape);
            check_difference(padded, column, row, 3, shape);
            check_difference(padded, itself, column, 3, shape);
            check_difference(padded, itself, dense, 3, shape);
            check_difference(dense, padded, row, 3, shape);
            check_difference(dense, spread, column, 3, shape);
            check_difference((storage){dtype, .step = 2, .padding = 1}, itself, row, 3, shape);
        }
    }
}

TEST(special_values_a_matrix_at_a_time) {
    EACH(dt_op, op, DT_OP_ADD, DT_OP_SUBTRACT, DT_OP_MULTIPLY, DT_OP_DIVIDE) {
        EACH(int, form, 0, 1, 2, 3, 4, 5, 6, 7) {
            const dt_dtype dtype = form < 4 ? DT_F32 : DT_F64;
            sample_call t = begin_sample(op, form % 4 == 3 ? SPACED : PADDED_ROWS);
            add_input_in(&t, DENSE, dtype, HARD_VALUES, SHAPE(19, form % 4 == 1 ? 1 : 37));
            add_input_in(&t, DENSE, dtype, HARD_VALUES, SHAPE(19, form % 4 == 2 ? 1 : 37));
            assert_true(agrees(&t));
        }
    }
}

TEST(long_rows_that_are_copied_or_filled) {
    EACH_SIZE(dtype) {
        EACH(int64_t, length, 37, 131, 301, 2051) {
            const storage padded = {dtype, .padding = 1};
            check_cast(padded, (storage){dtype, .padding = 2}, SHAPE(2, 5, length));
            check_cast(padded, (storage){dtype, .order = "102"}, SHAPE(9, 2, length));
            check_cast(padded, (storage){dtype, .order = "1"}, SHAPE(3, length));
            check_cast(padded, (storage){dtype, .order = "0"}, SHAPE(7, length));
        }
    }
}

/* Whichever side is narrower is the one transposed. */
TEST(tiles_of_inputs_and_of_outputs) {
    EACH(int, form, 0, 1, 2) {
        const int64_t *shape = (const int64_t[][2]){{70, 1100}, {3, 9001}, {6001, 7}}[form];
        const storage wide = {.dtype = DT_U32}, narrow = {.dtype = DT_U8};
        const storage across = {DT_U32, .order = "10"};
        check_cast(narrow, across, 2, shape);
        check_cast(wide, (storage){DT_U8, .order = "10"}, 2, shape);
        check_difference(wide, across, across, 2, shape);
        check_difference(across, (storage){0}, narrow, 2, shape);
    }
}

/* The lengths leave a shorter piece, part of a granule, one element, and a second tile. */
TEST(a_few_planes_in_pieces) {
    const storage dense = {.dtype = DT_U64}, itself = {0};
    for (int64_t planes = 2; planes <= 4; planes++) {
        EACH(int64_t, length, 1024, 1025, 1234) {
            const storage pixels = {DT_U64, "021", .turned = length % 5 * 2 & 6};
            check_cast(dense, (storage){DT_U32, .order = "021"}, SHAPE(2, planes, length));
            check_difference(dense, itself, pixels, SHAPE(2, planes, length));
            check_difference((storage){DT_U64, .padding = 3},
                             (storage){DT_U32, "021", .padding = 1}, (storage){DT_U8, .order = "2"},
                             SHAPE(2, planes, length));
        }
    }
    EACH(int64_t, length, 16385, 16500) {
        check_difference(dense, (storage){DT_U64, .order = "10"}, dense, SHAPE(3, length));
    }
    sample_call t = begin_sample(DT_OP_ADD, DENSE);
    add_input_in(&t, TRANSPOSED, DT_C128, SMALL_INTEGERS, SHAPE(3, 400));
    add_input_in(&t, TRANSPOSED, DT_F32, SMALL_INTEGERS, SHAPE(3, 400));
    assert_true(agrees(&t));
}

TEST(a_test_that_ignores_the_values_of_integers) {
    sample_call t = begin_sample(DT_OP_ISFINITE, DENSE);
    add_input_in(&t, TRANSPOSED, DT_I64, HARD_VALUES, SHAPE(33, 35));
    assert_true(agrees(&t));
}

static storage random_storage(dt_dtype dtype, int rank, bool broadcasts, char *order) {
    const uint64_t choice = random_bits();
    memcpy(order, "01234", RANK);
    for (int i = rank - 1; i > 0 && choice % 3 > 0; i--) {
        const int other = (int)(random_bits() % (i + 1));
        const char axis = order[other];
        order[other] = order[i];
        order[i] = axis;
    }
    order[broadcasts && choice % 5 == 0 ? choice / 5 % rank : (uint64_t)rank] = '\0';
    return (storage){dtype, order, choice % 7 == 0 ? 2 : 1, choice % 11 < 2,
                     choice % 13 < 2 ? (int)(choice >> 32 & 31) : 0};
}

TEST(permutations_of_up_to_five_axes) {
    static const int64_t lengths[] = {1, 2, 3, 4, 7, 16, 33, 64, 130};
    static const dt_dtype dtypes[] = {DT_U8, DT_U16, DT_U32, DT_U64};
    for (int trial = 0; trial < 200; trial++) {
        const int rank = 3 + trial % 3;
        int64_t shape[RANK];
        for (int64_t count = INT64_MAX; count > 20000;) {
            count = 1;
            for (int axis = 0; axis < rank; axis++) {
                count *= shape[axis] = lengths[random_bits() % COUNT(lengths)];
            }
        }
        char orders[3][RANK + 1];
        storage how[3];
        for (int i = 0; i < 3; i++) {
            const int widest = trial / 2 % 4, own = i == 0 ? widest : (int)(random_bits() % 4);
            how[i] = random_storage(dtypes[trial % 2 && own > widest ? widest : own], rank, i > 0,
                                    orders[i]);
        }
        if (trial % 2) {
            check_difference(how[0], how[1], how[2], rank, shape);
        } else {
            check_cast(how[0], how[1], rank, shape);
        }
    }
}

TEST(threads_and_streaming_stores) {
    const storage wide = {.dtype = DT_U64};
    const int64_t count = CPU_STREAMING_BYTES / 32;
    check_copy((storage){DT_C128, .order = "10"}, SHAPE(count / 701 + 1, 701));
    check_copy((storage){DT_C128, .order = "102"}, SHAPE(count / 35 + 1, 7, 5));
    check_difference(wide, (storage){DT_U64, .order = "021"}, wide, SHAPE(3, 201, 233));
    check_difference(wide, wide, (storage){DT_U64, .order = "02"}, SHAPE(5, 1001, 29));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(transposes_of_any_sides),
        cmocka_unit_test(steps_in_either_direction),
        cmocka_unit_test(short_rows_that_are_padded_or_broadcast),
        cmocka_unit_test(lengths_around_a_granule_and_a_block),
        cmocka_unit_test(broadcasts_over_several_blocks),
        cmocka_unit_test(a_column_on_either_side),
        cmocka_unit_test(floats_a_matrix_at_a_time),
        cmocka_unit_test(special_values_a_matrix_at_a_time),
        cmocka_unit_test(long_rows_that_are_copied_or_filled),
        cmocka_unit_test(tiles_of_inputs_and_of_outputs),
        cmocka_unit_test(a_few_planes_in_pieces),
        cmocka_unit_test(a_test_that_ignores_the_values_of_integers),
        cmocka_unit_test(permutations_of_up_to_five_axes),
        cmocka_unit_test(threads_and_streaming_stores),
    };
    if (open_backend(NULL) == DT_ERROR_DEVICE) {
        return SKIPPED;
    }
    return cmocka_run_group_tests(tests, open_rooms, NULL);
}
