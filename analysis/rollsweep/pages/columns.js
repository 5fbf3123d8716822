// Reads what report.py and columns.py have compressed.

function inflate(text) {
  const stream = new Blob([unpack(text, Uint8Array)]).stream();
  return new Response(stream.pipeThrough(new DecompressionStream("deflate")));
}

async function readColumn({ packed, width }) {
  const planes = new Uint8Array(await inflate(packed).arrayBuffer());
  const bytes = new Uint8Array(planes.length);
  const count = planes.length / width;
  for (let plane = 0; plane < width; plane++) {
    for (let i = 0; i < count; i++) bytes[i * width + plane] = planes[plane * count + i];
  }
  return new (width === 4 ? Float32Array : Float64Array)(bytes.buffer);
}

// A copy of `data` with arrays in the place of its columns.
async function withColumns(data) {
  if (data === null || typeof data !== "object") return data;
  if (typeof data.packed === "string" && typeof data.width === "number") return readColumn(data);
  const values = await Promise.all(Object.values(data).map(withColumns));
  return Array.isArray(data) ? values : Object.assign(Object.create(null),
    Object.fromEntries(Object.keys(data).map((key, i) => [key, values[i]])));
}

async function readSweeps() {
  const lines = (await inflate(DATA.sweeps).text()).trimEnd().split("\n");
  return lines.map((line) => JSON.parse(line)).sort((a, b) => a.order - b.order);
}
