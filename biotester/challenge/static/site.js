// The second click of a double click would cut off the answer to the first.
const DOUBLE_CLICK_MS = 1000;
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method === "post" && event.timeStamp - form.sentAt < DOUBLE_CLICK_MS) event.preventDefault();
  else form.sentAt = event.timeStamp;
});

// The server would refuse it too, but only by closing the connection.
document.addEventListener("change", ({ target: input }) => {
  const limit = input.dataset.megabytes;
  if (!limit) return;
  const isTooLarge = input.files[0]?.size > limit * 2 ** 20;
  input.setCustomValidity(isTooLarge ? `The file is larger than the limit of ${limit} MB.` : "");
});
