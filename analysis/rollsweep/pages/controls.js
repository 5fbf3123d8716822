// Keeps a map's controls in step with its view. They are reused, so that the focus stays put.

function addControl(parent, { key, options }, change) {
  const name = key.startsWith(SLICE) ? key.slice(SLICE.length) : key;
  const label = add(parent, "label", { textContent: key === "where" ? "condition" : name });
  label.dataset.key = key;
  add(label, options ? "select" : "input", {
    name, onchange: (event) => change(key, event.target.value),
    ...(!options && { placeholder: "<1e-8, =2, finite", size: 14 }),
  });
  return label;
}

function showControls(parent, controls, change) {
  const labels = new Map([...parent.children].map((label) => [label.dataset.key, label]));
  for (const [key, label] of labels) if (!controls.some((control) => control.key === key)) label.remove();
  controls.forEach((control, i) => {
    const label = labels.get(control.key) ?? addControl(parent, control, change);
    if (parent.children[i] !== label) parent.insertBefore(label, parent.children[i]);
    const field = label.lastChild;
    const listed = control.options?.join("\n");
    if (field.listed !== listed) {
      field.replaceChildren();
      for (const option of control.options) field.add(new Option(option, option));
      field.listed = listed;
    }
    field.value = control.value;
  });
}
