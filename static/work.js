// Saves a generated form as it is typed, and adds its rows in place. What the
// server has not yet acknowledged stays in the tab's own storage.
(() => {
  "use strict";
  const REVISION = "~revision", CSRF = "~csrf", ACTION = "~do";

  // Any answer to a submitted form holds or has stored its values. Coming back from no answer does not.
  const cameBack = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
  if (sessionStorage.ketchSent && !cameBack) sessionStorage.removeItem(sessionStorage.ketchSent);
  sessionStorage.removeItem("ketchSent");
  document.querySelector("form[action$='/logout']")?.addEventListener("submit", () => sessionStorage.clear());

  const form = () => document.querySelector("#work");
  if (!form()) return;
  const address = form().getAttribute("action");
  const unsent = `ketch ${form().dataset.reader} ${address}`;
  const control = (name) => form().querySelector(`[name="${name}"]`);
  const autosaves = () => form().dataset.keep === "server";
  const say = (status, alert = "") => {
    document.querySelector("#work-status").textContent = status;
    document.querySelector("#work-alert").textContent = alert;
  };
  const typed = () => [...new FormData(form())].filter(([name, value]) => typeof value === "string" && name !== CSRF);
  const body = (entries) => {
    const data = new FormData();
    [[CSRF, control(CSRF).value], ...entries].forEach((entry) => data.append(...entry));
    return data;
  };
  const parse = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

  function remember() {
    if (!form().dataset.keep) return sessionStorage.removeItem(unsent);
    try {
      sessionStorage.setItem(unsent, JSON.stringify(typed()));
    } catch {
      // A form too large for the storage is still saved on the server.
    }
  }

  // Requests take turns, so that each carries the revision that the last one returned.
  let dirty = false, timer, pending = 0, turn = Promise.resolve();
  const inTurn = (work) => (pending++, (turn = turn.then(work).finally(() => pending--)));

  async function save() {
    if (!dirty || !autosaves()) return;
    dirty = false;
    try {
      const response = await fetch(address, { method: "POST", body: body(typed()), headers: { "HX-Request": "true" } });
      if (response.status >= 500) throw new Error();
      const answer = (await parse(response)).body.textContent;
      if (response.ok) {
        control(REVISION).value = answer;
        dirty ? remember() : (sessionStorage.removeItem(unsent), say("Draft saved"));
      } else {
        say("", `Not saved. ${answer} What you typed is still here; press Save to see what you can do.`);
      }
    } catch {
      dirty = true;
      say("", "Not saved yet, as the server does not answer. Keep this tab open: it will go on trying.");
      saveSoon(3000);
    }
  }
  function saveSoon(delay) {
    clearTimeout(timer);
    timer = setTimeout(() => inTurn(save), delay);
  }

  document.addEventListener("input", ({ target }) => {
    if (target.id === "open-next") return void (localStorage.ketchOpenNext = target.checked);
    if (target.form !== form() || target.type === "file") return;
    dirty = true;
    remember();
    if (!autosaves()) return;
    document.querySelector("#work-status").textContent = "Saving…";
    saveSoon(500);
  });
  document.addEventListener("visibilitychange", () => document.hidden && inTurn(save));

  // exchange posts the form and puts the answer's in its place. It reports whether there was one.
  async function exchange(data) {
    const area = document.querySelector("#work-area");
    area.inert = true;
    const page = await fetch(address, { method: "POST", body: data }).then(parse, () => null);
    const fresh = page?.querySelector("#work-area");
    area.inert = false;
    if (!fresh) return false;
    area.replaceWith(fresh);
    dirty = false;
    autosaves() ? sessionStorage.removeItem(unsent) : remember();
    htmx.process(fresh);
    fresh.dispatchEvent(new Event("htmx:load", { bubbles: true }));
    fresh.querySelector("[autofocus]")?.focus();
    recallOpenNext();
    return true;
  }

  function refuseLargeFile() {
    const limit = Number(form().dataset.largestFile);
    const field = [...form().querySelectorAll("[type=file]")].find((input) => input.files[0]?.size > limit);
    if (!field) return false;
    say("", `${field.files[0].name} is larger than the limit of ${limit >> 20} MB.`);
    field.value = "";
    return true;
  }

  // Any form of the page waits for the draft to be saved, so that a hand-over carries the last word typed.
  let released;
  document.addEventListener("submit", (event) => {
    const { target, submitter } = event;
    const own = target === form();
    const submit = () => setTimeout(() => ((released = target), target.requestSubmit(submitter)));
    if (own && refuseLargeFile()) return event.preventDefault();
    if (released !== target && own && submitter?.name === ACTION) {
      event.preventDefault();
      inTurn(async () => target.isConnected && ((await exchange(new FormData(target, submitter))) || submit()));
    } else if (released !== target && (pending || (dirty && !own && autosaves()))) {
      event.preventDefault();
      inTurn(save).then(submit);
    } else if (own) {
      clearTimeout(timer);
      dirty = false;
      sessionStorage.ketchSent = unsent;
    }
    released = null;
  }, { capture: true });

  document.addEventListener("keydown", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    if (event.key === "Enter") form().querySelector(`.submit [value=complete]`)?.click();
    if (event.key !== "s" || !autosaves()) return;
    event.preventDefault();
    dirty = true;
    inTurn(save);
  });

  function recallOpenNext() {
    const box = document.querySelector("#open-next");
    if (box) box.checked = localStorage.ketchOpenNext === "true";
  }
  recallOpenNext();

  const left = sessionStorage.getItem(unsent);
  if (left) inTurn(() => exchange(body(JSON.parse(left))));
})();
