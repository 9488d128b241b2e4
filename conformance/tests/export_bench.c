/* A hosted program that stands in for a test bench: it runs its backend on each call of some cases,
 * and saves the outputs as actual npy files. Its arguments are an export and the ids. */
#include "execute.h"
#include "export.h"
#include "fatal.h"
#include "hosted.h"
#include "pack_calls.h"
#include "result_dtype.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Takes ownership of `path`. */
static FILE *create(char *path) {
    FILE *stream = fopen(path, "wb");
    if (!stream) {
        fatal("cannot write %s", path);
    }
    free(path);
    return stream;
}

/* As numpy saves the dtypes of ml_dtypes, if it lacks this one. */
static char kind_of(dt_dtype dtype) {
    return (char)(dtype == DT_F8E5M2               ? 'f'
                  : !numpy_has(dtype)              ? 'V'
                  : dt_is(dtype, DT_KIND_UNSIGNED) ? 'u'
                                                   : *dt_name(dtype));
}

static void save(FILE *stream, const dt_view *view) {
    char *header = format("{'descr': '<%c%d', 'fortran_order': False, 'shape': (%" PRId64 ",)}\n",
                          kind_of(view->dtype), dt_size(view->dtype), dt_view_count(view));
    fprintf(stream, "\x93NUMPY%c%c%c%c%s", 1, 0, (int)strlen(header), 0, header);
    fwrite(view->data, 1, bytes_of(view), stream);
    fclose(stream);
    free(header);
}

static void save_call(const test_call *call, const char *folder, const char *id, size_t number) {
    if (call->status != DT_OK && call->expected[0].values &&
        (call->status == DT_UNSUPPORTED || error_is_allowed(call, &(rule_config){0}))) {
        fclose(create(format("%s/%s/%zu.declined", folder, id, number)));
    }
    for (int i = 0; call->status == DT_OK && i < operation_of(call)->outputs; i++) {
        save(create(format("%s/%s/%zu.out%d.actual.npy", folder, id, number, i)),
             &call->args.out[i]);
    }
}

int dt_hosted_main(const dt_backend *backend, int argc, char **argv) {
    executor exec = {.backend = backend};
    pack exported;
    char *inner;
    dt_error error = {"name an export and its cases"};
    if (argc < 2 || export_open(&exported, argv[0], &inner, &error) != DT_OK) {
        fatal("%s", error.message);
    }
    set_usual_threads(&exec, 1);
    for (int n = 1; n < argc; n++) {
        const char *id = argv[n];
        call_list list = {0};
        if (load_calls(&list, &exported, id, &error) != DT_OK) {
            fatal("%s", error.message);
        }
        execute_calls(&exec, &list);
        for (size_t i = 0; i < list.count; i++) {
            save_call(list.items[i], exported.folder, id, i);
        }
        call_list_free(&list);
    }
    free(inner);
    executor_free(&exec);
    pack_close(&exported);
    return EXIT_PASSED;
}
