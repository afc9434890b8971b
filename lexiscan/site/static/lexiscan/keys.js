// On the pages where a reviewer decides one thing after another, each control answers to the key that it shows.
const TYPED = "input:not([type=checkbox], [type=radio]), textarea, select";

document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (event.target.matches(TYPED)) {
    if (key === "escape") event.target.blur();
    return;
  }
  const ownsEnter = key === "enter" && event.target.closest("a, button, summary");
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || ownsEnter) return;
  const control = [...document.querySelectorAll("[data-key]")].find((one) => one.dataset.key === key);
  if (!control) return;
  event.preventDefault();
  if (control.matches(TYPED)) control.select();
  else control.click();
});

for (const passage of document.querySelectorAll("[data-in-view]")) {
  const frame = passage.parentElement;
  frame.scrollTop = passage.offsetTop - Math.max(30, (frame.clientHeight - passage.offsetHeight) / 2);
}
