/* For the peer comparison. A call through ctypes costs more than a small kernel does. */
#include <dtcheck/call.h>

void bench_repeat(dt_status (*run)(const dt_call *, dt_error *), const dt_call *call,
                  int64_t times) {
    dt_error error;
    for (int64_t i = 0; i < times; i++) {
        run(call, &error);
    }
}
