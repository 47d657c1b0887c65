"use strict";
const byId = (id) => document.getElementById(id);
const number = (count) => count.toLocaleString("en");

// Whatever is given goes in as text.
function element(tag, className, ...content) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...content);
  return made;
}

// Shows only the first children on a screen, with a button for the rest. Returns what to call if their order changes.
function fold(parent, limit, noun, buttonAfter) {
  const size = parent.children.length;
  const button = element("button", "fold");
  let isOpen = size <= limit + 1;
  function show() {
    [...parent.children].forEach((child, index) => child.classList.toggle("folded", !isOpen && index >= limit));
    button.textContent = isOpen ? `Show the first ${limit} ${noun}` : `Show all ${number(size)} ${noun}`;
  }
  if (!isOpen) buttonAfter.after(button);
  button.addEventListener("click", () => {
    isOpen = !isOpen;
    show();
    if (!isOpen) button.scrollIntoView({ block: "nearest" });
  });
  show();
  return show;
}

function sortRows(body, column, sign) {
  const collator = new Intl.Collator("en", { numeric: true });
  const keyed = [...body.rows].map((row) => {
    const text = row.cells[column].firstChild?.textContent.trim() ?? "";
    return { row, text, value: column ? parseFloat(text) : NaN };
  });
  // A row without a number comes last either way.
  keyed.sort((a, b) =>
    isNaN(a.value) && isNaN(b.value)
      ? sign * collator.compare(a.text, b.text)
      : isNaN(a.value) - isNaN(b.value) || sign * (a.value - b.value),
  );
  const sorted = document.createDocumentFragment();
  for (const { row } of keyed) sorted.append(row);
  body.append(sorted);
}

for (const table of document.querySelectorAll("table.sortable")) {
  const [body, headings] = [table.tBodies[0], [...table.tHead.rows[0].cells]];
  const refold = fold(body, Number(document.querySelector("main").dataset.folded), "rows", table.parentElement);
  headings.forEach((heading, column) => {
    heading.replaceChildren(element("button", "", ...heading.childNodes));
    heading.addEventListener("click", () => {
      const isRising = heading.getAttribute("aria-sort") !== "ascending";
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", isRising ? "ascending" : "descending");
      sortRows(body, column, isRising ? 1 : -1);
      refold();
    });
  });
}
for (const list of document.querySelectorAll(".notices")) fold(list, Number(list.dataset.fold), "notices", list);
