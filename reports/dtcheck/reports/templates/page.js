"use strict";
// Opens cases in the dialog. Text from the files only ever enters the page as text nodes.

const runs = JSON.parse(document.getElementById("runs").textContent);
const dialog = document.querySelector("dialog");
const WORST_FIRST = ["failed", "known", "declared", "passed", "skipped"];

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function rules(values = {}) {
  return Object.entries(values).map(([rule, value]) => `${rule}=${value}`).join(", ");
}

function shellWord(text) {
  return /^[\w/.:=,+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

function number(value) {
  return (value ?? 0).toLocaleString("en");
}

function exampleFacts(examples = []) {
  return examples.flatMap((example) => [
    ["at", example.where],
    ...(example.inputs ?? []).map((input) => ["input", input]),
    ["expected", example.expected],
    ["actual", example.actual, "actual"],
    ["context", example.context],
  ]);
}

function classFacts(fault) {
  const extent = [
    fault.wrong && `${number(fault.wrong)} ${fault.unit === "calls" ? "of its calls" : "wrong"}`,
    fault.worst_ulps > 9999
      ? "some far off"
      : fault.worst_ulps && `up to ${number(fault.worst_ulps)} ulp off`,
    fault.nans && `${number(fault.nans)} with NaN or inf on one side`,
    fault.varies && "varying from call to call",
  ];
  return [
    ["class", fault.cause, "class"],
    ["extent", extent.filter(Boolean).join(", ")],
    ["explanation", fault.explanation],
    ["other possible causes", fault.also?.join("; ")],
    ...exampleFacts(fault.examples),
  ];
}

function errorFacts({ max_ulp: ulps, max_ulp_input: inputs, accuracy = {} }) {
  if (ulps === undefined) return [];
  const extent = accuracy.inputs === "all" ? "over every input" : "a lower bound";
  const rounded = `${number(accuracy.correctly_rounded)} of ${number(accuracy.measured)}`;
  return [
    ["worst error", `${number(ulps)} ulp${inputs ? ` at ${inputs.join(", ")}` : ""}, ${extent}`],
    ["correctly rounded", accuracy.measured && rounded],
  ];
}

function facts(run, item) {
  return [
    ["cause", item.cause],
    ["other possible causes", item.also?.join("; ")],
    ["reason", item.reason],
    ["checked", item.checked && `${number(item.checked)} elements, ${number(item.wrong)} wrong`],
    ...errorFacts(item),
    ["sampled", item.sampled && "only a sample of the sweep was checked"],
    ["declined", item.skipped_calls && `${number(item.skipped_calls)} of its calls`],
    ["not checked", item.unchecked?.join("\n")],
    ["machine", item.machine_limit && "skipped for what this machine lacks"],
    ["threads", item.varies_with_threads && "the results change with the thread count"],
    ["unpinned", item.unpinned && "listed as known without counts"],
    ["unexpected pass", item.mended && "passes, but is listed as a known failure"],
    ["allowance", item.derivation],
    ["choices", rules(item.choices)],
    ["departures", rules(item.departures)],
    ["open inputs", rules(item.open)],
    ["dtypes", item.dtypes?.join("\n")],
    ...(item.classes?.flatMap(classFacts) ?? exampleFacts(item.examples)),
    ["reproduce", item.reproduce ?? (run.rerun && `${run.rerun} ${shellWord(item.id)}`), "command"],
    ["one element", item.eval, "command"],
    ["to declare", item.profile_line, "command"],
  ].filter(([, value]) => value);
}

function describe(run, item, open) {
  const mark = element("span", `mark ${item.status}`);
  const summary = element("summary", "", mark, element("code", "", item.id), item.status);
  const details = element("details", "", summary);
  // An operation has thousands of cases, so each is filled in when it is first opened.
  const fill = () => {
    if (details.children.length > 1) return;
    const rows = facts(run, item).flatMap(([name, value, style = ""]) => [
      element("dt", style === "class" ? style : "", name),
      element("dd", style, value),
    ]);
    if (item.explanation) details.append(element("p", "explanation", item.explanation));
    details.append(element("dl", "", ...rows));
  };
  details.addEventListener("toggle", fill);
  details.open = open;
  if (open) fill();
  return details;
}

document.addEventListener("click", (event) => {
  if (event.target === dialog) dialog.close();
  const button = event.target.closest("[data-cases]");
  if (!button) return;
  const run = runs[button.dataset.run];
  const cases = button.dataset.cases.split(",").map((index) => run.cases[index]);
  cases.sort((a, b) => WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status));
  document.getElementById("dialog-title").textContent = run.label;
  const items = cases.map((item, index) => describe(run, item, index === 0 || cases.length <= 4));
  document.getElementById("dialog-cases").replaceChildren(...items);
  dialog.showModal();
  dialog.scrollTop = 0;
});

// Where rows are stacked, a long table of speeds would push the rest many screens down.
for (const part of document.querySelectorAll("details.long[open]")) {
  if (getComputedStyle(part.querySelector("table")).display === "grid") part.open = false;
}

// A grid is one stop for the Tab key, and the arrow keys move within it.
const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
for (const grid of document.querySelectorAll(".grid")) {
  grid.querySelectorAll("button").forEach((button, index) => (button.tabIndex = index ? -1 : 0));
  grid.addEventListener("keydown", (event) => {
    if (!MOVES[event.key]) return;
    event.preventDefault();
    const [down, right] = MOVES[event.key];
    let cell = event.target.closest("td");
    do {
      cell = grid.rows[cell.parentNode.rowIndex + down]?.cells[cell.cellIndex + right];
    } while (cell && !cell.querySelector("button"));
    cell?.querySelector("button").focus();
  });
}
