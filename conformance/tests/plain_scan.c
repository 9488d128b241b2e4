/* The worst error of a function of the C library over f32 inputs, by the plainest means. It uses
 * nothing of dtcheck, so it is a second opinion on a sweep.
 *
 *   plain_scan NAME [FIRST COUNT]
 *
 * It prints the largest error in ulps, its input, and how many finite results are not the nearest.
 */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct function {
    const char *name;
    float (*narrow)(float);
    double (*wide)(double);
    long double (*widest)(long double);
} function;

static const function functions[] = {{"exp", expf, exp, expl},
                                     {"log", logf, log, logl},
                                     {"sin", sinf, sin, sinl},
                                     {"tanh", tanhf, tanh, tanhl}};

static double ulp_of(double value) {
    int exponent = ilogb(value);
    return ldexp(1, (exponent < -126 ? -126 : exponent) - 23);
}

static void scan(const function *each, uint64_t first, uint64_t count) {
    long double worst = -1;
    float worst_input = 0;
    uint64_t not_nearest = 0;
    for (uint64_t i = first; i < first + count; i++) {
        uint32_t word = (uint32_t)i;
        float x;
        memcpy(&x, &word, sizeof x);
        float result = each->narrow(x);
        if (!isfinite(result)) {
            continue;
        }
        double value = each->wide(x), ulp = ulp_of(value);
        long double error = fabs(result - value) / ulp;
        if (error > fmaxl(worst, 0.25L) - 1e-6 || fabsl(error - 0.5L) < 1e-6) {
            error = fabsl(result - each->widest(x)) / ulp;
        }
        if (error > worst) {
            worst = error;
            worst_input = x;
        }
        not_nearest += error > 0.5L;
    }
    printf("%.9Lf %.17g %" PRIu64 "\n", worst, worst_input, not_nearest);
}

int main(int argc, char **argv) {
    for (size_t i = 0; (argc == 2 || argc == 4) && i < sizeof functions / sizeof *functions; i++) {
        if (strcmp(argv[1], functions[i].name) == 0) {
            scan(&functions[i], argc == 4 ? strtoull(argv[2], NULL, 0) : 0,
                 argc == 4 ? strtoull(argv[3], NULL, 0) : UINT64_C(1) << 32);
            return 0;
        }
    }
    fputs("usage: plain_scan exp|log|sin|tanh [FIRST COUNT]\n", stderr);
    return 2;
}
