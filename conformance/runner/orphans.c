#include "orphans.h"

#ifdef __linux__

#include <dirent.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_AT_ONCE = 256, MOST_ROUNDS = 100 };

typedef struct pid_list {
    pid_t items[MOST_AT_ONCE];
    int count;
} pid_list;

/* A shell that became dtcheck leaves it children, such as the tee of `> >(tee log)`. */
static pid_list inherited;

static bool is_child(const char *pid) {
    char path[64], line[512] = "";
    snprintf(path, sizeof path, "/proc/%.20s/stat", pid);
    FILE *stream = fopen(path, "r");
    if (!stream) {
        return false;
    }
    size_t length = fread(line, 1, sizeof line - 1, stream);
    fclose(stream);
    /* PID (NAME) STATE PARENT ... */
    const char *end = strrchr(line, ')');
    return end && end + 3 < line + length && strtol(end + 3, NULL, 10) == getpid();
}

static bool is_inherited(pid_t pid) {
    for (int i = 0; i < inherited.count; i++) {
        if (inherited.items[i] == pid) {
            return true;
        }
    }
    return false;
}

/* What is in this process's own group came from the user's shell, and not from a worker. */
static pid_list new_children(void) {
    pid_list found = {0};
    siginfo_t info;
    bool has_any = waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
    DIR *folder = has_any ? opendir("/proc") : NULL;
    for (struct dirent *each; folder && found.count < MOST_AT_ONCE && (each = readdir(folder));) {
        pid_t pid = (pid_t)strtol(each->d_name, NULL, 10);
        if (pid > 0 && is_child(each->d_name) && !is_inherited(pid) && getpgid(pid) != getpgrp()) {
            found.items[found.count++] = pid;
        }
    }
    if (folder) {
        closedir(folder);
    }
    return found;
}

void adopt_orphans(void) {
    inherited = new_children();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void kill_orphans(void) {
    pid_list found;
    for (int round = 0; round < MOST_ROUNDS && (found = new_children()).count; round++) {
        for (int i = 0; i < found.count; i++) {
            if (kill(found.items[i], SIGKILL) == 0) {
                waitpid(found.items[i], NULL, 0);
            }
        }
    }
}

#else

void adopt_orphans(void) {
}

void kill_orphans(void) {
}

#endif
