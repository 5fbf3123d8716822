// The views in the page's address: #sweep=NAME, then its choices, and so on for further sweeps.

// By the sweep's name, the one that was changed last first.
function readAddress() {
  const states = new Map();
  let state = {};
  for (const [key, value] of new URLSearchParams(location.hash.slice(1))) {
    if (key === "sweep") states.set(value, state = {});
    else state[key] = value;
  }
  return states;
}

function writeAddress(name, state) {
  const others = [...readAddress()].filter(([other]) => other !== name);
  const pairs = [[name, state], ...others].flatMap(([sweep, choices]) =>
    [["sweep", sweep], ...Object.entries(choices).filter(([, value]) => value !== undefined)]);
  const hash = `#${new URLSearchParams(pairs)}`;
  if (hash !== location.hash) history.pushState(null, "", hash);
}

// "low_high" along an axis, in Plotly's units; undefined for anything else.
function parseRange(words = "") {
  const ends = words.split("_").map(parseNumber);
  return ends.length === 2 && ends.every((end) => Math.abs(end) < 1e300) && ends[0] !== ends[1]
    ? ends : undefined;
}
