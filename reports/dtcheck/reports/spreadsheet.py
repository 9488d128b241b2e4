"""The CSV export: one row for each case and each kernel."""

import csv
import io
from collections.abc import Iterator

from .findings import unchecked_reasons, warnings
from .runs import Benchmarks, Case, Kernel, Results, Run
from .throughput import Speed, Timed
from .wording import example_text, fault_text, spreadsheet_text

VERSION = 1
# Columns are only ever appended.
COLUMNS = (
    *("version", "kind", "machine", "backend", "device", "setting", "evidence", "commit"),
    *("started", "id", "status", "cause", "checked", "wrong", "elements", "repetitions"),
    *("items_per_second", "items_per_second_q1", "items_per_second_q3", "bytes_per_second"),
    *("copy_bytes_per_second", "share_of_copy"),
    *("reason", "skipped_calls", "sampled", "unchecked", "classes", "varies_with_threads"),
    *("unpinned", "verdict", "complete", "partial_pack", "warnings", "examples"),
    *("max_ulp", "max_ulp_input", "max_ulp_inputs_measured", "bound_used", "correctly_rounded"),
    *("shape", "layout", "operations_per_second", "includes_adapter"),
)

Row = dict[str, str | float | None]


def to_csv(results: list[Results], timed: list[Timed]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS)
    writer.writeheader()
    for row in [*kernel_rows(timed), *case_rows(results)]:
        writer.writerow(
            {
                column: spreadsheet_text(value) if isinstance(value, str) else value
                for column, value in row.items()
            }
        )
    return text.getvalue()


def origin(run: Run) -> Row:
    return {
        "version": VERSION,
        "machine": run.machine.name,
        "backend": run.backend.name,
        "device": run.backend.device,
        "setting": run.setting,
        "evidence": run.backend.evidence,
        "commit": run.commit,
        "started": run.started.isoformat(),
    }


def case_rows(results: list[Results]) -> Iterator[Row]:
    for run in results:
        of_run = origin(run) | {
            "verdict": run.verdict,
            "complete": flag(run.complete),
            "partial_pack": flag(run.partial_pack),
            "warnings": " ".join(warnings(run)),
        }
        for case in run.cases:
            yield of_run | {
                "kind": "case",
                "id": case.id,
                "status": case.status,
                "cause": case.cause,
                "checked": case.checked,
                "wrong": case.wrong,
                "reason": case.reason,
                "skipped_calls": case.skipped_calls,
                "sampled": flag(case.sampled),
                "unchecked": "; ".join(unchecked_reasons(case)),
                "classes": "; ".join(map(fault_text, case.faults)),
                "varies_with_threads": flag(case.varies_with_threads),
                "unpinned": flag(case.unpinned),
                "examples": examples(case),
                **error_columns(case),
            }


def error_columns(case: Case) -> Row:
    if not case.accuracy:
        return {"max_ulp": case.max_ulp}
    return {
        "max_ulp": case.max_ulp,
        "max_ulp_input": case.max_ulp_input[0]
        if len(case.max_ulp_input) == 1
        else " ".join(map(str, case.max_ulp_input)),
        "max_ulp_inputs_measured": case.accuracy.inputs,
        "bound_used": case.accuracy.bound_used,
        "correctly_rounded": case.accuracy.correctly_rounded / max(case.accuracy.measured, 1),
    }


def examples(case: Case) -> str:
    """One of each class."""
    firsts = [(fault, example) for fault in case.faults for example in fault.examples[:1]]
    return " | ".join(f"{fault.cause}: {example_text(example)}" for fault, example in firsts)


def flag(value: bool) -> str:
    return "true" if value else "false"


def adapter_flag(run: Benchmarks, kernel: Kernel) -> str:
    is_known = kernel.rates and run.method_of(kernel) != "is unmarked"
    return flag(kernel.includes_adapter) if is_known else ""


def kernel_rows(timed: list[Timed]) -> Iterator[Row]:
    for each in timed:
        failed = each.failed
        for kernel in each.run.kernels:
            state = "skipped" if kernel.state == "declined" else kernel.state
            row = origin(each.run) | {
                "kind": "kernel",
                "id": kernel.id,
                "status": "failed" if kernel.id in failed else state,
                "elements": kernel.elements,
                "shape": kernel.shape,
                "layout": kernel.layout if kernel.elements else "",
                "repetitions": len(kernel.rates),
                "reason": kernel.why,
                "includes_adapter": adapter_flag(each.run, kernel),
            }
            yield row | speed_columns(each.speeds[kernel.id]) if kernel.rates else row


def speed_columns(speed: Speed) -> Row:
    return {
        "items_per_second": speed.rate,
        "items_per_second_q1": speed.low,
        "items_per_second_q3": speed.high,
        "bytes_per_second": speed.bytes_per_second,
        "copy_bytes_per_second": speed.limit,
        "share_of_copy": speed.share_of_copy,
        "operations_per_second": speed.kernel.operations_per_second,
    }
