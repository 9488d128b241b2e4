/* A backend with the casts from f32 and bf16 to f32, and f32 to bf16. Its option `bf16=HOW` makes
 * the last of them misbehave, to try the runner's processes. MISBEHAVING_ABI sets the version it
 * claims.
 */
#include <dtcheck/plugin.h>

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char how[32];

static bool is(const char *name) {
    return strcmp(how, name) == 0;
}

static dt_status open_backend(const char *const *options, dt_error *error) {
    if (options[0] && sscanf(options[0], "bf16=%31s", how) != 1) {
        return dt_fail(error, DT_ERROR_VALUE, "unknown option %s", options[0]);
    }
    if (is("dies_loading")) {
        abort();
    }
    return DT_OK;
}

static dt_status supports(const dt_call *call, dt_error *error) {
    bool to_f32 =
        call->dtype == DT_F32 && (call->in[0].dtype == DT_F32 || call->in[0].dtype == DT_BF16);
    bool to_bf16 = call->dtype == DT_BF16 && call->in[0].dtype == DT_F32;
    return call->op == DT_OP_CAST && (to_f32 || to_bf16)
               ? DT_OK
               : dt_fail(error, DT_UNSUPPORTED, "not here\nok 9 # <&> \"\xff\033[2J");
}

static uint16_t to_bf16(uint32_t bits) {
    if ((bits & 0x7fffffff) > 0x7f800000 && !is("shifts")) {
        return 0x7fc0;
    }
    bool truncates =
        is("truncates") || is("shifts") ||
        ((is("one_input") || strncmp(how, "wrong_", 6) == 0) && bits == 0x9e3779b1U * 2) ||
        (is("late_input") && bits == 0x9e3779b1U * ((1 << 24) + 2));
    return (uint16_t)((truncates ? bits : bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

static void misbehave(void) {
    if (is("prints")) {
        puts("not ok 1 - forged\nBail out!");
        fputs("1..0\n", stderr);
    } else if (is("aborts")) {
        fputs("last words\n", stderr);
        abort();
    } else if (is("exits")) {
        _exit(0);
    } else if (is("hangs")) {
        FILE *mark = fopen("hanging.tmp", "w");
        fprintf(mark, "%d", (int)getpid());
        fclose(mark);
        rename("hanging.tmp", "hanging");
        signal(SIGTERM, SIG_IGN);
        for (;;) {
            pause();
        }
    }
}

/* A sweep has 256 blocks in a chunk, and the wrong input of `one_input` is in the first. */
static bool stops_at_block(void) {
    static int blocks;
    blocks++;
    return is("declines_blocks") ||
           ((is("declines_later") || is("wrong_then_declines")) && blocks > 300) ||
           (is("wrong_and_declines") && blocks > 3) ||
           ((is("declines_once") || is("wrong_and_declines_once") || is("errs_later")) &&
            blocks == 4);
}

static dt_status run(const dt_call *call, dt_error *error) {
    const dt_view *x = &call->in[0], *y = &call->out[0];
    if (dt_views_collide(y, x)) {
        return dt_fail(error, DT_ERROR_VALUE, "the output overlaps the input");
    }
    if (y->dtype == DT_BF16) {
        if (is("errs")) {
            return dt_fail(error, DT_ERROR_INTERNAL, "a \"bad\" <day> & \xff\n  ...\nok 1");
        }
        if (dt_view_count(y) == 1 << 16 && stops_at_block()) {
            return dt_fail(error, is("errs_later") ? DT_ERROR_INTERNAL : DT_UNSUPPORTED,
                           "not this size");
        }
        misbehave();
    }
    for (int64_t i = 0, count = dt_view_count(y); i < count; i++) {
        const void *from = dt_view_at(x, y, i);
        uint32_t bits = x->dtype == DT_F32 ? *(const uint32_t *)from
                                           : (uint32_t) * (const uint16_t *)from << 16;
        if (y->dtype == DT_F32) {
            *(uint32_t *)dt_view_at(y, y, i) = bits;
        } else {
            *(uint16_t *)dt_view_at(y, y, i) = to_bf16(bits);
        }
    }
    return DT_OK;
}

const dt_backend *dt_backend_entry(uint32_t abi_version) {
    static dt_backend backend = {.size = sizeof backend,
                                 .name = "misbehaving <&>",
                                 .supports = supports,
                                 .run = run,
                                 .open = open_backend};
    const char *claimed = getenv("MISBEHAVING_ABI");
    backend.abi_version = claimed ? (uint32_t)strtoul(claimed, NULL, 10) : abi_version;
    return backend.abi_version ? &backend : NULL;
}
