// Pieces that several pages show.
import { api, box, follow, isSpeaking } from "./box.js";
import { button, h, setText, t } from "./dom.js";

const TOPICS = {
  economy: "économie", world: "monde", regional: "régional", sports: "sport", weather: "météo", traffic: "circulation",
  "hockey-play": "hockey-jeu", "hockey-intermission": "hockey-entracte", parliament: "parlement",
};
export const topicName = (topic) => t(topic, TOPICS[topic] ?? topic);
export const topicChoices = (none) => [["", none], ...box.status.topics.map((topic) => [topic, topicName(topic)])];
export const spokenLanguage = () => (box.status.language === "en" ? "en" : "fr");

export function seatButton(signal) {
  const isSeated = () => box.status.respeaker === box.user.name;
  const element = button("", () => api(isSeated() ? "DELETE" : "POST", "seat"));
  follow("status", () => setText(element, isSeated() ? t("I am leaving the box’s microphone", "Je quitte le micro du boîtier") : t("I am at the box’s microphone", "Je suis au micro du boîtier")), signal);
  return element;
}

export function levelMeter(signal) {
  const meter = h("meter", { min: -60, max: 0, low: -40, high: -6, optimum: -20, "aria-label": t("Level", "Niveau") });
  const figure = h("span");
  follow("status", ({ level_dbfs }) => {
    meter.value = level_dbfs;
    setText(figure, level_dbfs < -60 ? "—" : `${level_dbfs} dB`);
  }, signal);
  return h("div.level", meter, figure);
}

// On air, the bytes that went out; off air, what the speaker's own words would have drawn.
export function viewerScreen(signal) {
  const rows = h("pre"), label = h("span.tag"), shown = {};
  const screen = h("div.screen", { role: "group", "aria-label": t("Viewer’s screen", "Écran du téléspectateur") }, label, rows);
  function draw() {
    const { on_air, practising } = box.status;
    const state = (on_air ? shown.screen : isSpeaking(box.status) && shown.own) || { rows: [], base_row: 15 };
    setText(rows, state.rows.join("\n"));
    screen.dataset.position = state.base_row > 13 ? "normal" : state.base_row > 5 ? "lifted" : "top";
    setText(label, on_air ? t("Viewer’s screen", "Écran du téléspectateur") : practising ? t("Practice", "Exercice")
      : isSpeaking(box.status) ? t("Preview", "Aperçu") : t("Take a microphone for a preview", "Prenez un micro pour avoir l’aperçu"));
  }
  for (const kind of ["screen", "own", "status"]) follow(kind, (message) => ((shown[kind] = message), draw()), signal);
  return screen;
}
