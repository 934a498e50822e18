// The page for a projector, and for the audience's phones.
import { fill, h, language, setText, t } from "./dom.js";
import { keepOpen, showLines } from "./live.js";

const isProjector = location.pathname === "/screen";
const KEPT_LINES = 300;
const text = h("div", { role: "log" }), state = h("p.hint", { role: "status" });
const page = h("div.words", { tabindex: 0, role: "group", "aria-label": t("Captions", "Sous-titres") }, h("div", text));
const sizeKey = isProjector ? "projector-size" : "phone-size";

function resize(factor) {
  localStorage[sizeKey] = Math.min(Math.max((localStorage[sizeKey] ?? 1) * factor, 0.5), 3);
  page.style.setProperty("--scale", localStorage[sizeKey]);
}

async function explain() {
  const reply = await fetch(isProjector ? "/api/status" : location.pathname).catch(() => null);
  if (reply?.status === 404) fill(text);
  setText(state, reply?.status === 404 ? t("This event has ended.", "Cet événement est terminé.")
    : reply?.status === 401 ? t("Sign in to the console first.", "Connectez-vous d’abord à la console.") : t("Reconnecting…", "Reconnexion…"));
}

document.documentElement.lang = language;
document.body.classList.toggle("projector", isProjector);
fill(document.body, h("main", h("h1.unseen", t("Captions", "Sous-titres")), h("div.bar", state,
  h("button.quiet", { "aria-label": t("A−, smaller", "A−, plus petit"), onclick: () => resize(1 / 1.2) }, "A−"),
  h("button.quiet", { "aria-label": t("A+, larger", "A+, plus grand"), onclick: () => resize(1.2) }, "A+")), page));
resize(1);
if (isProjector) page.onclick = () => document.documentElement.requestFullscreen?.();
const keepAwake = () => navigator.wakeLock?.request().catch(() => {});
document.addEventListener("visibilitychange", keepAwake);
keepAwake();
keepOpen(() => new EventSource(`${location.pathname}/live`), {
  onmessage: (data) => showLines(text, JSON.parse(data), KEPT_LINES),
  onopen: () => setText(state, ""),
  onclose: explain,
});
