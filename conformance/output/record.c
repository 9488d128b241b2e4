#include "record.h"

#include "described_formats.h"
#include "fatal.h"
#include "findings.h"
#include "json.h"
#include "nearest_promotion.h"
#include "totals.h"

#include <inttypes.h>
#include <stdlib.h>

#define RESULTS_FORMAT "dtcheck-results"
enum { RESULTS_VERSION = 1 };

static const char *const keys[RECORD_TEXTS] = {
    "dtcheck", "commit", "started", "oracle", "profile", "known",  "command", "name",
    "cpu",     "os",     "arch",    "name",   "version", "device", "evidence"};

static const field optional_fields[] = {FIELD(record, strict, TRUTH),
                                        FIELD(record, partial_pack, TRUTH),
                                        FIELD(record, lacks_cases, TRUTH),
                                        FIELD(record, warnings, LIST),
                                        {0}};

outcome *record_add(record *run, const outcome *result) {
    run->cases = grow(run->cases, run->count, sizeof *run->cases);
    run->cases[run->count] = *result;
    return &run->cases[run->count++];
}

void record_free(record *run) {
    for (int i = 0; i < RECORD_TEXTS; i++) {
        free(run->texts[i]);
    }
    for (size_t i = 0; i < run->count; i++) {
        outcome_free(&run->cases[i]);
    }
    free(run->cases);
    words_free(&run->options);
    words_free(&run->selectors);
    words_free(&run->warnings);
    *run = (record){0};
}

static void write_texts(FILE *stream, const record *run, int first, int end) {
    for (int i = first; i < end; i++) {
        json_text_field(stream, keys[i], run->texts[i]);
    }
}

static void write_findings(FILE *stream, const record *run) {
    findings found = group_findings(run, BY_CLASS);
    fputs(",\n\"findings\": [", stream);
    for (size_t i = 0; i < found.count; i++) {
        fputs(i ? ",\n{\"cause\": " : "\n{\"cause\": ", stream);
        json_string(stream, found.items[i].cause);
        json_text_field(stream, "explanation", found.items[i].explanation);
        json_key(stream, "cases");
        json_list(stream, &found.items[i].ids);
        fputc('}', stream);
    }
    fputc(']', stream);
    findings_free(&found);
}

static void write_promotion(FILE *stream, const record *run) {
    promotion_fit fit = find_nearest_promotion(run);
    if (fit.compared) {
        fprintf(stream, ",\n\"promotion\": {\"nearest\": \"%s\"", fit.name);
        json_number_field(stream, "compared", fit.compared);
        json_number_field(stream, "differing", (int64_t)fit.differences.count);
        json_key(stream, "differences");
        json_list(stream, &fit.differences);
        fputs(", \"table\": {", stream);
        const char *separator = "";
        for (dt_dtype row = 0; row < DT_DTYPE_END; row++) {
            if (fit.rows[row].count) {
                fprintf(stream, "%s\n\"%s\": ", separator, dt_name(row));
                json_pairs(stream, &fit.rows[row]);
                separator = ",";
            }
        }
        fputs("}}", stream);
    }
    promotion_fit_free(&fit);
}

static void write_summary(FILE *stream, const record *run) {
    totals counts = count_totals(run);
    fprintf(stream, ",\n\"verdict\": \"%s\", \"summary\": {\"mended\": %" PRId64, counts.verdict,
            counts.mended);
    for (int status = 0; status < CASE_STATUS_END; status++) {
        json_number_field(stream, case_status_names[status], counts.cases[status]);
    }
    fprintf(stream, "}, \"unchecked\": {\"skipped\": %" PRId64, counts.skipped);
    json_number_field(stream, "declined_calls", counts.declined_calls);
    json_number_field(stream, "sampled", counts.sampled);
    if (counts.layouts_unchecked) {
        json_number_field(stream, "layouts", counts.layouts_unchecked);
    }
    fputc('}', stream);
}

void record_write(FILE *stream, const record *run) {
    fprintf(stream, "{\"format\": \"%s\", \"version\": %d", RESULTS_FORMAT, RESULTS_VERSION);
    write_texts(stream, run, 0, MACHINE_NAME);
    fprintf(stream, ",\n\"seconds\": %.3f", run->seconds);
    json_truth_field(stream, "complete", run->complete);
    json_truth_field(stream, "full", run->full);
    json_key(stream, "selectors");
    json_list(stream, &run->selectors);
    fprintf(stream, ",\n\"machine\": {\"cores\": %" PRId64, run->cores);
    write_texts(stream, run, MACHINE_NAME, BACKEND_NAME);
    fputs("},\n\"backend\": {\"options\": ", stream);
    json_list(stream, &run->options);
    write_texts(stream, run, BACKEND_NAME, RECORD_TEXTS);
    fprintf(stream, "},\n\"shard\": {\"index\": %" PRId64, run->shard);
    json_number_field(stream, "count", run->shard_count);
    json_number_field(stream, "total", run->total);
    fputc('}', stream);
    write_fields(stream, optional_fields, run);
    write_formats_field(stream);
    write_summary(stream, run);
    write_findings(stream, run);
    write_promotion(stream, run);
    fputs(",\n\"cases\": [", stream);
    for (size_t i = 0; i < run->count; i++) {
        fputs(i ? ",\n" : "\n", stream);
        outcome_write(stream, &run->cases[i]);
    }
    fputs("\n]}\n", stream);
}

static void read_texts(record *run, const node *map, int first, int end) {
    for (int i = first; i < end; i++) {
        const char *text = node_text(map, keys[i]);
        run->texts[i] = copy_text(text ? text : "");
    }
}

void record_read_backend(record *run, const node *backend) {
    read_texts(run, backend, BACKEND_NAME, RECORD_TEXTS);
}

static dt_status record_read(record *run, const node *root, dt_error *error) {
    const node *machine = node_get(root, "machine"), *backend = node_get(root, "backend");
    const node *shard = node_get(root, "shard"), *cases = node_get(root, "cases");
    const char *seconds = node_text(root, "seconds");
    read_texts(run, root, 0, MACHINE_NAME);
    read_texts(run, machine, MACHINE_NAME, BACKEND_NAME);
    record_read_backend(run, backend);
    run->options = words_of(node_get(backend, "options"));
    run->selectors = words_of(node_get(root, "selectors"));
    run->cores = node_number(node_get(machine, "cores"), 0);
    run->seconds = seconds ? strtod(seconds, NULL) : 0;
    run->complete = node_is_true(root, "complete");
    run->full = node_is_true(root, "full");
    read_fields(root, optional_fields, run);
    run->shard = node_number(node_get(shard, "index"), 0);
    run->shard_count = node_number(node_get(shard, "count"), 0);
    run->total = node_number(node_get(shard, "total"), 0);
    if (!cases || run->shard < 1 || run->shard > run->shard_count) {
        return fail_at(root, error, "the results lack their cases or their shard");
    }
    dt_status status = formats_adopt(node_get(root, "formats"), error);
    for (size_t i = 0; i < node_count(cases, NODE_LIST) && status == DT_OK; i++) {
        status = outcome_read(cases->items[i], record_add(run, &(outcome){0}), error);
    }
    return status;
}

dt_status record_load(record *run, const char *path, dt_error *error) {
    *run = (record){0};
    document read;
    dt_status status = document_load(&read, path, WRITTEN_FILE_MAX_BYTES, error);
    if (status == DT_OK) {
        status = check_format(&read, RESULTS_FORMAT, RESULTS_VERSION, true, error);
    }
    if (status == DT_OK) {
        status = record_read(run, read.root, error);
    }
    document_free(&read);
    return status;
}
