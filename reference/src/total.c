#include "total.h"

#include <string.h>

void dt_total_start(dt_total *total, dt_dtype dtype, const dt_codec *result,
                    const dt_rules *rules) {
    memset(total->limbs, 0, sizeof total->limbs);
    total->running = dt_exact_zero(false);
    total->narrow = dt_accumulates_narrow(dtype, rules) ? result : NULL;
}

/* Adds word * 2^scale, which straddles two limbs. */
static inline void add_word(dt_total *total, bool negative, uint64_t word, int scale) {
    unsigned position = (unsigned)(scale - DT_TOTAL_LEAST_EXPONENT), shift = position % 64;
    uint64_t low = word << shift, high = word >> 1 >> (63 - shift);
    /* With all ones, (x ^ flip) - flip is -x. Signs are too random for a branch. */
    dt_int128 flip = -(dt_int128)negative;
    total->limbs[position / 64] += (low ^ flip) - flip;
    total->limbs[position / 64 + 1] += (high ^ flip) - flip;
}

static void add_running(dt_total *total, dt_exact term) {
    dt_exact sum = dt_exact_add(total->running, term, false);
    total->running = total->narrow ? dt_rounded(sum, total->narrow) : sum;
}

void dt_total_add(dt_total *total, const dt_exact *terms, int count) {
    for (int i = 0; i < count; i++) {
        if (dt_exact_is_number(terms[i]) && !total->narrow) {
            add_word(total, terms[i].negative, terms[i].significand, terms[i].exponent - 63);
        } else {
            add_running(total, terms[i]);
        }
    }
}

void dt_total_add_products(dt_total *total, const dt_exact *a, const dt_exact *b, int count,
                           bool subtract) {
    for (int i = 0; i < count; i++) {
        bool negative = a[i].negative ^ b[i].negative ^ subtract;
        if (!dt_exact_is_number(a[i]) || !dt_exact_is_number(b[i]) || total->narrow) {
            add_running(total, dt_exact_signed(dt_exact_multiply(a[i], b[i]), negative));
            continue;
        }
        dt_uint128 product = (dt_uint128)a[i].significand * b[i].significand;
        int scale = a[i].exponent + b[i].exponent - 126;
        add_word(total, negative, (uint64_t)(product >> 64), scale + 64);
        if ((uint64_t)product != 0) {
            add_word(total, negative, (uint64_t)product, scale);
        }
    }
}

/* A magnitude in base 2^64. Only the digits from `low` to `high` are set; the rest count as 0. */
typedef struct digits {
    uint64_t digit[DT_TOTAL_LIMBS];
    int low, high;
} digits;

/* Passes the carries up. Returns whether the sum, times `sign`, is negative. */
static bool settle(const dt_total *total, int sign, digits *sum) {
    dt_int128 carry = 0;
    for (int i = sum->low; i <= sum->high; i++) {
        carry += sign * total->limbs[i];
        sum->digit[i] = (uint64_t)carry;
        carry >>= 64;
    }
    return carry < 0;
}

/* Long division from the top digit, on past the lowest if need be, until the quotient has over 64
 * bits. All that is left then is sticky. */
static dt_exact quotient_of(const digits *sum, bool negative, uint64_t divisor) {
    dt_uint128 quotient = 0;
    uint64_t rest = 0;
    int next = sum->high;
    for (; quotient >> 64 == 0; next--) {
        if (next < sum->low && rest == 0) {
            break;
        }
        dt_uint128 dividend = (dt_uint128)rest << 64 | (next >= sum->low ? sum->digit[next] : 0);
        uint64_t digit = (uint64_t)(dividend / divisor);
        quotient = quotient << 64 | digit;
        rest = (uint64_t)dividend - digit * divisor;
    }
    for (int i = sum->low; i <= next; i++) {
        rest |= sum->digit[i];
    }
    int scale = 64 * (next + 1) + DT_TOTAL_LEAST_EXPONENT;
    return dt_exact_of_wide(negative, quotient | (rest != 0), scale);
}

dt_exact dt_total_value(const dt_total *total, uint64_t divisor) {
    if (total->running.kind != DT_EXACT_ZERO || divisor == 0) {
        return dt_exact_divide(total->running, dt_exact_of(false, divisor, 0));
    }
    digits sum;
    sum.low = 0;
    sum.high = DT_TOTAL_LIMBS - 1;
    while (sum.low < sum.high && total->limbs[sum.low] == 0) {
        sum.low++;
    }
    /* One empty limb is kept for the last carry. */
    while (sum.high > sum.low && total->limbs[sum.high - 1] == 0) {
        sum.high--;
    }
    bool negative = settle(total, 1, &sum);
    if (negative) {
        settle(total, -1, &sum);
    }
    return quotient_of(&sum, negative, divisor);
}
