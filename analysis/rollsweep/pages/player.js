// Play, pause and scrub. `scene` is defined by the model's script, with start(plot) and
// show(plot, frame, since), where `since` is the last frame whose events have been seen.

const plot = document.getElementById("scene");
const scrub = document.getElementById("scrub");
const button = document.getElementById("play");
const clock = document.getElementById("clock");
const last = DATA.time.length - 1;
let playing = null; // the time of the last tick, the share of a frame left over, and frames of delay
let shown = -1;
let held = false; // a redraw in the middle of a drag would snap the camera back

function show(frame) {
  scrub.value = frame;
  if (frame === shown) return;
  const passing = shown >= 0 && frame > shown && (playing || frame - shown <= DATA.fps);
  scene.show(plot, frame, passing ? shown : frame - 1);
  shown = frame;
  clock.textContent = `t = ${DATA.clock[frame]}`;
  scrub.setAttribute("aria-valuetext", DATA.clock[frame]);
}

function setPlaying(on) {
  if (on && shown === last) show(0);
  playing = on ? { at: null, owed: 0, delay: 0 } : null;
  button.textContent = on ? "Pause" : "Play";
}

// Skips frames to keep time, but never so many that the motion would be an alias.
function advance(seconds) {
  const due = playing.owed + seconds * DATA.fps;
  const step = Math.min(Math.floor(due), DATA.stride);
  playing.owed = due % 1;
  playing.delay += Math.floor(due) - step;
  if (playing.delay > DATA.fps / 2) document.getElementById("slowed").hidden = false;
  show(Math.min(last, shown + step));
  if (shown === last) setPlaying(false);
}

function tick(now) {
  if (playing) {
    const seconds = held ? 0 : (now - (playing.at ?? now)) / 1000;
    playing.at = now;
    advance(seconds);
  } else {
    show(Number(scrub.value)); // after Back, the browser moves the slider and sends no event
  }
  requestAnimationFrame(tick);
}

function goTo(frame) {
  setPlaying(false);
  show(Math.max(0, Math.min(last, frame)));
}

// A control that has the focus keeps its own keys.
function onKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const frame = { ArrowLeft: shown - 1, ArrowRight: shown + 1, Home: 0, End: last }[event.key];
  if (event.key === " " && !event.target.matches("button, [type=checkbox]")) setPlaying(!playing);
  else if (frame !== undefined && event.target !== scrub) goTo(frame);
  else return;
  event.preventDefault();
}

clock.style.minWidth = `${DATA.clock[last].length + 3}ch`;
plot.addEventListener("pointerdown", () => (held = true), true);
for (const ending of ["pointerup", "pointercancel"]) {
  window.addEventListener(ending, () => (held = false), true);
}
document.addEventListener("visibilitychange", () => playing && (playing.at = null));
scene.start(plot).then(() => {
  scrub.addEventListener("input", () => goTo(Number(scrub.value)));
  button.addEventListener("click", () => setPlaying(!playing));
  document.addEventListener("keydown", onKey);
  button.disabled = false;
  tick();
});
