// Sends dropped files a few at a time, so that any number can go and a failure costs only its own batch.
const BATCH_FILES = 25;
const BATCH_BYTES = 16e6;
const REFUSALS_LISTED = 500;
const LITTER = /(^|\/)(\.[^/]*|~\$[^/]*|__MACOSX|Thumbs\.db|desktop\.ini)(\/|$)/i;

const form = document.getElementById("upload");
const panel = document.getElementById("sending");
const resendAll = document.getElementById("resend-all");
const waiting = [];
const refusals = new Set();
const counts = { accepted: 0, duplicate: 0, files: 0, sent: 0, bytes: 0, sentBytes: 0 };
let busy = false;

const weight = (items) => items.reduce((sum, { file }) => sum + (file?.size ?? 0) + 1, 0);
const number = (count) => count.toLocaleString("en");

function show(bytesUnderWay = 0, storing = false) {
  panel.hidden = false;
  const progress = `${number(counts.sent)} of ${number(counts.files)} sent`;
  document.getElementById("sending-title").textContent = !busy
    ? "Upload finished"
    : `${storing ? "Storing" : "Uploading"}: ${progress}. Keep this page open.`;
  panel.querySelector("progress").value = (counts.sentBytes + bytesUnderWay) / (counts.bytes || 1);
  const unlisted = refusals.size > REFUSALS_LISTED ? ` The first ${REFUSALS_LISTED} are listed.` : "";
  document.getElementById("tally").textContent =
    `${number(counts.accepted)} added, ${number(counts.duplicate)} already here, ${number(refusals.size)} failed.${unlisted}`;
  resendAll.hidden = refusals.size < 2;
}

function refuse(item, name, reason) {
  const row = document.getElementById("refusal").content.firstElementChild.cloneNode(true);
  [row.cells[0].textContent, row.cells[1].textContent] = [name, reason];
  row.querySelector("button").addEventListener("click", () => resend([item]));
  refusals.add({ item, row });
  if (refusals.size <= REFUSALS_LISTED) document.getElementById("refusals").append(row);
}

function resend(items) {
  const again = new Set(items);
  for (const refusal of refusals) {
    if (again.has(refusal.item)) {
      refusal.row.remove();
      refusals.delete(refusal);
    }
  }
  add([...again]);
}

function post(batch) {
  const body = new FormData(form);
  for (const [name, value] of batch[0].metadata) body.set(name, value);
  for (const { file, name } of batch) {
    body.append("file", file);
    body.append("name", name);
  }
  // Only XMLHttpRequest tells how much has been sent.
  const request = new XMLHttpRequest();
  request.upload.onprogress = ({ loaded, total }) => show((weight(batch) * loaded) / total, loaded === total);
  request.open("POST", form.action);
  request.responseType = "json";
  request.send(body);
  return new Promise((resolve) => (request.onloadend = () => resolve(request)));
}

function reasonFor({ status, response, responseURL }) {
  if (response?.error) return response.error;
  if (status === 0) return "The connection was lost, or the file was moved or changed after you chose it.";
  if (status === 413) return "The file is larger than this server accepts.";
  if (responseURL !== form.action || status === 403 || status === 404) return "Log in as an admin in another tab, reload this page, and send it again.";
  return `The server could not take it (error ${status}).`;
}

async function send(batch) {
  const readable = batch.filter(({ file }) => file);
  for (const item of batch) if (!item.file) refuse(item, item.name, "Your browser could not open it.");
  const request = readable.length && (await post(readable));
  readable.forEach((item, index) => {
    const intakes = request.status === 200 && request.response?.files[index];
    if (!intakes) return refuse(item, item.name, reasonFor(request));
    if (!intakes.length) return refuse(item, item.name, "No contracts were found in it.");
    for (const { name, outcome, error } of intakes) {
      if (outcome === "refused") refuse(item, name, error);
      else counts[outcome]++;
    }
  });
}

async function add(items) {
  // A file keeps the deal, folder and tags that stood in the form when it was added.
  const metadata = ["deal", "folder", "tags"].map((name) => [name, form.querySelector(`[name=${name}]`).value]);
  for (const item of items) waiting.push({ ...item, metadata });
  counts.files += items.length;
  counts.bytes += weight(items);
  if (busy) return;
  busy = true;
  while (waiting.length) {
    show();
    const batch = [waiting.shift()];
    while (waiting[0]?.metadata === batch[0].metadata && batch.length < BATCH_FILES && weight([...batch, waiting[0]]) < BATCH_BYTES) batch.push(waiting.shift());
    await send(batch);
    counts.sent += batch.length;
    counts.sentBytes += weight(batch);
  }
  busy = false;
  show();
}

const withoutLitter = (items) => items.filter(({ name }) => !LITTER.test(name.split("/").slice(1).join("/")));

async function filesUnder(entry) {
  const name = entry.fullPath.slice(1);
  try {
    if (entry.isFile) return [{ name, file: await new Promise((...ends) => entry.file(...ends)) }];
    const [reader, found] = [entry.createReader(), []];
    // A folder gives its entries a hundred at a time.
    for (let more; (more = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
      found.push(await Promise.all(more.map(filesUnder)));
    }
    return found.flat(2);
  } catch {
    return [{ name, file: null }];
  }
}

document.addEventListener("dragover", (event) => {
  if (event.target.type === "file") return;
  event.preventDefault();
  form.classList.add("over");
});
document.addEventListener("dragleave", () => form.classList.remove("over"));
document.addEventListener("drop", async (event) => {
  if (event.target.type === "file") return;
  event.preventDefault();
  form.classList.remove("over");
  const dropped = [...event.dataTransfer.items].filter(({ kind }) => kind === "file").map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry ? filesUnder(entry) : [{ name: file.name, file }];
  });
  if (dropped.length) add(withoutLitter((await Promise.all(dropped)).flat()));
});

form.addEventListener("click", ({ target }) => document.getElementById(target.dataset.opens)?.click());
function takeChosen() {
  for (const input of form.querySelectorAll("[type=file]")) {
    if (input.files.length) add(withoutLitter([...input.files].map((file) => ({ file, name: file.webkitRelativePath || file.name }))));
    input.value = "";
  }
}

form.addEventListener("change", takeChosen);
form.addEventListener("submit", (event) => event.preventDefault());
takeChosen();
resendAll.addEventListener("click", () => resend([...refusals].map(({ item }) => item)));
addEventListener("beforeunload", (event) => busy && event.preventDefault());
