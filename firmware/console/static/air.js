// On air: the viewer's screen, the words, the figures, the actions, the script and the team.
import { AIR, EVERY_ACTION, GROUPS, TURNS, keyLabel, macroActions } from "./actions.js";
import { act, api, box, follow, isSpeaking, mySeat } from "./box.js";
import { button, card, check, clock, decimal, field, fill, form, h, hint, input, redrawing, reporting, row, select, setText, submit, t } from "./dom.js";
import { showLines } from "./live.js";
import { levelMeter, seatButton, topicName, viewerScreen } from "./parts.js";

const LONG_TURN_S = 20 * 60;
const NEXT_LINE = "ArrowRight";
const script = { id: "", at: 0 }; // kept while other pages are visited

function actionButton([action, label, key]) {
  const shortcut = key && (/^[A-Z]$/.test(key) ? `Shift+${key}` : key);
  return h("button.key", { "data-action": action, "aria-keyshortcuts": shortcut, onclick: () => act(action) }, label, key && h("kbd", { "aria-hidden": "true" }, keyLabel(key)));
}

function words(signal) {
  const aired = h("div", { role: "log", "aria-live": "off" }), own = h("div"), guess = h("p.guess");
  const panel = h("div.words", { role: "group", tabindex: 0, "aria-label": t("Latest words", "Derniers mots") }, h("div", aired, own, guess));
  follow("text", (text) => showLines(aired, text), signal);
  follow("own", (text) => showLines(own, text), signal);
  follow("guess", ({ text }) => setText(guess, text), signal);
  follow("status", (status) => (own.hidden = !(aired.hidden = !status.on_air && isSpeaking(status))), signal);
  return panel;
}

function figures(signal) {
  const tiles = [
    [t("Delay", "Retard"), ({ delay_s }) => (delay_s == null ? "—" : `${decimal(delay_s)} s`), ({ delay_s }) => delay_s > 3],
    [t("Words a minute", "Mots par minute"), (status) => status.words_a_minute, ({ alarms }) => "rate" in alarms],
    [t("Turn", "Tour"), ({ on_air, team }) => (on_air ? clock(team.turn_s) : "—"), ({ on_air, team }) => on_air && team.turn_s > LONG_TURN_S],
    [t("Language", "Langue"), (status) => status.language.toUpperCase()],
    [t("Topic", "Sujet"), ({ topic }) => (topic ? topicName(topic) : "—"), ({ alarms }) => "topic" in alarms],
  ].map(([label, figure, isHigh]) => {
    const value = h("dd");
    follow("status", (status) => (setText(value, figure(status)), value.classList.toggle("high", !!isHigh?.(status))), signal);
    return h("div", h("dt", label), value);
  });
  return h("dl.figures", h("div.wide", h("dt", t("Level", "Niveau")), h("dd", levelMeter(signal))), tiles);
}

function typing() {
  const line = input("text", { maxlength: 490, required: true, "aria-keyshortcuts": "/" });
  const sending = (prefix) => async () => {
    const text = line.value.trim();
    if (text) await act(`text:${prefix}${text}`);
    if (line.value.trim() === text) line.value = "";
  };
  const element = form(sending(""), row(
    field(t("Type a line ( / to start, Esc to leave)", "Taper une ligne ( / pour entrer, Échap pour sortir)"), line),
    submit(t("Send", "Envoyer")), button(t("As a correction", "En correction"), sending("-- ")),
  ));
  element.className = "typing";
  return { element, line };
}

async function prompter() {
  const scripts = await api("GET", "scripts"), list = h("ol.script", { tabindex: 0, "aria-label": t("Lines", "Lignes") });
  let lines = [];
  function mark(at) {
    script.at = at;
    list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const item = list.children[at];
    item?.setAttribute("aria-current", "step");
    list.scrollTop = item ? item.offsetTop - list.clientHeight / 3 : 0;
  }
  async function load(id, at = 0) {
    lines = (script.id = id) ? await api("GET", `scripts/${id}`) : [];
    fill(list, lines.map((line, number) => h("li", { onclick: () => mark(number) }, line)));
    list.hidden = !lines.length;
    mark(at);
  }
  async function sendNext() {
    const at = script.at;
    if (!lines[at]) return;
    mark(at + 1);
    await act(`text:${lines[at]}`).catch((error) => (mark(at), Promise.reject(error)));
  }
  await load(scripts.some(({ id }) => String(id) === script.id) ? script.id : "", script.at);
  const choices = [["", "—"], ...scripts.map(({ id, name }) => [String(id), name])];
  const element = card(t("Script", "Texte préparé"), row(
    field(t("File", "Fichier"), select("script", choices, script.id, load)),
    button(t("Back", "Reculer"), () => mark(Math.max(script.at - 1, 0))),
    button(t("Skip", "Sauter"), () => mark(Math.min(script.at + 1, lines.length))),
    h("button.key", { onclick: sendNext, "aria-keyshortcuts": NEXT_LINE }, t("Send line", "Envoyer la ligne"), h("kbd", { "aria-hidden": "true" }, "→")),
  ), list);
  element.classList.add("prompter");
  return { element, sendNext };
}

function team(signal) {
  const seats = h("ul.seats", { "aria-live": "polite" });
  const draw = redrawing(seats, (listed, holder, asking, cued, isStandingIn, mine) => [
    listed.map(({ id, name }) => h("li", { "data-holds": String(id === holder) }, h("span", name, id === mine && t(" (here)", " (ici)")), h("span.tag",
      id === holder ? t("holds the air", "a l’antenne") : id === cued ? t("get ready", "prêt ?") : asking.includes(id) ? t("asks for the air", "demande l’antenne") : t("standing by", "en attente"),
    ))),
    isStandingIn && h("li", t("The box is captioning the programme itself.", "Le boîtier sous-titre lui-même l’émission.")),
  ]);
  follow("status", ({ team }) => draw(team.seats, team.holder, team.asking, team.cued, team.is_standing_in, mySeat()), signal);
  return card(t("Team", "Équipe"), seats, h("div.keys", TURNS.map(actionButton)), seatButton(signal));
}

export async function airPage(signal) {
  const typed = typing(), prompted = await prompter(), macros = macroActions(box.style.style);
  const byKey = Object.fromEntries([...EVERY_ACTION, ...macros].map(([action, , key]) => [key, () => act(action)]));
  Object.assign(byKey, { [NEXT_LINE]: prompted.sendNext, "/": () => typed.line.focus() });
  addEventListener("keydown", reporting((event) => {
    const isTyping = event.target.closest("input:not([type=checkbox]), textarea, dialog");
    if (event.key === "Escape") return typed.line.blur();
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey || event.repeat || localStorage.keys === "off") return;
    // By Shift, not by case: Caps Lock must not turn a slip into going off air.
    const key = /^[a-z]$/i.test(event.key) ? event.key[event.shiftKey ? "toUpperCase" : "toLowerCase"]() : event.key;
    if (Object.hasOwn(byKey, key)) return event.preventDefault(), byKey[key]();
  }), { signal });

  const [on, off, mute] = AIR.map(actionButton);
  follow("status", ({ on_air, muted }) => {
    on.setAttribute("aria-pressed", on_air);
    off.setAttribute("aria-pressed", !on_air);
    mute.setAttribute("aria-pressed", muted);
  }, signal);
  const groups = [...GROUPS, ...(macros.length ? [["Macros", macros]] : [])];
  return h("div.desk",
    h("div.stack", figures(signal), viewerScreen(signal), words(signal), typed.element, prompted.element),
    h("div.stack", h("div.keys.main", on, off, mute),
      card("Actions", groups.map(([title, actions]) => [h("h3", title), h("div.keys", actions.map(actionButton))]),
        check(t("Single-key shortcuts", "Raccourcis à une touche"), localStorage.keys !== "off", (isOn) => (localStorage.keys = isOn ? "on" : "off"))),
      team(signal)),
  );
}
