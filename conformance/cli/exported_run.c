#include "exported_run.h"

#include "command.h"
#include "export.h"
#include "exported_case.h"
#include "selector.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static volatile sig_atomic_t interrupted;

static void on_interrupt(int number) {
    interrupted = number;
}

char *open_export(pack *exported, const char *folder) {
    static char *inner; /* static, so that a fatal error leaks nothing */
    dt_error error;
    require(export_open(exported, folder, &inner, &error), &error);
    return inner;
}

static bool is_inside(const char *inner, const char *id) {
    return !inner || (starts_with(id, inner) && strchr("/", id[strlen(inner)]));
}

static bool matches_any(const pack *exported, const char *inner, const char *selector) {
    for (size_t i = 0; i < exported->cases->count; i += 2) {
        const char *id = exported->cases->items[i]->text;
        if (is_inside(inner, id) && selector_matches(selector, id)) {
            return true;
        }
    }
    return false;
}

static void require_matches(const pack *exported, const char *inner, const words *selectors) {
    if (inner && !matches_any(exported, inner, "*")) {
        fatal("the export %s has no case in %s; name the export, or a folder of its cases",
              exported->folder, inner);
    }
    for (size_t i = 0; i < selectors->count; i++) {
        if (!matches_any(exported, inner, selectors->items[i])) {
            fatal("selector \"%s\" matches nothing in %s%s%s; index.json lists the cases that were "
                  "exported",
                  selectors->items[i], exported->folder, inner ? "/" : "", inner ? inner : "");
        }
    }
}

static void require_actual_files(const pack *exported, const words *ids) {
    for (size_t i = 0; i < ids->count; i++) {
        if (has_actual_files(exported, ids->items[i])) {
            return;
        }
    }
    fatal("no selected case has an actual file; write one beside each expected output, starting "
          "with %s/%s/0.out0.actual.hex or .npy",
          exported->folder, ids->items[0]);
}

static void warn_of_cases_left_out(const pack *exported, const char *inner, record *run) {
    const node *listed = node_get(exported->manifest.root, "left_out");
    const char *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < node_count(listed, NODE_LIST); i++) {
        const char *id = listed->items[i]->text;
        if (is_inside(inner, id) && selectors_match(&run->selectors, id) && count++ == 0) {
            first = id;
        }
    }
    if (first) {
        char *others = count > 1 ? format(" and %zu more", count - 1) : copy_text("");
        words_take(&run->warnings,
                   format("%s%s went unchecked: an export leaves out the cases whose "
                          "inputs `dtcheck run` makes.",
                          first, others));
        free(others);
    }
}

/* The folder's name tells the results of two designs apart. */
static void describe_source(const pack *exported, record *run) {
    char *whole = realpath(exported->folder, NULL);
    run->texts[BACKEND_NAME] = copy_text(whole ? strrchr(whole, '/') + 1 : exported->folder);
    run->texts[BACKEND_VERSION] = copy_text("");
    run->texts[BACKEND_DEVICE] = copy_text("files");
    run->texts[BACKEND_EVIDENCE] = copy_text("external");
    run->texts[RECORD_ORACLE] = copy_text(exported->oracle_version);
    free(whole);
}

words choose_exported_cases(const pack *exported, const char *inner, record *run) {
    struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGHUP, &action, NULL);
    require_matches(exported, inner, &run->selectors);
    static words ids;
    for (size_t i = 0; i < exported->cases->count; i += 2) {
        const char *id = exported->cases->items[i]->text;
        if (is_inside(inner, id) && selectors_match(&run->selectors, id)) {
            words_add(&ids, id);
        }
    }
    dt_error error;
    for (size_t i = 0; i < ids.count && !interrupted; i++) {
        require(export_verify(exported, ids.items[i], &error), &error);
    }
    require_actual_files(exported, &ids);
    if (!export_has_checksums(exported)) {
        words_add(&run->warnings,
                  "The export has no checksums, so it is unverified, except that the reference "
                  "agrees with it. Make it again with `dtcheck oracle export`.");
    }
    warn_of_cases_left_out(exported, inner, run);
    describe_source(exported, run);
    run->total = (int64_t)ids.count;
    return ids;
}

bool judge_exported_cases(const pack *exported, const words *ids, const profile *declared,
                          const pool_listener *listener) {
    size_t done = 0;
    for (; done < ids->count && !interrupted; done++) {
        if (listener->progress) {
            listener->progress(listener->context, (double)done, ids->items[done]);
        }
        outcome result = {.id = copy_text(ids->items[done]), .index = (int64_t)done};
        check_exported_case(exported, declared, &result);
        listener->outcome(listener->context, &result);
    }
    return done == ids->count;
}
