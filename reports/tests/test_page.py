"""The HTML page, in the system's Chromium."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

TRUNCATES = {
    "status": "failed",
    "checked": 1000,
    "wrong": 480,
    "cause": "rounding=toward_zero",
    "explanation": "It truncates.",
    "examples": [
        {"inputs": ["f32:0x4048f5c3 3.14"], "expected": "bf16:0x4049", "actual": "bf16:0x4048"}
    ],
    "reproduce": "dtcheck run --backend ./mine.so cast/f32/bf16/values",
}
CASES = {
    "cast/f32/f32/values": {"status": "passed", "choices": {"f8_overflow": "saturate"}},
    "cast/f32/bf16/layout": "passed",
    "cast/f32/bf16/values": TRUNCATES,
    "cast/f32/f16/values": {"status": "declared", "departures": {"subnormals": "flush_both"}},
    "cast/bf16/f32/values": {"status": "skipped", "reason": "no such kernel"},
    "cast/bf16/f16/values": {"status": "known", "cause": "tail", "reason": "an old bug"},
    "divide/scalar/f16/values": "passed",
}
PROMOTION = {"nearest": "torch", "table": {"i8": {"u8": "i16", "f8e5m2": "error"}}}
RATES = {"cast/f32/bf16": 5, "cast/f32/f32": 2}

# The least contrast, as WCAG defines it, of a selection's text against its own background.
CONTRAST = """nodes => Math.min(...nodes.map(node => {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
    const light = colour => {
        canvas.fillStyle = colour;
        canvas.fillRect(0, 0, 1, 1);
        const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data]
            .map(byte => ((byte / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const style = getComputedStyle(node);
    const ratio = light(style.color) / light(style.backgroundColor);
    return Math.max(ratio, 1 / ratio);
}))"""


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def show(browser, command):
    """Opens a report offline. It may fetch nothing, and log no error."""
    context = browser.new_context(offline=True)
    page, problems = context.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or problems.append(request))

    def open_report(*arguments):
        command("report", *arguments)
        page.goto(Path("report.html").absolute().as_uri())
        return page

    yield open_report
    context.close()
    assert problems == []


@pytest.fixture
def everything(command, results_file, bench_file):
    nights = [bench_file(RATES, night) for night in range(3)]
    run = results_file(CASES, 2, promotion=PROMOTION)
    command("history", "add", "history.db", *nights, run)
    return run, nights[-1], "--history", "history.db"


def square(page, matrix, row, column):
    return page.locator(f'[data-matrix="{matrix}"] [title^="{row}, {column}:"]')


def test_the_verdict_and_findings_come_first(show, everything):
    page = show(*everything)
    assert [text.strip() for text in page.locator("main h2").all_inner_texts()] == [
        *("Does not conform", "Findings", "Cases", "Choices", "Promotion", "Throughput", "Trends")
    ]
    expect(page.locator(".finding").first).to_be_in_viewport()
    expect(page.locator(".finding").first).to_contain_text("rounding=toward_zero")
    expect(page.locator("#choices")).to_contain_text("saturate")
    expect(page.locator("#promotion .widened")).to_have_text("i16")
    expect(page.locator("#trends svg")).to_have_count(3)
    expect(page.locator(".speeds .flawed")).to_have_count(1)
    expect(page.locator(".speeds .flawed")).to_contain_text("50% of copy")


def test_a_square_opens_its_bits_and_command(show, results_file):
    page = show(results_file(CASES))
    dialog = page.locator("dialog")
    square(page, "cast", "f32", "bf16").click()
    for text in "f32:0x4048f5c3", "bf16:0x4049", "bf16:0x4048", TRUNCATES["reproduce"]:
        expect(dialog.get_by_text(text)).to_be_visible()
    page.keyboard.press("Escape")
    for key in "ArrowRight", "ArrowDown", "Enter":
        page.keyboard.press(key)
    expect(dialog).to_contain_text("an old bug")
    dialog.get_by_text("Close").click()
    square(page, "operations", "divide", "f16").click()
    expect(dialog).to_contain_text("dtcheck run --backend mine divide/scalar/f16/values")


def test_block_formats_have_a_matrix_and_their_kernels_a_verdict(show, results_file, bench_file):
    cases = {
        "block_dequantize/q4_k/values": "passed",
        "block_quantize/f32/q4_0/values": TRUNCATES,
        "block_quantize/f32/q4_k/values": "passed",
        "block_matmul/q4_k/f16/values": "passed",
        "dequantize/i8/f16/f32/values": "passed",
    }
    rates = {case.removesuffix("/values"): 2 for case in cases}
    page = show(results_file(cases), bench_file(rates))
    assert page.locator('[data-matrix="blocks"] thead th').all_inner_texts() == ["q4_k", "q4_0"]
    assert page.locator('[data-matrix="operations"] thead th').all_inner_texts() == ["f32", "i8"]
    expect(square(page, "blocks", "block_matmul/f16", "q4_k")).to_have_count(1)
    expect(page.locator(".speeds .flawed")).to_have_count(1)
    square(page, "blocks", "block_quantize/f32", "q4_0").click()
    expect(page.locator("dialog")).to_contain_text("It truncates.")


def test_states_differ_without_colour_and_read_in_both_themes(show, results_file):
    page = show(results_file(CASES))
    marks = page.locator('[data-matrix="cast"] .mark')
    signs = marks.evaluate_all("all => all.map(n => getComputedStyle(n, '::before').content)")
    assert len(set(signs)) == 6  # five statuses, and not run
    backgrounds = set()
    for scheme in "light", "dark":
        page.emulate_media(color_scheme=scheme)
        assert page.locator("body, .grid button").evaluate_all(CONTRAST) >= 4.5
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def test_it_fits_a_phone(show, everything, results_file):
    page = show(results_file(CASES, backend="long" * 30), *everything)
    page.set_viewport_size({"width": 360, "height": 740})
    page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    square(page, "cast", "f32", "bf16").first.click()
    assert page.locator("dialog").evaluate("node => node.scrollWidth <= node.clientWidth")


def test_machines_stand_side_by_side(show, results_file, bench_file):
    page = show(
        results_file(CASES, machine="small"),
        results_file({"cast/f32/f32/values": "passed"}, machine="large"),
        bench_file(RATES, copy=40, machine="small", noise=0),
        bench_file(RATES, copy=200, machine="large", noise=0),
        bench_file({"sqrt/f32": 1}, machine="qemu", evidence="emulated"),
    )
    expect(page.locator("#side-by-side tr").last).to_contain_text("not run")
    small, large = page.locator(".race tbody", has_text="cast/f32/bf16").locator("td[title]").all()
    assert " ".join(small.inner_text().split()) == "5.00 100% failed: rounding=toward_zero"
    assert " ".join(large.inner_text().split()) == "5.00 100% not checked"
    assert "20.0 GB/s, 10% of copy" in large.get_attribute("title")
    expect(page.locator(".to-speeds a")).to_be_in_viewport()
    expect(page.locator("#throughput")).to_contain_text("mine on qemu was emulated")
    expect(page.locator("#throughput")).not_to_contain_text("sqrt")


def test_names_and_messages_stay_text(show, command, results_file, bench_file):
    text = "\"'><!--<script><img src=x onerror=alert(1)>&lt;"
    fields = dict.fromkeys(["cause", "explanation", "reproduce", "reason"], f"</script>{text}")
    case = {"status": "failed", "choices": {text: text}, **fields}
    example = dict.fromkeys(["expected", "actual", "where", "context"], text)
    classes = [{"cause": text, "wrong": 7, "explanation": text, "examples": [example]}]
    case |= {"classes": classes, "unchecked": [text]}
    promotion = {"nearest": text, "differences": [text], "table": {text: {text: text}}}
    names = {"backend": text, "machine": text, "commit": text}
    old = results_file({f"cast/{text}/f16/values": "passed"}, **names)
    said = {"promotion": promotion, "warnings": [text]}
    new = results_file({f"cast/{text}/f16/values": case}, 1, **said, **names)
    timed = bench_file({f"{text}/f32": 1}, **names)
    command("history", "add", "history.db", old, new, timed)
    page = show(new, timed, "--history", "history.db")
    page.locator(".grid button").first.click()
    expect(page.locator("dialog .explanation")).to_have_text(f"</script>{text}")
    expect(page.locator("dialog dd.class")).to_have_text(text)
    expect(page.locator("dialog")).to_contain_text("7 wrong")
    expect(page.locator("h1")).to_have_text(f"dtcheck {text}")
    expect(page.locator(".speeds code")).to_have_text(f"{text}/f32")
    expect(page.locator("img")).to_have_count(0)
    expect(page.locator("script")).to_have_count(2)


# The texts and cells of the throughput section that are cut off, or lie outside the page.
CUT_OFF = """() => [...document.querySelectorAll("#throughput :is(td, th, text, .tile)")]
    .filter(node => {
        const frame = (node.closest("figure") ?? document.body).getBoundingClientRect();
        const box = node.getBoundingClientRect();
        const spills = node instanceof HTMLElement && node.scrollWidth > node.clientWidth + 1;
        return box.width && (spills || box.left < frame.left || box.right > frame.right);
    }).map(node => node.textContent)"""


@pytest.mark.parametrize(
    ("backends", "machines"), [(5, 2), pytest.param(14, 1, marks=pytest.mark.nightly)]
)
def test_speeds_come_first_and_fit_any_width(show, timings, backends, machines):
    hostile = "\"'><img src=x onerror=alert(1)>" + "W" * 80
    kernels = "add/f32/f32", "add/f16/f16", f"{hostile}/f16"
    names = [f"{kernel}/elements:{size}" for kernel in kernels for size in (1024, 65536)]
    page = show(
        *(
            timings(
                dict.fromkeys(names, at + 1),
                {"includes_adapter": at % 2},
                backend=name,
                machine=machine,
            )
            for machine in [hostile, "lab"][:machines]
            for at, name in enumerate([hostile, *(f"library{n}" for n in range(1, backends))])
        )
    )
    assert page.locator("#throughput h3").evaluate_all("all => all.map(n => n.parentNode.id)") == [
        *("fastest", "fastest", "gains", "sizes", "timed-runs")
    ]
    expect(page.locator(".tile").first).to_be_in_viewport()
    expect(page.locator("img")).to_have_count(0)
    page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
    for width in 1300, 390:
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert page.evaluate(CUT_OFF) == []
        expect(page.locator(".race td[title]:visible")).to_have_count(6 * backends * machines)
