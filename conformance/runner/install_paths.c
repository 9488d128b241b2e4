#include "install_paths.h"

#include "fatal.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

char *program_path(void) {
    char link[4096] = "/proc/self/exe";
#ifdef __APPLE__
    _NSGetExecutablePath(link, &(uint32_t){sizeof link});
#endif
    char *path = realpath(link, NULL);
    if (!path) {
        fatal("cannot find the program's own path: %s", strerror(errno));
    }
    return path;
}

char *installed_prefix(void) {
    char *path = program_path();
    *strrchr(path, '/') = '\0';
    char *bin = strrchr(path, '/');
    *(bin ? bin : path) = '\0';
    return path;
}

static char *installed_path(const char *relative) {
    char *path = installed_prefix();
    append(&path, "/%s", relative);
    return path;
}

static bool is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

/* Takes ownership of `relative`. NULL if there is no such file. */
static char *installed_file(char *relative) {
    char *path = installed_path(relative);
    free(relative);
    if (!is_file(path)) {
        free(path);
        return NULL;
    }
    return path;
}

char *stock_or_given(const char *given, const char *kind) {
    char *stock = is_file(given)
                      ? NULL
                      : installed_file(format("share/dtcheck/profiles/%s.%s.yaml", given, kind));
    return stock ? stock : copy_text(given);
}

static const char *variable_or(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

static const char *own_python(void) {
    return variable_or("DTCHECK_OWN_PYTHON", DTCHECK_PYTHON);
}

static const char *backend_python(void) {
    return variable_or("DTCHECK_PYTHON", own_python());
}

/* Whether the interpreter starts, is recent enough and finds the packages. None is imported. */
static bool has_packages(const char *python, const char *packages) {
    pid_t pid = fork();
    if (pid == 0) {
        int nowhere = open("/dev/null", O_RDWR);
        for (int stream = STDIN_FILENO; nowhere >= 0 && stream <= STDERR_FILENO; stream++) {
            dup2(nowhere, stream);
        }
        execlp(python, python, "-P", "-c",
               "import importlib.util, sys\n"
               "sys.exit(not all(map(importlib.util.find_spec, sys.argv[1].split())))",
               packages, (char *)NULL);
        _exit(EXIT_COULD_NOT_RUN);
    }
    int status = 0;
    return pid > 0 && waitpid(pid, &status, 0) == pid && status == 0;
}

static words command_of(const char *python, const char *module) {
    words command = {0};
    words_add(&command, python);
    /* Without -P a numpy.py in the working directory would stand in for numpy. */
    words_add(&command, "-P");
    words_add(&command, "-m");
    words_add(&command, module);

    const char *search = getenv("PYTHONPATH");
    char *package = installed_path("lib/dtcheck/python"), *program = program_path();
    if (!search || !starts_with(search, package)) {
        append(&package, "%s%s", search && *search ? ":" : "", search ? search : "");
        setenv("PYTHONPATH", package, 1);
    }
    /* Python would keep a .pyc file that the limit cut short, and fail on it ever after. */
    struct rlimit file_size;
    if (getrlimit(RLIMIT_FSIZE, &file_size) == 0 && file_size.rlim_cur != RLIM_INFINITY) {
        setenv("PYTHONDONTWRITEBYTECODE", "1", 1);
    }
    setenv("DTCHECK_PROGRAM", program, 0); /* pip's launcher has named itself */
    free(program);
    free(package);
    return command;
}

words python_command(const char *module) {
    const char *packages = starts_with(module, "dtcheck.reports")
                               ? "jinja2 msgspec numpy pygal scipy"
                               : "gmpy2 ml_dtypes numpy";
    const char *own = own_python(), *other = backend_python();
    /* A tree that was copied to another machine may have no usable interpreter of its own. */
    bool use_own = strcmp(own, other) == 0 || has_packages(own, packages);
    return command_of(use_own ? own : other, module);
}

/* Fatal if `name` is one of the parts that a build may leave out. */
static void refuse_missing_part(const char *name) {
    static const struct {
        const char *name;
        const char *way_in;
    } parts[] = {
        {"bench", "install Google Benchmark (libbenchmark-dev, or Homebrew's google-benchmark)"},
        {"cpu", "add it to DTCHECK_BACKENDS"},
        {"cuda", "install the CUDA Toolkit, set DTCHECK_CUDA=ON for pip,"},
        {"cuda-emulated", "install the CUDA Toolkit, set DTCHECK_CUDA=ON for pip,"},
        {"cuda-emulated", "install the CUDA Toolkit, set DTCHECK_CUDA=ON and DTCHECK_EMULATED=ON,"},
        {"ggml", "install ggml (conda-forge's llama.cpp), name its folder in CMAKE_PREFIX_PATH,"},
        {"mps-emulated", "install a C++ compiler, set DTCHECK_EMULATED=ON,"},
        {"mps", "use a Mac with Xcode 16 or later"},
        {"onednn", "install oneDNN (libdnnl-dev, or Homebrew's onednn)"},
        {"reference", "add it to DTCHECK_BACKENDS"},
    };
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        if (strcmp(name, parts[i].name) == 0) {
            fatal("this dtcheck was built without %s; %s and build it again, with CMake or with "
                  "`pip install --force-reinstall --no-cache-dir`",
                  name, parts[i].way_in);
        }
    }
}

/* The library that a backend's name or path stands for; NULL if it is Python's to find. */
static char *backend_library(const char *backend) {
    bool has_folder = strchr(backend, '/');
    char *built_in =
        has_folder ? NULL : installed_file(format("lib/dtcheck/backends/%s.so", backend));
    if (!built_in) {
        refuse_missing_part(backend);
    }
    bool library = ends_with(backend, ".so") || ends_with(backend, ".dylib");
    if (built_in || ends_with(backend, ".py") || !(has_folder || library)) {
        return built_in;
    }
    if (!is_file(backend)) {
        fatal("there is no backend library at %s", backend);
    }
    return format("%s%s", has_folder ? "" : "./", backend);
}

words hosted_command(const char *module, const char *backend, const words *options) {
    char *hosted = installed_file(format("lib/dtcheck/%s.so", module));
    if (!hosted) {
        refuse_missing_part(module);
        fatal("lib/dtcheck/%s.so is missing; keep bin/ beside lib/, and link to the program "
              "rather than copy it",
              module);
    }
    char *library = backend_library(backend);
    words command = {0};
    if (library) {
        words_take(&command, program_path());
        words_add(&command, "host");
    } else {
        /* dtcheck.check has a host of its own, for callables. */
        command =
            command_of(backend_python(), variable_or("DTCHECK_HOST", "dtcheck.backends.host"));
    }
    words_take(&command, hosted);
    words_take(&command, library ? library : copy_text(backend));
    for (size_t i = 0; i < options->count; i++) {
        if (!strchr(options->items[i], '=')) {
            fatal("--option takes KEY=VALUE, not \"%s\"", options->items[i]);
        }
        words_add(&command, options->items[i]);
    }
    words_add(&command, "--");
    return command;
}

void become(const words *command) {
    char **argv = allocate(command->count + 1, sizeof(char *));
    memcpy(argv, command->items, command->count * sizeof(char *));
    signal(SIGPIPE, SIG_DFL);
    execvp(argv[0], argv);
    free(argv);
    /* This may be a forked child, which must not run the exit handlers of its parent. */
    fprintf(stderr,
            "dtcheck: cannot run %s: %s; set DTCHECK_PYTHON, or use a C backend and --oracle DIR\n",
            command->items[0], strerror(errno));
    _exit(EXIT_COULD_NOT_RUN);
}
