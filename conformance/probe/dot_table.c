#include "dot_table.h"

#include "call_list.h"
#include "exact_values.h"
#include "fatal.h"

#include <dtcheck/compute.h>
#include <stdlib.h>
#include <string.h>

static void read_factors(const dot_table *table, int side, int64_t index, double *factors) {
    memset(factors, 0, (size_t)table->length * sizeof *factors);
    table->fill(table, side, index % table->count[side], factors);
}

static void fill_product(const probe_site *site, const dot_table *table, const int64_t first[2],
                         dt_call *call) {
    double *factors = allocate((size_t)table->length, sizeof *factors);
    for (int side = 0; side < 2; side++) {
        const dt_view *in = &call->in[side];
        for (int64_t i = 0; i < (side ? site->n : site->m); i++) {
            read_factors(table, side, first[side] + i, factors);
            for (int64_t k = 0; k < table->length; k++) {
                if (factors[k] != 0) {
                    store_exact(in->dtype, in->data, side ? k * site->n + i : i * table->length + k,
                                factors[k]);
                }
            }
        }
    }
    free(factors);
}

static void fill_sum(const probe_site *site, const dot_table *table, const int64_t first[2],
                     dt_call *call) {
    int64_t length = table->length, count = site->m * site->n;
    double *row = allocate((size_t)((1 + site->n) * length), sizeof *row), *columns = row + length;
    for (int64_t j = 0; j < site->n; j++) {
        read_factors(table, 1, first[1] + j, columns + j * length);
    }
    for (int64_t i = 0; i < count; i++) {
        if (i % site->n == 0) {
            read_factors(table, 0, first[0] + i / site->n, row);
        }
        for (int64_t k = 0; k < length; k++) {
            double term = row[k] * columns[i % site->n * length + k];
            if (term != 0) {
                store_exact(site->operands[0], call->in[0].data,
                            site->axis == ALONG_COLUMNS ? k * count + i : i * length + k, term);
            }
        }
    }
    free(row);
}

/* The call of the rows and columns from `first` on. Past the table's last, they start again. */
static dt_call call_of_tile(const probe_site *site, const dot_table *table,
                            const int64_t first[2]) {
    dt_call call = allocate_site_call(site, table->length);
    (site->op == DT_OP_SUM ? fill_sum : fill_product)(site, table, first, &call);
    return call;
}

static bool run_tile(const probed_backend *backend, dot_table *table, const int64_t first[2]) {
    const probe_site *site = &backend->site;
    call_list list = {0};
    test_call *call = add_call(&list);
    call->args = call_of_tile(site, table, first);
    backend->runner.run(backend->runner.context, &list);
    const dt_view *out = &call->args.out[0];
    bool ran = call->status == DT_OK && !call->violation && out->dtype == site->result;
    for (int64_t i = 0; ran && i < site->m && first[0] + i < table->count[0]; i++) {
        for (int64_t j = 0; j < site->n && first[1] + j < table->count[1]; j++) {
            table->results[(first[0] + i) * table->count[1] + first[1] + j] =
                dt_to_double(out->dtype, element_at(out->data, out->dtype, i * site->n + j));
        }
    }
    call_list_free(&list);
    return ran;
}

bool run_table(const probed_backend *backend, dot_table *table) {
    table->results = allocate((size_t)(table->count[0] * table->count[1]), sizeof(double));
    probed_backend tiled = *backend;
    if (tiled.site.op == DT_OP_SUM && table->count[1] == 1) {
        tiled.site.m *= tiled.site.n; /* which is the same call */
        tiled.site.n = 1;
    }
    bool ran = true;
    for (int64_t i = 0; ran && i < table->count[0]; i += tiled.site.m) {
        for (int64_t j = 0; ran && j < table->count[1]; j += tiled.site.n) {
            ran = run_tile(&tiled, table, (int64_t[]){i, j});
        }
    }
    return ran;
}

dt_call call_of_result(const probe_site *site, const dot_table *table, int64_t index) {
    probe_site alone = *site;
    alone.m = alone.n = 1;
    return call_of_tile(&alone, table,
                        (int64_t[]){index / table->count[1], index % table->count[1]});
}
