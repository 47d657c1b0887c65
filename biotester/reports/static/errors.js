"use strict";
// Only one page of errors is in the document at a time, and all of their text goes in as text.
const PAGE = 50;
const byId = (id) => document.getElementById(id);
const errors = JSON.parse(byId("error-data").textContent);
let matching = errors;
let shown = 0;

function element(tag, className, ...content) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...content);
  return made;
}

function item([place, kind, , gold, predicted, before, text, after]) {
  const facts = element("div", "facts", element("span", "kind", kind));
  if (gold) facts.append(element("span", "good", "gold ", element("bdi", "", gold)));
  if (predicted) facts.append(element("span", "bad", "predicted ", element("bdi", "", predicted)));
  facts.append(element("span", "", place));
  const passage = element("div", "", before, element("mark", "", text), after);
  passage.dir = "auto";
  return element("li", "", passage, facts);
}

function more() {
  byId("errors").append(...matching.slice(shown, shown + PAGE).map(item));
  shown = Math.min(shown + PAGE, matching.length);
  byId("count").textContent = `Showing ${shown.toLocaleString("en")} of ${matching.length.toLocaleString("en")}`;
  byId("more").hidden = shown === matching.length;
}

function filter() {
  const [kind, label] = [byId("kind"), byId("label")];
  const words = byId("search").value.toLowerCase();
  matching = errors.filter(
    (error) =>
      (!kind.selectedIndex || error[1] === kind.value) &&
      (!label.selectedIndex || error[2] === label.value) &&
      (!words || error.slice(3).join("").toLowerCase().includes(words)),
  );
  shown = 0;
  byId("errors").replaceChildren();
  more();
}

for (const id of ["kind", "label", "search"]) byId(id).addEventListener("input", filter);
byId("more").addEventListener("click", more);
filter();
