#include "shim.h"

#include <benchmark/benchmark.h>

#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace {

using Run = benchmark::BenchmarkReporter::Run;

struct Entry {
    shim_benchmark benchmark;
    bool dropped;
    int64_t calls;         // in its latest run
    std::vector<Run> runs; // the repetitions, and then the aggregates
};

std::map<std::string, Entry> entries;
std::ostringstream json;
benchmark::JSONReporter writer;

void measure(benchmark::State &state, Entry &entry) {
    const shim_benchmark &timed = entry.benchmark;
    while (state.KeepRunningBatch(state.max_iterations)) {
        double seconds = 0;
        entry.dropped = entry.dropped || !timed.time(timed.state, state.max_iterations, &seconds);
        // Google Benchmark may abort when only some repetitions are skipped. So a dropped one
        // claims a time that ends it at once, and becomes an error as the JSON is written.
        state.SetIterationTime(entry.dropped ? 1e6 : seconds);
    }
    const auto rate = benchmark::Counter::kIsIterationInvariantRate;
    state.counters["items_per_second"] = {static_cast<double>(timed.items), rate};
    if (timed.operations > 0) {
        state.counters["operations_per_second"] = {static_cast<double>(timed.operations), rate};
    }
    state.counters["bytes_per_second"] = {static_cast<double>(timed.bytes), rate};
    state.counters["bytes"] = static_cast<double>(timed.bytes);
}

// Holds the runs back, since their labels are not known until the kernels are verified again.
class Collector : public benchmark::BenchmarkReporter {
  public:
    bool ReportContext(const Context &context) override {
        return writer.ReportContext(context);
    }

    void ReportRuns(const std::vector<Run> &runs) override {
        for (Run run : runs) {
            // This process only waits for the calls, so its own CPU time says nothing.
            run.cpu_accumulated_time = run.real_accumulated_time;
            entries.at(run.run_name.function_name).runs.push_back(run);
        }
    }
};

void report_times(const Entry &entry) {
    std::vector<double> seconds;
    for (const Run &run : entry.runs) {
        if (run.run_type == Run::RT_Iteration) {
            seconds.push_back(run.real_accumulated_time / static_cast<double>(run.iterations));
        }
    }
    if (!entry.dropped && !seconds.empty()) {
        entry.benchmark.report(entry.benchmark.state, seconds.data(),
                               static_cast<int>(seconds.size()));
    }
}

Run as_error(Run run, const char *message) {
#if BENCHMARK_1_8
    run.skipped = benchmark::internal::SkippedWithError;
    run.skip_message = message;
#else
    run.error_occurred = true;
    run.error_message = message;
#endif
    run.iterations = 0;
    run.real_accumulated_time = run.cpu_accumulated_time = 0;
    run.counters.clear();
    return run;
}

// Set through flags, because the methods that do the same would add their values to every name.
void configure(int repetitions, double min_seconds) {
    std::ostringstream min_time;
    // From 1.8 a time must end in "s", which 1.7 refuses.
    min_time << "--benchmark_min_time=" << min_seconds << (BENCHMARK_1_8 ? "s" : "");
    // Google Benchmark keeps the pointer to the program's name.
    static std::vector<std::string> flags = {
        "dtcheck", "--benchmark_enable_random_interleaving=true",
        "--benchmark_repetitions=" + std::to_string(repetitions), min_time.str()};
    std::vector<char *> arguments;
    arguments.reserve(flags.size());
    for (std::string &flag : flags) {
        arguments.push_back(flag.data());
    }
    int count = static_cast<int>(arguments.size());
    benchmark::Initialize(&count, arguments.data());
}

} // namespace

void shim_add(const shim_benchmark *benchmark) {
    entries[benchmark->name] = {*benchmark, false, 0, {}};
}

void shim_add_context(const char *key, const char *value) {
    benchmark::AddCustomContext(key, value);
}

void shim_run(int repetitions, double min_seconds, void (*progress)(int done, int count)) {
    configure(repetitions, min_seconds);
    const int count = repetitions * static_cast<int>(entries.size());
    int done = 0;
    for (auto &named : entries) {
        Entry *entry = &named.second;
        // The runs that search for a count of calls are no repetitions, and each has a new count.
        auto body = [=, &done](benchmark::State &state) {
            done += !entry->calls || entry->calls == state.max_iterations;
            entry->calls = state.max_iterations;
            progress(done - 1, count);
            measure(state, *entry);
        };
        benchmark::RegisterBenchmark(named.first.c_str(), body)->UseManualTime();
    }
    writer.SetOutputStream(&json);
    Collector collector;
    benchmark::RunSpecifiedBenchmarks(&collector, "all");
    benchmark::Shutdown();
    for (const auto &named : entries) {
        report_times(named.second);
    }
}

const char *shim_json(void) {
    for (auto &named : entries) {
        Entry &entry = named.second;
        char label[512];
        if (entry.benchmark.label(entry.benchmark.state, label, sizeof label)) {
            for (Run &run : entry.runs) {
                run.report_label = label;
                run.counters["includes_adapter"] = *entry.benchmark.includes_adapter ? 1 : 0;
            }
        } else {
            entry.runs = {as_error(entry.runs.front(), label)};
        }
        writer.ReportRuns(entry.runs);
    }
    writer.Finalize();
    static const std::string text = json.str();
    return text.c_str();
}
