/* A hosted program that subtracts two f32 through each hook, and prints what it gets. */
#include "guarded_call.h"

static dt_view place(const dt_backend *backend, float *host) {
    void *data = host;
    if (backend->allocate && (backend->allocate(sizeof *host, &data, NULL) != DT_OK ||
                              backend->upload(data, host, sizeof *host, NULL) != DT_OK)) {
        abort();
    }
    return dt_dense_view(data, DT_F32, 1, (int64_t[]){1});
}

DT_API int dt_hosted_main(const dt_backend *backend, int argc, char **argv) {
    (void)argc;
    (void)argv;
    float a = 5, b = 2, y = 0;
    dt_call whole = dt_call_of(DT_OP_SUBTRACT);
    whole.in[0] = place(backend, &a);
    whole.in[1] = place(backend, &b);
    whole.out[0] = place(backend, &y);
    const dt_call *call = guarded_call(whole);
    printf("supports=%d\n", backend->supports(call, NULL));
    if (backend->result_dtype) {
        dt_dtype dtype = DT_NO_DTYPE;
        printf("result_dtype=%d\n", backend->result_dtype(call, &dtype, NULL));
    }
    printf("run=%d\n", backend->run(call, NULL));
    if (backend->download && backend->download(&y, whole.out[0].data, sizeof y, NULL) != DT_OK) {
        abort();
    }
    printf("y=%g\n", y);
    return fflush(stdout);
}
