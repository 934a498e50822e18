// The frame around the console's pages.
import { followGamepad } from "./actions.js";
import { afterPage } from "./after.js";
import { airPage } from "./air.js";
import { session } from "./api.js";
import { beforePage } from "./before.js";
import { api, box, connect, follow, isSpeaking } from "./box.js";
import { ask, button, card, check, field, fill, form, h, hint, input, language, notices, redrawing, reporting, setText, submit, t } from "./dom.js";
import { engineerPage } from "./engineer.js";
import { followPages, otherLanguage, showFailure, signInPage } from "./frame.js";
import { ALARMS, inFrench } from "./french.js";
import { recordingsPage } from "./recordings.js";
import { setMicrophone } from "./sound.js";
import { stylePage } from "./style.js";
import { padCard } from "./unit.js";
import { venuePage } from "./venue.js";
import { wordsPage } from "./words.js";

const PAGES = {
  before: [t("Before", "Avant"), beforePage],
  words: [t("Words", "Mots"), wordsPage],
  style: ["Style", stylePage],
  air: [t("On air", "En ondes"), airPage],
  after: [t("After", "Après"), afterPage],
  recordings: [t("Repeats", "Reprises"), recordingsPage],
  venue: [t("Venue", "Salle"), venuePage],
  engineer: [t("Engineer", "Technique"), engineerPage],
};
const RECORDING = t(
  "While you are on air and not muted, your voice can be recorded on this box, so that it learns to know you. Only you can listen to it here. If the box is set to, it also sends the recordings to your organisation’s server.",
  "Quand vous êtes en ondes, hors sourdine, votre voix peut être enregistrée sur ce boîtier pour qu’il apprenne à vous reconnaître. Vous seul pouvez l’écouter ici. Si le boîtier est réglé ainsi, il envoie aussi les enregistrements au serveur de votre organisation.",
);

async function setConsent(may_record) {
  await api("PUT", "consent", { may_record });
  box.user.may_record = may_record;
}

async function accountPage(signal) {
  const change = async (given) => (await api("PUT", "password", given), location.reload());
  return h("div.columns",
    card(t("Your voice", "Votre voix"), hint(RECORDING), check(t("Record my voice", "Enregistrer ma voix"), !!box.user.may_record, setConsent)),
    card(t("Password", "Mot de passe"), form(change,
      field(t("Present password", "Mot de passe actuel"), input("old", { type: "password", required: true, autocomplete: "current-password" })),
      field(t("New password", "Nouveau mot de passe"), input("new", { type: "password", required: true, minlength: 10, autocomplete: "new-password" })),
      submit(t("Change it", "Le changer")),
    )),
    await padCard(signal),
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
    ? Object.entries(alarms).map(([kind, text]) => h("p", h("strong", t(kind.split(" ")[0], ALARMS[kind.split(" ")[0]] ?? kind)), t(text, inFrench(text)) === text ? h("span", { lang: "en" }, text) : inFrench(text)))
    : h("p", h("strong", t("console", "Console")), t("This page has lost the box, and is trying again. Captions from the box itself go on.", "Cette page a perdu le boîtier et réessaie. Les sous-titres du boîtier continuent.")));
  let isUp = true;
  follow("link", (link) => draw(box.status.alarms, (isUp = link.isUp)));
  follow("status", ({ alarms }) => draw(alarms, isUp));
  return strip;
}

function eventStrip() {
  const strip = h("div.event", { role: "status" });
  const draw = redrawing(strip, (name) => name && h("p",
    t(`The event “${name}” is still open: all that is captioned is private. `, `L’événement « ${name} » est toujours ouvert : tout ce qui est sous-titré est privé. `),
    h("a", { href: "#venue" }, t("Go to the event", "Voir l’événement"))));
  follow("status", ({ event }) => draw(event));
  return strip;
}

async function start() {
  document.documentElement.lang = language;
  const { user, needs_setup } = await api("GET", "session");
  if (!user) return signInPage(needs_setup);
  [box.user, session.isOpen] = [user, true];
  await connect();
  if (user.role !== "engineer") delete PAGES.engineer;
  const { links, main, show } = followPages({ ...PAGES, account: [user.name, accountPage] }, "air", async () => {
    box.style = await api("GET", "style").catch(() => box.style ?? { style: { macros: {} }, buttons: {}, inserters: [] });
  });
  fill(document.body, header(links), alarmStrip(), eventStrip(), main, notices);
  if (sessionStorage.microphone) await reporting(setMicrophone)(true);
  await show();
  followGamepad(() => box.style.buttons);
  if (user.may_record === null) {
    const answer = await ask(t("May your voice be recorded?", "Peut-on enregistrer votre voix ?"), RECORDING, [t("No", "Non"), false], [t("Yes", "Oui"), true]);
    await setConsent(answer === true);
  }
}

start().catch(showFailure);
