// Sends the query and its source alone, so that the rest of the form, chosen files included, stays as it is.
document.addEventListener("click", async ({ target: button }) => {
  if (button.id !== "preview") return;
  const shown = document.getElementById("first-rows");
  const names = ["csrfmiddlewaretoken", "endpoint", "rdf", "query"];
  const body = new URLSearchParams(names.map((name) => [name, button.form.elements[name].value]));
  shown.textContent = "Running the query…";
  const response = await fetch(button.dataset.url, { method: "POST", body }).catch(() => null);
  if (response?.ok && !response.redirected) shown.innerHTML = await response.text();
  else shown.textContent = "There is no preview. Check that the site is up and that you are still signed in.";
});
