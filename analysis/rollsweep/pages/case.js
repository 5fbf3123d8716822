// The panel that shows one case: its parameters, its results, and commands for it.

// The page's row for a case or a grid point, from wherever it has the most of it.
function rowOf(sweep, number) {
  for (const cube of [sweep.listed, sweep.cases]) {
    const place = cube?.placeOf(number) ?? -1;
    if (place >= 0) return { cube, place };
  }
  return sweep.groups && number < sweep.sizeInFile ? {} : null;
}

// Case numbers are texts, since those of a reduced sweep can pass what a float counts exactly.
function pointOf(sweep, words) {
  return /^\d{1,19}$/.test(words ?? "") ? Number(BigInt(words) / BigInt(sweep.members ?? 1)) : NaN;
}

// A reduced sweep knows one member of each grid point: that with the largest energy error.
function caseAt(sweep, number) {
  const { cube, place } = rowOf(sweep, number);
  const member = sweep.members ? cube?.columns[sweep.worstMember]?.[place] || 0 : 0;
  return String(BigInt(number) * BigInt(sweep.members ?? 1) + BigInt(member));
}

const withUnit = (words, unit) => `${words} ${unit}`.trim();

// What a search's parameter was in the run that the results are of.
function searchedRow({ search, results }, { cube, place }) {
  const status = cube.status[place];
  const value = cube.columns[status === OK ? "threshold" : "search_failed_at"]?.[place];
  const reached = status === OK && Number.isNaN(value) ? search.end : value;
  const words = withUnit(text(reached, cube.single ? 7 : 15), results.threshold?.unit ?? "");
  return Number.isFinite(reached) ? [[search.vary, words]] : [];
}

function parameterRows(sweep, number, row) {
  const varied = row.cube?.parameters.map((p) => [p, row.cube.valueOf(p, row.place)])
    ?? sweep.grid.map((p) => [p, p.values[Math.floor(number / p.stride) % p.values.length]]);
  const rows = [
    ...varied.map(([p, value]) => [p.name, value === null ? "no value" : withUnit(text(value, 15), p.unit)]),
    ...(sweep.search && row.cube && !sweep.members ? searchedRow(sweep, row) : [])];
  return [rows, Object.entries(sweep.fixed).filter(([name]) => !rows.some(([other]) => other === name))];
}

function resultRows(sweep, { cube, place }) {
  if (!cube || cube.status[place] === PENDING) return [];
  return Object.keys(sweep.results).filter((name) => name in cube.columns).map((name) => {
    const [value, result] = [cube.columns[name][place], sweep.results[name]];
    const digits = cube.columns[name] instanceof Float32Array ? 7 : 10;
    if (Number.isFinite(value)) return [name, withUnit(text(value, digits), result.unit)];
    if (cube.status[place] !== OK) return [name, Number.isNaN(value) ? "no value" : String(value)];
    return [name, Number.isNaN(value) ? result.missing : result.infinite];
  });
}

function addTable(parent, title, className, rows) {
  if (rows.length === 0) return;
  add(parent, "h4", { textContent: title });
  const table = add(add(parent, "div", { className: "scroll" }), "table", { className });
  for (const row of rows) {
    const line = table.insertRow();
    for (const words of row) line.insertCell().textContent = words;
  }
}

function addCommand(parent, caption, command) {
  add(parent, "p", { className: "caption", textContent: caption });
  const line = add(parent, "div", { className: "command" });
  const shown = add(line, "pre", { textContent: command });
  const button = addButton(line, "Copy", () => {
    getSelection().selectAllChildren(shown);
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  });
}

function memberRemark(sweep, words, number, { cube, place }) {
  const member = BigInt(words) % BigInt(sweep.members);
  const worst = cube?.columns[sweep.worstMember]?.[place] === Number(member);
  return `This is member ${member} of grid point ${number}${worst ? ", its worst by energy error" : ""}. ` +
    "A reduced sweep stores only the figures of the whole point, which follow; the replay gives the " +
    "member's own parameters and results.";
}

// `why` says how a cell led to the case.
function showCase(panel, sweep, words, why) {
  const number = pointOf(sweep, words);
  const row = rowOf(sweep, number);
  const status = row.cube?.status[row.place];
  const name = sweep.statusMarks[status]?.label ?? "ok";
  add(panel, "h3", { textContent: `Case ${words}${row.cube && !sweep.members ? `: ${name}` : ""}` });
  const remark = (textContent, className = "caption") => add(panel, "p", { className, textContent });
  if (why) remark(why, "caption why");
  if (sweep.members) remark(memberRemark(sweep, words, number, row));
  if (status === PENDING) remark("It has no results yet. The commands compute it.");
  if (sweep.groups && row.cube !== sweep.listed) {
    remark("The page has no room for all the values of this case. The replay gives them.", "notice");
  }
  const target = `${sweep.commandWords} --case ${words}`;
  const stem = `${sweep.name.replace(/^-|[^\w.-]/g, "_")}-case-${words}`;
  addCommand(panel, "To recompute it with its trajectory, into a file of its own:",
    `rollsweep replay ${target} -o ${stem}.h5`);
  if (status > OK && !sweep.failures.includes(status)) remark("It never started, so it has no trajectory.");
  else addCommand(panel, "To draw it against time:", `rollsweep-plot case ${target} -o ${stem}.png`);
  const columns = add(panel, "div", { className: "row" });
  const [varied, fixed] = parameterRows(sweep, number, row);
  const left = add(columns, "div");
  addTable(left, "Varied parameters", "case-varied", varied);
  addTable(left, `Fixed parameters${sweep.units}`, "case-fixed", fixed);
  addTable(add(columns, "div"), sweep.members ? `Grid point: ${name}` : "Results", "case-results",
    resultRows(sweep, row));
}
