/* The reference as a backend. Its options are RULE=VALUE, so it can stand in for any library that
 * the rules describe. */
#include <dtcheck/accumulator.h>
#include <dtcheck/compute.h>
#include <dtcheck/describe.h>
#include <dtcheck/plugin.h>
#include <dtcheck/promotion.h>

#include <string.h>

static dt_rules rules;

static dt_status unknown_value(const char *option, const dt_rule_info *rule, dt_error *error) {
    char values[256] = "";
    for (int i = 0; i < rule->value_count; i++) {
        size_t used = strlen(values);
        snprintf(values + used, sizeof values - used, "%s%s", i > 0 ? ", " : "", rule->values[i]);
    }
    return dt_fail(error, DT_ERROR_VALUE, "unknown value in option \"%s\"; %s is one of %s", option,
                   rule->name, values);
}

static dt_status set_rule(const char *option, dt_error *error) {
    char name[64];
    size_t length = strcspn(option, "=");
    snprintf(name, sizeof name, "%.*s", (int)length, option);
    dt_rule rule = dt_find_rule(name);
    if (rule < 0 || option[length] != '=') {
        return dt_fail(error, DT_ERROR_VALUE,
                       "unknown option \"%s\"; the reference takes RULE=VALUE, such as rounding=up",
                       option);
    }
    if (rule == DT_RULE_ACCUMULATOR) {
        return dt_parse_accumulator(option + length + 1, &rules, error);
    }
    int value = dt_find_rule_value(rule, option + length + 1);
    if (value < 0) {
        return unknown_value(option, dt_rule_of(rule), error);
    }
    rules.value[rule] = (uint8_t)value;
    return DT_OK;
}

static dt_status open_backend(const char *const *options, dt_error *error) {
    memset(&rules, 0, sizeof rules);
    dt_status status = DT_OK;
    for (; status == DT_OK && options && *options; options++) {
        status = set_rule(*options, error);
    }
    return status;
}

static dt_status can_compute(const dt_call *call, dt_error *error) {
    dt_status status = dt_adopt_descriptions(call, error);
    return status == DT_OK ? dt_can_compute(call, &rules, error) : status;
}

static dt_status supports(const dt_call *call, dt_error *error) {
    dt_status status = can_compute(call, error);
    if (status != DT_OK) {
        return status;
    }
    const dt_operation *operation = dt_operation_of(call->op);
    if (operation->gives == DT_GIVES_REQUESTED && dt_size(call->dtype) == 0) {
        return dt_fail(error, DT_UNSUPPORTED, "unknown dtype id %d", call->dtype);
    }
    for (int i = 0; i < operation->inputs; i++) {
        dt_dtype dtype = dt_call_input(call, i)->dtype;
        if (dt_size(dtype) == 0) {
            return dt_fail(error, DT_UNSUPPORTED, "unknown dtype id %d", dtype);
        }
    }
    return DT_OK;
}

static dt_status run(const dt_call *call, dt_error *error) {
    dt_status status = dt_adopt_descriptions(call, error);
    status = status == DT_OK ? dt_compute(call, &rules, error) : status;
    /* To the library an unknown id is a bad value; to a backend it is a newer operation. */
    return status == DT_ERROR_VALUE && dt_can_compute(call, &rules, NULL) == DT_UNSUPPORTED
               ? dt_can_compute(call, &rules, error)
               : status;
}

static dt_status result_dtype(const dt_call *call, dt_dtype *result, dt_error *error) {
    dt_status status = can_compute(call, error);
    return status == DT_OK ? dt_result_dtype(call, &rules, result, error) : status;
}

static const char *device(void) {
    return "portable C";
}

const dt_backend *dt_backend_entry(uint32_t abi_version) {
    static const dt_backend backend = {
        .size = sizeof backend,
        .abi_version = DT_ABI_VERSION,
        .name = "reference",
        .version = DTCHECK_VERSION,
        .supports = supports,
        .run = run,
        .result_dtype = result_dtype,
        .open = open_backend,
        .device = device,
    };
    return abi_version == DT_ABI_VERSION ? &backend : NULL;
}
