"use strict";
// What the report and the scenes share.

const DATA = JSON.parse(document.getElementById("data").textContent);
const PLOT_OPTIONS = {
  responsive: true, displaylogo: false, showSendToCloud: false,
  modeBarButtonsToRemove: ["select2d", "lasso2d", "sendChartToCloud"],
};
const FONT = { family: "system-ui, sans-serif", size: 13 };

function unpack(text, Type) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return new Type(bytes.buffer);
}

const range = (count) => Array.from({ length: count }, (_, i) => i);

function axis(title, more) {
  return { title: { text: title }, exponentformat: "power", automargin: true, ...more };
}
