// Signing in, the frame around the pages, and moving between them.
import { followGamepad } from "./actions.js";
import { afterPage } from "./after.js";
import { airPage } from "./air.js";
import { beforePage } from "./before.js";
import { api, box, connect, follow, isSpeaking } from "./box.js";
import { ask, button, card, check, field, fill, form, h, hint, input, language, notices, redrawing, reporting, setText, submit, t } from "./dom.js";
import { engineerPage } from "./engineer.js";
import { setMicrophone } from "./sound.js";
import { stylePage } from "./style.js";
import { venuePage } from "./venue.js";
import { wordsPage } from "./words.js";

const PAGES = {
  before: [t("Before", "Avant"), beforePage],
  words: [t("Words", "Mots"), wordsPage],
  style: ["Style", stylePage],
  air: [t("On air", "En ondes"), airPage],
  after: [t("After", "Après"), afterPage],
  venue: [t("Venue", "Salle"), venuePage],
  engineer: [t("Engineer", "Technique"), engineerPage],
  account: [null, accountPage],
};
const ALARMS = {
  audio: "Son", decoder: "Décodeur", captions: "Sous-titres", delay: "Retard", inserter: "Sortie", gamepad: "Manette",
  headset: "Casque", heat: "Chaleur", disk: "Disque", clock: "Horloge", settings: "Réglages", words: "Mots", topic: "Sujet",
  partner: "Liaison", clipping: "Saturation", rate: "Débit", overrun: "Dépassement",
};
const RECORDING = t(
  "While you are on air and not muted, your voice can be recorded on this box, so that it learns to know you. Only you can listen to it.",
  "Quand vous êtes en ondes, hors sourdine, votre voix peut être enregistrée sur ce boîtier pour qu’il apprenne à vous reconnaître. Vous seul pouvez l’écouter.",
);

const otherLanguage = () => h("button.quiet", {
  lang: t("fr", "en"), onclick: () => ((localStorage.language = t("fr", "en")), location.reload()),
}, t("Français", "English"));

function signInPage(needsSetup) {
  const code = location.hash.match(/^#setup=(.*)/)?.[1] ?? "";
  const signIn = async (given) => {
    await api("POST", "session", given);
    if (needsSetup) history.replaceState(null, "", "/");
    location.reload();
  };
  const title = needsSetup ? t("Make the first account", "Créer le premier compte") : t("Sign in", "Se connecter");
  fill(document.body, h("main.gate", h("h1", "captionbox"), card(title, form(signIn,
    needsSetup && field(t("Set-up code", "Code de mise en service"), input("code", { value: code, required: true })),
    field(t("Name", "Nom"), input("name", { required: true, autocomplete: "username", autofocus: true })),
    field(t("Password", "Mot de passe"), input("password", { type: "password", required: true, autocomplete: needsSetup ? "new-password" : "current-password" })),
    needsSetup && hint(t("Ten characters or more. This account is an engineer’s.", "Dix caractères ou plus. Ce sera un compte technique.")),
    submit(title),
  )), otherLanguage(), notices));
}

async function setConsent(may_record) {
  await api("PUT", "consent", { may_record });
  box.user.may_record = may_record;
}

function accountPage() {
  const change = async (given) => (await api("PUT", "password", given), location.reload());
  return h("div.columns",
    card(t("Your voice", "Votre voix"), hint(RECORDING), check(t("Record my voice", "Enregistrer ma voix"), !!box.user.may_record, setConsent)),
    card(t("Password", "Mot de passe"), form(change,
      field(t("Present password", "Mot de passe actuel"), input("old", { type: "password", required: true, autocomplete: "current-password" })),
      field(t("New password", "Nouveau mot de passe"), input("new", { type: "password", required: true, autocomplete: "new-password" })),
      submit(t("Change it", "Le changer")),
    )),
    card("Session", button(t("Sign out", "Se déconnecter"), async () => (sessionStorage.clear(), await api("DELETE", "session"), location.reload()))),
  );
}

function header(links) {
  const tally = h("span.tally", { role: "status" }), recording = h("span.recording", { role: "status" }), name = h("span.name");
  follow("status", (status) => {
    const state = !status.on_air ? (status.practising ? "practice" : "off") : status.muted ? "muted" : status.holds_the_air ? "on" : "standby";
    tally.dataset.state = state;
    setText(tally, {
      on: t("ON AIR", "EN ONDES"), muted: t("ON AIR · MUTED", "EN ONDES · SOURDINE"), standby: t("ON AIR · PARTNER", "EN ONDES · RELÈVE"),
      practice: t("PRACTICE", "EXERCICE"), off: status.muted ? t("OFF AIR · MUTED", "HORS ONDES · SOURDINE") : t("OFF AIR", "HORS ONDES"),
    }[state]);
    setText(recording, !status.recording ? "" : isSpeaking(status) ? t("Recording your voice", "Votre voix est enregistrée") : t("Recording", "Enregistrement"));
    setText(name, status.name);
  });
  return h("header", h("div.brand", h("strong", "captionbox"), name), h("nav", { "aria-label": "Pages" }, links), h("div.corner", recording, tally, otherLanguage()));
}

function alarmStrip() {
  const strip = h("div.alarms", { role: "alert" });
  const draw = redrawing(strip, (alarms, isUp) => isUp
    ? Object.entries(alarms).map(([kind, text]) => h("p", h("strong", t(kind.split(" ")[0], ALARMS[kind.split(" ")[0]] ?? kind)), h("span", { lang: "en" }, text)))
    : h("p", h("strong", t("console", "Console")), t("This page has lost the box, and is trying again. Captions from the box itself go on.", "Cette page a perdu le boîtier et réessaie. Les sous-titres du boîtier continuent.")));
  let isUp = true;
  follow("link", (link) => draw(box.status.alarms, (isUp = link.isUp)));
  follow("status", ({ alarms }) => draw(alarms, isUp));
  return strip;
}

async function start() {
  document.documentElement.lang = language;
  const { user, needs_setup } = await api("GET", "session");
  if (!user) return signInPage(needs_setup);
  box.user = user;
  await connect();
  if (user.role !== "engineer") delete PAGES.engineer;
  const links = Object.entries(PAGES).map(([name, [label]]) => h("a", { href: `#${name}` }, label ?? user.name));
  const main = h("main", { tabindex: -1 });
  fill(document.body, header(links), alarmStrip(), main, notices);

  let leaving = new AbortController();
  const show = reporting(async () => {
    leaving.abort();
    const { signal } = (leaving = new AbortController());
    const name = Object.hasOwn(PAGES, location.hash.slice(1)) ? location.hash.slice(1) : "air";
    const title = PAGES[name][0] ?? user.name;
    links.forEach((each) => each.setAttribute("aria-current", each.hash === `#${name}` && "page"));
    document.title = `${title} · captionbox`;
    box.style = await api("GET", "style").catch(() => box.style ?? { style: { macros: {} }, buttons: {}, inserters: [] });
    const page = await PAGES[name][1](signal);
    if (!signal.aborted) fill(main, h("h1.unseen", title), page).focus({ preventScroll: true });
  });
  addEventListener("hashchange", show);
  if (sessionStorage.microphone) await reporting(setMicrophone)(true);
  await show();
  followGamepad(() => box.style.buttons);
  if (user.may_record === null) {
    const answer = await ask(t("May your voice be recorded?", "Peut-on enregistrer votre voix ?"), RECORDING, [t("No", "Non"), false], [t("Yes", "Oui"), true]);
    await setConsent(answer === true);
  }
}

start().catch((error) => fill(document.body, h("main.gate", h("h1", "captionbox"), h("p.fault", error.message))));
