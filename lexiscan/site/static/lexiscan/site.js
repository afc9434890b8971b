// Parts of a page that are marked data-live follow the server, so that progress shows without a reload.
const REFRESH_MS = 3000;

async function refreshLiveParts() {
  const response = await fetch(location.href);
  if (!response.ok || response.redirected) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of document.querySelectorAll("[data-live]")) {
    const next = fresh.getElementById(part.id);
    const inUse = part.querySelector(":focus-visible, :active, [type=checkbox]:checked") || !getSelection().isCollapsed;
    if (next && !inUse && next.textContent !== part.textContent) part.replaceWith(next);
  }
}

async function follow() {
  if (!document.hidden) await refreshLiveParts().catch(() => {});
  setTimeout(follow, REFRESH_MS);
}

if (document.querySelector("[data-live]")) setTimeout(follow, REFRESH_MS);

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// A login changes the session and uses up its link or code, so a second click could only undo the first.
for (const form of document.querySelectorAll("form[data-once]")) {
  let sentAt = -Infinity;
  form.addEventListener("submit", (event) => {
    if (event.timeStamp - sentAt < 5000) event.preventDefault();
    else sentAt = event.timeStamp;
  });
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const source = document.querySelector(button.dataset.copy);
  if (source.select) source.select();
  else getSelection().selectAllChildren(source);
  // The clipboard API is missing on plain HTTP, which a team's own network may well use.
  if (document.execCommand("copy")) button.textContent = "Copied";
});

// On a narrow screen the pages are listed in a strip that scrolls.
const currentTab = document.querySelector(".tabs [aria-current]");
if (currentTab) currentTab.parentElement.scrollLeft = currentTab.offsetLeft - 60;
