// Parts of a page that are marked data-live follow the server, so that progress shows without a reload.
const REFRESH_MS = 3000;

async function refreshLiveParts() {
  const response = await fetch(location.href);
  if (!response.ok || response.redirected) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of document.querySelectorAll("[data-live]")) {
    const next = fresh.getElementById(part.id);
    const inUse = part.querySelector(":focus-visible, :active") || !getSelection().isCollapsed;
    if (next && !inUse && next.textContent !== part.textContent) part.replaceWith(next);
  }
}

async function follow() {
  if (!document.hidden) await refreshLiveParts().catch(() => {});
  setTimeout(follow, REFRESH_MS);
}

if (document.querySelector("[data-live]")) setTimeout(follow, REFRESH_MS);
