/* Finding one of ggml's devices. */
#ifndef DTCHECK_GGML_DEVICES_H
#define DTCHECK_GGML_DEVICES_H

#include <dtcheck/plugin.h>
#include <ggml-backend.h>

/* By ggml's name for it, in any letter case. The message of an unknown one lists the others. */
dt_status find_device(const char *name, ggml_backend_dev_t *found, dt_error *error);

/* Its name, and its model or the instruction sets that it was built for. The text is static. */
const char *describe_device(ggml_backend_dev_t device);

/* Copies the address of a function that the device may have into `*function`, or else NULL. */
void find_device_function(ggml_backend_dev_t device, const char *name, void *function);

#endif
