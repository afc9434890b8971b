// Runs in Label Studio's page, and takes over how its editor sends answers and shows the next sentence.
// It relies on the editor of the version that annotation/studio/embedded.py pins.
(() => {
  const RETRY_MS = 1500;
  const TIMEOUT_MS = 20_000;
  // A press this soon after a sentence appeared was meant for the one before.
  const UNREAD_MS = 250;
  const page = document.currentScript.dataset;
  const notice = document.getElementById("lexiscan-notice");
  const fetchOnce = window.fetch.bind(window);

  let stream; // the editor's link to the server
  let ahead = null; // a promise of the task after the one on screen
  let shownAt = 0;
  let sending = false;

  function tell(text, link) {
    notice.hidden = !text;
    notice.querySelector("span").textContent = text ?? "";
    for (const anchor of notice.querySelectorAll("a")) anchor.hidden = anchor.dataset.name !== link;
  }

  // Every call to the gateway can be repeated safely, so one that fails waits here until it gets through.
  async function persistently(address, options) {
    for (let failed = false; ; failed = true) {
      const response = await fetchOnce(address, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(() => null);
      if (response && response.status !== 401 && response.status < 500) {
        if (failed) tell(null);
        return response;
      }
      const unsaved = sending ? " This answer is not saved yet." : "";
      if (response?.status === 401) tell(`Your login has ended.${unsaved} Keep this tab open, and it goes on once you`, "login");
      else tell(`LexiScan cannot be reached.${unsaved} Keep this tab open: it is trying again.`);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }

  window.fetch = (address, options) =>
    String(address).includes("/studio/api/") ? persistently(address, options) : fetchOnce(address, options);

  async function call(method, path, body = {}) {
    const options = { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
    const response = await persistently(`/studio/api/${path}`, options);
    return { status: response.status, ok: response.ok, body: await response.json().catch(() => ({})) };
  }

  const nextTask = (more = "") => call("POST", `dm/actions?id=next_task&project=${stream.project.id}${more}`);

  // The editor cannot change its labels, so the page starts again when an admin has.
  const labelsChanged = (labels) => labels !== page.labels && (location.reload(), true);

  // The editor draws after each of its actions. `setFlags` is one, so changes made while it reads a flag are drawn once.
  function inOneAction(change) {
    stream.lsf.setFlags({
      get isLoading() {
        change();
        return false;
      },
    });
  }

  // The editor's own way shows a spinner, waits two frames and builds the whole screen anew.
  function show(data) {
    const { lsf, store } = stream;
    inOneAction(() => {
      stream.task = store.taskStore.applyTaskSnapshot(data);
      store.taskStore.setSelected(stream.task);
      lsf.resetState();
      lsf.toggleInterface("postpone", true);
      lsf.assignTask(stream.task);
      lsf.initializeStore({ predictions: data.predictions.map(({ id, result }) => ({ pk: String(id), result })) });
      stream.setAnnotation();
      lsf.setFlags({ noTask: false });
    });
    shownAt = performance.now();
    ahead = nextTask("&ahead=1");
  }

  // `expected` is the id that the server named, and the task fetched ahead serves only if it is that one.
  async function goOn(expected) {
    const ready = await ahead;
    const next = expected && ready?.body.id === expected && ready.body.labels === page.labels ? ready : await nextTask();
    if (next.ok) return labelsChanged(next.body.labels) || show(next.body);
    stream.lsf.setFlags({ noTask: true, isLoading: false });
    if (next.status !== 404) tell(next.body.detail, "reload");
  }

  async function send(annotation, { skipped = false } = {}) {
    if (sending) return;
    const { task } = stream;
    const revised = Boolean(annotation.pk);
    const withdraw = skipped && revised;
    const goOnEditing = () => inOneAction(() => (annotation.submissionStarted = 0));
    if (withdraw && !confirm("Withdraw your answer, and leave this sentence to a colleague?")) return goOnEditing();
    const { result, lead_time } = stream.prepareData(annotation);
    sending = true;
    try {
      // Marks made while the answer is on its way would be lost with the sentence.
      const freeze = setTimeout(() => (stream.root.inert = true), 100);
      const route = revised ? ["PATCH", `annotations/${task.id}`] : ["POST", `tasks/${task.id}/annotations`];
      const saved = await call(...route, { result, lead_time, was_cancelled: skipped, withdraw });
      clearTimeout(freeze);
      stream.root.inert = false;
      if (!saved.ok) {
        goOnEditing();
        return tell(`Not saved. ${saved.body.detail ?? ""}`, saved.status === 400 ? null : "reload");
      }
      tell(null);
      annotation.updatePersonalKey(String(saved.body.id));
      annotation.dropDraft();
      if (revised && !skipped) {
        window.dataManager.invoke("toast", { message: "Your answer was changed.", type: "info" });
        await stream.loadTask(task.id, annotation.pk, true);
      } else if (!labelsChanged(saved.body.labels)) {
        await goOn(saved.body.next);
      }
    } finally {
      sending = false;
    }
  }

  function takeOver(wrapper, editor) {
    stream = wrapper;
    const loadTask = stream.loadTask.bind(stream);
    stream.loadTask = (id, ...more) => (id ? loadTask(id, ...more) : goOn());
    // The side panel only repeats the marks, and is slow to draw.
    window.dataManager.on("labelStudioLoad", (lsf) => lsf.toggleInterface("side-column", false));
    stream.loadUserLabels = async () => {};
    // Its own message for a failure leads to its maker's support.
    stream.showOperationToast = () => {};
    window.dataManager.off("error");
    window.dataManager.on("error", (error) => tell(error.response?.detail ?? "Something went wrong.", "reload"));
    const handlers = {
      submitAnnotation: (_, annotation) => send(annotation),
      updateAnnotation: (_, annotation) => send(annotation),
      skipTask: () => send(stream.currentAnnotation, { skipped: true }),
    };
    for (const [name, handler] of Object.entries(handlers)) {
      editor.off(name);
      editor.on(name, handler);
    }
  }

  let dataManager;
  Object.defineProperty(window, "dataManager", {
    get: () => dataManager,
    set(made) {
      dataManager = made;
      made.on("lsfInit", takeOver);
    },
  });

  // The next sentence comes so fast that a double click, or a key held down, would answer it unseen.
  function ignoreRepeat(event) {
    const answers = event.type === "click"
      ? event.target.closest("[data-testid=bottombar-submit-button], [data-testid=bottombar-skip-button]")
      : (event.ctrlKey || event.metaKey || event.altKey) && ["Enter", " "].includes(event.key);
    if (answers && (sending || event.repeat || event.detail > 1 || performance.now() - shownAt < UNREAD_MS)) {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  }
  window.addEventListener("click", ignoreRepeat, true);
  window.addEventListener("keydown", ignoreRepeat, true);

  // A finger cannot drag a mark, so words that are selected first take the label that is pressed next.
  let selected = null;
  window.addEventListener("pointerdown", (event) => {
    const selection = getSelection();
    const inSentence = !selection.isCollapsed && selection.anchorNode.parentElement?.closest(".lexiscan-sentence");
    selected = inSentence && event.target.closest(".lsf-label") ? selection.getRangeAt(0).cloneRange() : null;
  }, true);
  window.addEventListener("click", () => {
    if (!selected) return;
    getSelection().removeAllRanges();
    getSelection().addRange(selected);
    selected = null;
    const sentence = document.querySelector(".lexiscan-sentence .lsf-htx-richtext");
    for (const type of ["mouseup", "click"]) sentence.dispatchEvent(new MouseEvent(type, { bubbles: true }));
  });
  document.getElementById("lexiscan-remove")?.addEventListener("click", () => stream.currentAnnotation.deleteSelectedRegions());
})();
