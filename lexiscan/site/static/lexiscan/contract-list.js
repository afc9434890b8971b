// Ticking contracts narrows the exports and the assignment to them, and offers what only ticked ones can undergo.
const boxes = () => [...document.querySelectorAll("[name=ticked]")];

function followTicks() {
  const ids = boxes().filter((box) => box.checked).map((box) => box.value);
  const heading = document.getElementById("chosen");
  if (!heading) return;
  heading.textContent = ids.length ? `${ids.length} of ${heading.dataset.all} ticked` : heading.dataset.all;
  for (const part of document.querySelectorAll("[data-ticked]")) part.hidden = !ids.length;
  document.getElementById("metadata-ids")?.setAttribute("value", ids.join());
  document.getElementById("assign-all").hidden = ids.length > 0;
  for (const link of document.querySelectorAll("[data-export]")) {
    const url = new URL((link.dataset.export ||= link.href));
    if (ids.length) url.searchParams.set("ids", ids.join());
    link.href = url;
  }
}

document.addEventListener("change", ({ target }) => {
  if (target.id === "tick-all") for (const box of boxes()) box.checked = target.checked;
  if (target.type === "checkbox") followTicks();
});
addEventListener("pageshow", followTicks);

// An address that holds only the filters in use is fit to send to a colleague.
document.getElementById("filters")?.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
});
