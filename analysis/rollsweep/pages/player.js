// Play, pause and scrub. `scene` is defined by the model's script, with start(plot) and
// show(plot, frame).

const plot = document.getElementById("scene");
const scrub = document.getElementById("scrub");
const button = document.getElementById("play");
const last = DATA.time.length - 1;
let playing = null; // when and where playback began
let shown = -1;
let held = false; // a redraw in the middle of a drag would snap the camera back

function show(frame) {
  scrub.value = frame;
  if (frame === shown) return;
  shown = frame;
  document.getElementById("clock").textContent = `t = ${DATA.time[frame].toFixed(2)} s`;
  scene.show(plot, frame);
}

function setPlaying(on) {
  playing = on ? { since: performance.now(), from: shown === last ? 0 : shown } : null;
  button.textContent = on ? "Pause" : "Play";
}

function tick() {
  if (playing && !held) {
    const passed = Math.floor(((performance.now() - playing.since) / 1000) * DATA.fps);
    show(Math.min(last, playing.from + passed));
    if (shown === last) setPlaying(false);
  }
  requestAnimationFrame(tick);
}

scrub.max = last;
scrub.addEventListener("input", () => {
  setPlaying(false);
  show(Number(scrub.value));
});
button.addEventListener("click", () => setPlaying(!playing));
plot.addEventListener("pointerdown", () => (held = true), true);
for (const ending of ["pointerup", "pointercancel"]) {
  window.addEventListener(ending, () => {
    if (held && playing) setPlaying(true);
    held = false;
  }, true);
}
scene.start(plot).then(() => {
  show(0);
  tick();
});
