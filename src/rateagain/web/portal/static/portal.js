// Every page works without this script. With it, an answer changes only the parts that it affects.

const announcement = document.getElementById("announcement");
const failure = document.getElementById("failure");
const PATIENCE_MS = 15000;

// Answers go one at a time, so they are saved, and shown, in the order they were given.
let queue = Promise.resolve();
// The latest answer, if its fate is unknown. Giving it again reuses its id, so it counts once.
let unconfirmed = null;

async function fetchFragments(address, body) {
  const response = await fetch(address, {
    method: body ? "POST" : "GET",
    body,
    headers: { "X-Fragments": "yes" },
    signal: AbortSignal.timeout(PATIENCE_MS),
  }).catch((cause) => {
    throw new Error("We cannot be reached. Check your connection and try again.", { cause });
  });
  if (response.redirected) location.assign(response.url);
  const text = await response.text();
  if (!response.ok) {
    const isOurs = response.headers.get("Content-Type")?.startsWith("text/plain");
    throw new Error(isOurs ? text : "Please try again shortly.");
  }
  const template = document.createElement("template");
  template.innerHTML = text;
  failure.textContent = "";
  return template.content;
}

// Focus stays in the same place: on the same button of the form that now stands there.
function swap(old, fresh) {
  const focused = old.contains(document.activeElement) && document.activeElement;
  const place = [...old.querySelectorAll("form")].indexOf(focused?.form);
  fresh.classList.add("fresh");
  old.replaceWith(fresh);
  if (!focused) return;
  const controls = [...(fresh.querySelectorAll("form")[place]?.elements ?? [])];
  const twin = controls.find((each) => each.name === focused.name && each.value === focused.value);
  (twin ?? fresh.querySelector("[tabindex='-1']"))?.focus({ preventScroll: true });
}

function showRating(item, rating) {
  for (const form of document.querySelectorAll("form.rating")) {
    if (form.dataset.item !== item) continue;
    const held = form.contains(document.activeElement);
    form.classList.toggle("is-rated", rating !== "");
    for (const button of form.querySelectorAll("[aria-pressed]")) {
      button.setAttribute("aria-pressed", rating !== "" && Number(button.value) === Number(rating));
    }
    if (form.elements.slider && rating !== "") form.elements.slider.value = rating;
    if (form.elements.slider) showReading(form, rating);
    // "Remove" has just hidden itself.
    if (held && rating === "") form.querySelector(".levels button:last-child").focus();
  }
}

function showReading(form, value) {
  form.querySelector(".reading").textContent = value && Number(Number(value).toFixed(1));
}

async function send(form, body) {
  const meaning = ["item", "answer", "slider"].map((name) => body.get(name)).join("\n");
  const nonce = crypto.getRandomValues(new BigUint64Array(1))[0].toString(16);
  if (unconfirmed?.meaning !== meaning) unconfirmed = { meaning, nonce };
  body.set("nonce", unconfirmed.nonce);
  if (document.querySelector("#suggestions section")) {
    body.set("showing", document.querySelector("#stage [data-keys]")?.dataset.item ?? "");
  }
  try {
    const [outcome, ...fragments] = (await fetchFragments("/rate", body)).children;
    unconfirmed = null;
    if ("rating" in outcome.dataset) showRating(body.get("item"), outcome.dataset.rating);
    for (const fresh of fragments) {
      const old = document.getElementById(fresh.id);
      if (old) swap(old, fresh);
    }
    if (body.has("advance")) history.replaceState(null, "", "/");
    announcement.textContent = outcome.textContent;
  } catch (error) {
    failure.textContent = `Your answer ${error.cause ? "may not have been" : "was not"} saved. ${error.message}`;
  } finally {
    form.removeAttribute("aria-busy");
  }
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.getAttribute("action") !== "/rate") return;
  event.preventDefault();
  // Until the next work is on show, there is nothing more to answer.
  if (form.elements.advance && form.hasAttribute("aria-busy")) return;
  form.setAttribute("aria-busy", "true");
  const body = new URLSearchParams(new FormData(form, event.submitter));
  queue = queue.then(() => send(form, body));
});

async function explain(link) {
  try {
    const dialog = (await fetchFragments(link.href)).querySelector("dialog");
    document.querySelector("dialog")?.remove();
    dialog.addEventListener("close", () => dialog.remove());
    document.body.append(dialog);
    dialog.showModal();
  } catch (error) {
    failure.textContent = error.message;
  }
}

document.addEventListener("click", (event) => {
  // The second half of a double click would land on the next work, unseen.
  if (event.detail > 1 && event.target.closest(".rating button")) event.preventDefault();
  if (event.target.matches("dialog")) event.target.close();
  const why = event.target.closest("a.why");
  if (why && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    queue = queue.then(() => explain(why));
  }
});

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=range]), textarea, select");
  const isChord = event.ctrlKey || event.metaKey || event.altKey;
  const isOn = "keysOn" in document.body.dataset && !document.querySelector("dialog[open]");
  if (!isOn || isTyping || isChord || event.repeat) return;
  const key = CSS.escape(event.key.toLowerCase());
  const button = document.querySelector(`[data-keys] [data-key="${key}"]`);
  if (button?.offsetParent) {
    event.preventDefault();
    button.click();
  }
});

document.addEventListener("input", ({ target }) => {
  if (target.name === "slider") showReading(target.form, target.value);
});

// Safari draws nothing of the stylesheet's card on a broken image.
function showPlacard(image) {
  const placard = Object.assign(document.createElement("span"), { className: "placard" });
  Object.assign(placard.dataset, { title: image.alt, initial: image.dataset.initial });
  image.parentElement.setAttribute("aria-hidden", "true");
  image.replaceWith(placard);
}
document.addEventListener("error", ({ target }) => target.matches?.(".frame img") && showPlacard(target), true);
for (const image of document.querySelectorAll(".frame img")) {
  if (image.complete) image.decode().catch(() => image.isConnected && showPlacard(image));
}

// A private link keeps its secret after the #, which browsers send to no server and no log.
function takePrivateLink() {
  const field = document.getElementById("arriving-link");
  if (!field || location.hash.length < 20) return; // A shorter one is a place on the page.
  field.value = location.hash;
  field.closest(".field").hidden = true;
  history.replaceState(null, "", location.pathname);
  if (field.form.hasAttribute("data-sends-itself")) field.form.requestSubmit();
}
takePrivateLink();
addEventListener("hashchange", takePrivateLink);

const privateLink = document.getElementById("private-link");
privateLink?.addEventListener("focus", () => privateLink.select());
