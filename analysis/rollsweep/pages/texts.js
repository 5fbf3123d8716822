// Numbers and words, as the report writes and reads them.

function text(value, digits = 5) {
  if (typeof value === "string" || (Number.isInteger(value) && Math.abs(value) < 1e10)) {
    return String(value);
  }
  const rounded = Number(value.toPrecision(digits));
  return rounded && (Math.abs(rounded) < 1e-3 || Math.abs(rounded) >= 1e7)
    ? rounded.toExponential() : String(rounded);
}

// Each within a tenth of the gap to its neighbours, as labels.py has it.
function textApart(ascending, i, digits) {
  const value = ascending[i];
  if (typeof value === "string") return value;
  const gap = Math.min(value - (ascending[i - 1] ?? -Infinity), (ascending[i + 1] ?? Infinity) - value);
  while (digits < 17 && Math.abs(Number(text(value, digits)) - value) > gap / 10) digits++;
  return text(value, digits);
}

// Enough to show a thousandth of the values' range, as far as their precision goes.
function digitsFor(values, single) {
  const finite = values.filter(Number.isFinite);
  const [low, high] = [Math.min, Math.max].map((end) => finite.reduce((a, b) => end(a, b), finite[0]));
  const digits = Math.ceil(Math.log10(Math.max(-low, high) / (high - low))) + 3;
  return high > low ? Math.min(Math.max(digits, 5), single ? 7 : 15) : 5;
}

// With the digits that show its width.
function intervalText([low, high]) {
  const digits = Math.ceil(Math.log10(Math.max(-low, high) / (high - low))) + 2;
  return [low, high].map((end) => text(end, high > low ? Math.min(Math.max(digits, 3), 16) : 5))
    .join(" to ");
}

const counted = (count) => count.toLocaleString("en");

// Plotly reads tags and entities in its texts, and a user's unit or help is neither.
const literal = (words) => words.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function wrapped(words, width) {
  return words.match(new RegExp(`\\S.{0,${width}}(?=\\s|$)|\\S{1,${width}}`, "gu")) ?? [];
}

// As a config takes it: 1e-3, 1/6, -pi/2, 2*pi.
function parseNumber(words) {
  const factor = (word) => (/^[+-]?pi$/.test(word) ? Number(word.replace("pi", Math.PI))
    : /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/.test(word) ? Number(word) : NaN);
  return words.toLowerCase().split("/")
    .map((part) => part.split("*").reduce((product, word) => product * factor(word.trim()), 1))
    .reduce((a, b) => a / b);
}

const COMPARISONS = {
  "<": (a, b) => a < b, "<=": (a, b) => a <= b, ">": (a, b) => a > b, ">=": (a, b) => a >= b,
  "=": (a, b) => a === b, "==": (a, b) => a === b, "!=": (a, b) => a !== b && !Number.isNaN(a),
};

// What --where takes, as a function; null for anything else. `round` is what the values underwent.
function parseCondition(words, round = (limit) => limit) {
  if (words.trim() === "finite") return Number.isFinite;
  const [, sign, rest = ""] = words.match(/^\s*([<>!=]=?)(.*)$/) ?? [];
  const limit = round(parseNumber(rest));
  return COMPARISONS[sign] && Number.isFinite(limit) ? (value) => COMPARISONS[sign](value, limit) : null;
}

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}
