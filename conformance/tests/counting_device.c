/* The reference as a device that counts what it is asked to do, and prints that as it ends.
 *
 * It declines the fourth block of a sweep. DEVICE holds words: `copy` and `pin` give it those
 * hooks, and `refusing` makes both fail. With `lazy` it leaves one result of a block as it was,
 * from the second block on. With `faulty`, `negative` faults, and every later call of the process
 * fails. */
#include <dtcheck/compute.h>
#include <dtcheck/plugin.h>

#include <stdlib.h>

enum { BLOCK = 1 << 24, BLOCKS = 3 };

static struct { long allocations, uploaded, waits, pins, unpins, blocks; } counts;
static bool has_faulted;

static bool has(const char *word) {
    const char *words = getenv("DEVICE");
    return words && strstr(words, word);
}

static dt_status state(dt_error *error) {
    return has_faulted ? dt_fail(error, DT_ERROR_DEVICE, "an illegal address") : DT_OK;
}

static dt_status supports(const dt_call *call, dt_error *error) {
    return dt_can_compute(call, NULL, error);
}

/* The only sweep that it gets is of cast/f32/bool. */
static dt_status run(const dt_call *call, dt_error *error) {
    has_faulted = has_faulted || (has("faulty") && call->op == DT_OP_NEGATIVE);
    if (dt_view_count(call->out) != BLOCK) {
        return dt_compute(call, NULL, error);
    }
    if (++counts.blocks > BLOCKS) {
        return dt_fail(error, DT_UNSUPPORTED, "enough");
    }
    const uint32_t *x = call->in[0].data;
    uint8_t *y = call->out[0].data, kept = y[5];
    for (int i = 0; i < BLOCK; i++) {
        y[i] = x[i] << 1 != 0;
    }
    y[5] = has("lazy") && counts.blocks > 1 ? kept : y[5];
    return DT_OK;
}

static dt_status allocate(uint64_t bytes, void **memory, dt_error *error) {
    counts.allocations += bytes >= BLOCK;
    *memory = malloc(bytes);
    return *memory ? DT_OK : dt_fail(error, DT_ERROR_MEMORY, "no memory");
}

static dt_status download(void *to, const void *from, uint64_t bytes, dt_error *error) {
    memcpy(to, from, bytes);
    return state(error);
}

static dt_status upload(void *to, const void *from, uint64_t bytes, dt_error *error) {
    counts.uploaded += (long)(bytes / BLOCK);
    return download(to, from, bytes, error);
}

static dt_status copy(void *to, const void *from, uint64_t bytes, dt_error *error) {
    return has("refusing") ? dt_fail(error, DT_UNSUPPORTED, "no")
                           : download(to, from, bytes, error);
}

static dt_status synchronise(dt_error *error) {
    counts.waits += counts.blocks > 0;
    return state(error);
}

static dt_status pin(void *host, uint64_t bytes, dt_error *error) {
    if (has("refusing") || (uintptr_t)host % 4096 != 0 || bytes == 0) {
        return dt_fail(error, DT_ERROR_MEMORY, "no");
    }
    counts.pins++;
    return DT_OK;
}

static void unpin(void *host) {
    counts.unpins += host != NULL;
}

__attribute__((destructor)) static void print_counts(void) {
    fprintf(stderr, "allocations=%ld uploaded=%ld waits=%ld pins=%ld unpins=%ld\n",
            counts.allocations, counts.uploaded, counts.waits, counts.pins, counts.unpins);
}

const dt_backend *dt_backend_entry(uint32_t abi_version) {
    static dt_backend table = {.size = sizeof table,
                               .name = "counting",
                               .supports = supports,
                               .run = run,
                               .allocate = allocate,
                               .release = free,
                               .upload = upload,
                               .download = download,
                               .synchronise = synchronise};
    table.abi_version = abi_version;
    table.copy = has("copy") ? copy : NULL;
    table.pin = has("pin") ? pin : NULL;
    table.unpin = has("pin") ? unpin : NULL;
    return &table;
}
