/* The table of described formats, and what a description must be to enter it. */
#include "redescribe.h"
#include "rounding.h"

#include <dtcheck/describe.h>
#include <dtcheck/text.h>

/* The judge and the oracle hold a product of two values, and sums of those, in an f64. */
enum { MOST_BITS = 32, MOST_EXPONENT = 480 };

typedef struct entry {
    dt_description description;
    dt_format row;
    dt_dtype twin;
} entry;

static entry table[DT_MAX_DESCRIBED];

/* NULL if the dtype is not a described format. */
static const entry *entry_of(dt_dtype dtype) {
    const entry *found = dt_is_described(dtype) ? &table[dtype - DT_FIRST_DESCRIBED] : NULL;
    return found && found->row.dtype ? found : NULL;
}

const dt_format *dt_described_row(dt_dtype dtype) {
    static const dt_format none = {.name = "none", .numpy_name = "none", .dlpack_code = -1};
    const entry *found = entry_of(dtype);
    return found ? &found->row : &none;
}

const dt_description *dt_description_of(dt_dtype dtype) {
    const entry *found = entry_of(dtype);
    return found ? &found->description : NULL;
}

dt_dtype dt_builtin_twin(dt_dtype dtype) {
    const entry *found = entry_of(dtype);
    return found ? found->twin : dtype;
}

dt_dtype dt_next_dtype(dt_dtype dtype) {
    if (dtype >= DT_NO_DTYPE && dtype < DT_DTYPE_END - 1) {
        return dtype + 1;
    }
    for (dt_dtype next = DT_FIRST_DESCRIBED; dt_is_described(next); next++) {
        if (next > dtype && entry_of(next)) {
            return next;
        }
    }
    return DT_NO_DTYPE;
}

static dt_status check_name(const dt_description *given, dt_error *error) {
    const char *name = given->name;
    if (!memchr(name, 0, sizeof given->name) || name[0] < 'a' || name[0] > 'z' ||
        name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")]) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "\"%.31s\" cannot be part of a case id; use a letter and then at most 30 "
                       "letters, digits and underscores",
                       name);
    }
    dt_dtype taken = dt_find_dtype(name);
    if (dt_is_described(taken)) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "%s is already described as another format; use one description, or "
                       "another name",
                       name);
    }
    if (taken != DT_NO_DTYPE) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "\"%s\" is a name of the built-in dtype %s; choose another name", name,
                       dt_name(taken));
    }
    if (dt_find_block_format(name) != DT_NO_BLOCK_FORMAT) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "\"%s\" is the name of a block format; choose another name", name);
    }
    return DT_OK;
}

/* What is wrong with the fields, as it follows the format's name; NULL if nothing is. */
static const char *contradiction(const dt_description *given) {
    if (given->exponent_bits < 1 || given->mantissa_bits < 0) {
        return "needs 1 or more exponent bits, and 0 or more mantissa bits";
    }
    if (given->specials < DT_FINITE || given->specials > DT_P3109 ||
        given->specials == DT_EXPONENT_ONLY) {
        return "has unknown specials; use DT_FINITE, DT_IEEE, DT_NAN_ONLY, DT_FNUZ or DT_P3109";
    }
    if (given->specials == DT_IEEE && given->mantissa_bits == 0) {
        return "has ieee specials, which need a mantissa bit to tell NaN from inf; add one, or "
               "use other specials";
    }
    if (!given->has_zero && (given->mantissa_bits > 0 || given->has_sign)) {
        return "has no zero, which only an unsigned format with no mantissa bits can lack";
    }
    return NULL;
}

/* The row spells each layout in one way, which is that of the built-in floats. */
static dt_format row_of(const dt_description *whole) {
    int specials = whole->specials == DT_FNUZ && !whole->has_sign ? DT_NAN_ONLY : whole->specials;
    return (dt_format){.name = whole->name,
                       .numpy_name = whole->size == 1   ? "uint8"
                                     : whole->size == 2 ? "uint16"
                                                        : "uint32",
                       .dtype = whole->dtype,
                       .kind = !whole->has_zero   ? DT_KIND_SCALE
                               : whole->bits <= 8 ? DT_KIND_SMALL_FLOAT
                                                  : DT_KIND_FLOAT,
                       .bits = whole->bits,
                       .size = whole->size,
                       .exponent_bits = whole->exponent_bits,
                       .mantissa_bits = whole->mantissa_bits,
                       .bias = whole->bias,
                       .specials = specials == DT_NAN_ONLY && !whole->has_zero ? DT_EXPONENT_ONLY
                                                                               : specials,
                       .part = whole->dtype,
                       .dlpack_code = -1};
}

static dt_dtype find_twin(const dt_format *row) {
    for (dt_dtype dtype = DT_NO_DTYPE + 1; dtype < DT_DTYPE_END; dtype++) {
        const dt_format *other = dt_format_of(dtype);
        if (other->kind == row->kind && other->bits == row->bits && other->bias == row->bias &&
            other->exponent_bits == row->exponent_bits &&
            other->mantissa_bits == row->mantissa_bits && other->specials == row->specials) {
            return dtype;
        }
    }
    return row->dtype;
}

static dt_status check_range(const dt_format *row, dt_error *error) {
    dt_codec codec = dt_codec_plain(row->dtype);
    if (codec.largest == 0 || codec.largest > codec.magnitude_mask) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "%s has too few codes for its specials and any numbers; give it more bits",
                       row->name);
    }
    long long least = (long long)codec.min_exponent - row->mantissa_bits;
    long long past = (long long)(codec.largest >> row->mantissa_bits) - row->bias + 1;
    if (least < -MOST_EXPONENT || past > MOST_EXPONENT) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "%s has values from 2^%lld to below 2^%lld, past the limit of 2^-%d to "
                       "2^%d; give it fewer exponent bits, or another bias",
                       row->name, least, past, MOST_EXPONENT, MOST_EXPONENT);
    }
    return DT_OK;
}

static bool is_same(const dt_description *a, const dt_description *b) {
    return strncmp(a->name, b->name, sizeof a->name) == 0 && a->exponent_bits == b->exponent_bits &&
           a->mantissa_bits == b->mantissa_bits && a->bias == b->bias &&
           a->specials == b->specials && !a->has_sign == !b->has_sign &&
           !a->has_zero == !b->has_zero;
}

static dt_status check_fields(const dt_description *given, long long bits, dt_error *error) {
    const char *wrong = contradiction(given);
    if (wrong) {
        return dt_fail(error, DT_ERROR_VALUE, "%s %s", given->name, wrong);
    }
    if (bits > MOST_BITS) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "%s has %lld bits%s, past the limit of %d; give it fewer", given->name, bits,
                       given->has_sign ? " with its sign" : "", MOST_BITS);
    }
    if (given->bias < INT32_MIN / 2) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "%s has values past the limit of 2^%d; raise its bias", given->name,
                       MOST_EXPONENT);
    }
    return DT_OK;
}

/* The place of `dtype` is empty. */
static dt_status enter(const dt_description *given, dt_dtype dtype, dt_error *error) {
    long long bits = (long long)given->exponent_bits + given->mantissa_bits + !!given->has_sign;
    dt_status status = check_name(given, error);
    status = status == DT_OK ? check_fields(given, bits, error) : status;
    if (status != DT_OK) {
        return status;
    }
    entry *added = &table[dtype - DT_FIRST_DESCRIBED];
    added->description = (dt_description){.dtype = dtype,
                                          .bits = (int32_t)bits,
                                          .size = bits <= 8    ? 1
                                                  : bits <= 16 ? 2
                                                               : 4,
                                          .exponent_bits = given->exponent_bits,
                                          .mantissa_bits = given->mantissa_bits,
                                          .bias = given->bias,
                                          .specials = given->specials,
                                          .has_sign = given->has_sign != 0,
                                          .has_zero = given->has_zero != 0};
    memcpy(added->description.name, given->name, strlen(given->name) + 1);
    added->row = row_of(&added->description);
    added->twin = find_twin(&added->row);
    status = check_range(&added->row, error);
    if (status != DT_OK) {
        memset(added, 0, sizeof *added);
    }
    return status;
}

dt_status dt_describe(const dt_description *description, dt_dtype *dtype, dt_error *error) {
    dt_dtype empty = DT_NO_DTYPE;
    for (dt_dtype each = DT_FIRST_DESCRIBED; dt_is_described(each); each++) {
        const dt_description *held = dt_description_of(each);
        if (held && is_same(held, description)) {
            *dtype = each;
            return DT_OK;
        }
        empty = held || empty ? empty : each;
    }
    if (!empty) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "%.31s is past the limit of %d described formats; use fewer at once",
                       description->name, DT_MAX_DESCRIBED);
    }
    dt_status status = enter(description, empty, error);
    if (status == DT_OK) {
        *dtype = empty;
    }
    return status;
}

bool dt_redescribe(const dt_description *description) {
    if (!entry_of(description->dtype)) {
        return false;
    }
    entry *place = &table[description->dtype - DT_FIRST_DESCRIBED], before = *place;
    memset(place, 0, sizeof *place);
    bool entered = enter(description, description->dtype, NULL) == DT_OK;
    if (!entered) {
        *place = before;
    }
    return entered;
}

void dt_forget_formats(void) {
    memset(table, 0, sizeof table);
}

static bool attach(dt_call *call, dt_dtype dtype) {
    const dt_description *description = dt_description_of(dtype);
    for (int i = 0; description && DT_CALL_HAS(call, descriptions) && i < DT_CALL_DESCRIPTIONS;
         i++) {
        if (call->descriptions[i].dtype == dtype || call->descriptions[i].dtype == DT_NO_DTYPE) {
            call->descriptions[i] = *description;
            return true;
        }
    }
    return !description;
}

static bool attach_view(dt_call *call, dt_view *view) {
    view->reserved = dt_is_described(view->dtype) ? (uint32_t)dt_size(view->dtype) : 0;
    return attach(call, view->dtype);
}

dt_status dt_attach_descriptions(dt_call *call, dt_error *error) {
    const dt_operation *operation = dt_operation_of(call->op);
    if (DT_CALL_HAS(call, descriptions)) {
        memset(call->descriptions, 0, sizeof call->descriptions);
    }
    bool fits = true;
    for (int input = 0; input < operation->inputs; input++) {
        dt_view view = *dt_call_input(call, input);
        fits &= attach_view(call, &view);
        dt_call_set_input(call, input, view);
    }
    for (int output = 0; output < operation->outputs; output++) {
        fits &= attach_view(call, &call->out[output]);
    }
    return fits && attach(call, call->dtype)
               ? DT_OK
               : dt_fail(error, DT_UNSUPPORTED, "the call has no room for its described formats");
}

dt_status dt_adopt_descriptions(const dt_call *call, dt_error *error) {
    dt_status status = DT_OK;
    for (int i = 0; !status && DT_CALL_HAS(call, descriptions) && i < DT_CALL_DESCRIPTIONS; i++) {
        const dt_description *given = &call->descriptions[i];
        const dt_description *held = dt_description_of(given->dtype);
        if (held && !is_same(held, given)) {
            status = dt_fail(error, DT_ERROR_VALUE, "dtype %d is %.31s in the call, but %s here",
                             given->dtype, given->name, held->name);
        } else if (!held && dt_is_described(given->dtype)) {
            status = enter(given, given->dtype, error);
        }
    }
    return status;
}
