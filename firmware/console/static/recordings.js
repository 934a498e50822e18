// Captions for a recording: by the best passes, or from a script.
import { api } from "./box.js";
import { card, check, field, fill, form, h, hint, link, redrawing, row, select, setText, submit, t } from "./dom.js";
import { spokenLanguage } from "./parts.js";

const LOOK_EVERY_MS = 1500;
const RATES = [180, 150, 130];

function stateOf({ state, share }) {
  return {
    working: share === null ? t("Working…", "En cours…") : `${t("Working:", "En cours :")} ${Math.floor(100 * share)} %`,
    waiting: t("Waiting until the box is off air", "En attente de la fin de la diffusion"),
    done: t("Done", "Terminé"),
    failed: t("Failed", "Échec"),
  }[state];
}

function jobs(signal) {
  const list = h("div.stack"), states = new Map();
  const draw = redrawing(list, (listed) => listed.length ? listed.map(({ id, name, script, message, formats }) => {
    const remove = async () => (await api("DELETE", `recordings/${id}`), refresh());
    const downloads = formats.map((format) => link(`.${format}`, `/api/recordings/${id}?format=${format}`));
    states.set(id, h("p.hint"));
    return h("div.stack", { role: "group", "aria-label": name }, h("h3", name, script && ` · ${script}`), states.get(id), message && h("p.lines", { lang: "en" }, message),
      row(downloads, h("button.quiet", { "aria-label": `${t("Remove", "Retirer")} ${name}`, onclick: remove }, t("Remove", "Retirer"))));
  }) : hint(t("There are none yet.", "Il n’y en a pas encore.")));
  async function refresh() {
    const listed = await api("GET", "recordings");
    draw(listed.map(({ state, share, ...lasting }) => lasting));
    for (const job of listed) setText(states.get(job.id), stateOf(job));
  }
  const timer = setInterval(() => refresh().catch(() => {}), LOOK_EVERY_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  return { element: card(t("Captions", "Sous-titres"), list), refresh };
}

export async function recordingsPage(signal) {
  const scripts = await api("GET", "scripts"), made = jobs(signal), sending = h("p", { role: "status" }), start = submit(t("Caption it", "Sous-titrer"));
  const rate = select("rate", [["", t("Every word", "Tous les mots")], ...RATES.map((each) => [each, t(`${each} words a minute`, `${each} mots par minute`)])]);
  let programme = true;
  async function send({ file, ...choices }, element) {
    const chosen = Object.fromEntries(Object.entries(choices).filter(([, value]) => value));
    start.disabled = true;
    setText(sending, t("Sending…", "Envoi…"));
    await api("POST", "recordings", file, { ...chosen, name: file.name.slice(-100), programme }).finally(() => (fill(sending), (start.disabled = false)));
    element.elements.file.value = "";
    await made.refresh();
  }
  rate.disabled = true;
  await made.refresh();
  return h("div.columns", card(t("Recording", "Enregistrement"), form(send,
    field(t("An audio or video file", "Un fichier audio ou vidéo"), h("input", { name: "file", type: "file", required: "" })),
    field(t("Language spoken", "Langue parlée"), select("language", [["fr", "Français"], ["en", "English"], ["auto", t("Either", "L’une ou l’autre")]], spokenLanguage())),
    field(t("Script", "Texte"), select("script", [["", t("None: recognise it as well as possible", "Aucun : reconnaître au mieux")], ...scripts.map(({ id, name }) => [id, name])], "", (id) => (rate.disabled = !id))),
    field(t("Shorten the script to", "Abréger le texte à"), rate),
    check(t("Mark speakers and sounds", "Indiquer les locuteurs et les sons"), programme, (isOn) => (programme = isOn)),
    row(start), sending),
  hint(t("It uses the chosen topic. Add scripts under Before. The work waits whenever the box is on air.", "Le sujet choisi s’applique. Ajoutez les textes sous Avant. Le travail attend tant que le boîtier est en ondes."))),
  made.element);
}
