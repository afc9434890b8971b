// On the page where a reviewer decides a sentence's topics, each control answers to the key that it shows.
document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const ownsEnter = key === "enter" && event.target.closest("a, button, summary");
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || ownsEnter) return;
  const control = [...document.querySelectorAll("[data-key]")].find((one) => one.dataset.key === key);
  if (!control) return;
  event.preventDefault();
  control.click();
});
