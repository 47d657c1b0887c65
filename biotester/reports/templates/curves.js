
// Each chosen label holds a slot, which gives it the same look in every chart for as long as it is chosen.
function chooseCurves(chooser) {
  const { colours, dashes } = JSON.parse(chooser.dataset.palette);
  const isColourOfSystem = Number(chooser.dataset.systems) > 0;
  const slots = [...chooser.querySelectorAll(":checked")].map((box) => box.value);
  chooser.addEventListener("change", ({ target: box }) => {
    const lines = document.querySelectorAll(`.charts [data-label="${box.value}"]`);
    for (const line of lines) line.classList.toggle("off", !box.checked);
    if (!box.checked) {
      slots[slots.indexOf(box.value)] = null;
      return;
    }
    const slot = slots.includes(null) ? slots.indexOf(null) : slots.length;
    const dash = isColourOfSystem ? slot : Math.floor(slot / colours.length);
    slots[slot] = box.value;
    for (const line of [...lines, box.parentElement.querySelector("line")]) {
      line.setAttribute("stroke-dasharray", dashes[dash % dashes.length]);
      if (!isColourOfSystem) for (const part of ["stroke", "fill"]) line.setAttribute(part, colours[slot % colours.length]);
    }
  });
}

if (byId("curve-labels")) chooseCurves(byId("curve-labels"));
