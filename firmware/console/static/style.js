// The house style, the macros, and the gamepad's map on a picture of the pad.
import { EVERY_ACTION, macroActions } from "./actions.js";
import { api, box } from "./box.js";
import { button, card, check, field, fill, form, h, hint, input, notify, row, select, submit, t, table } from "./dom.js";
import { topicChoices } from "./parts.js";

const PAD = {
  l2: "L2", l1: "L1", r2: "R2", r1: "R1", up: "▲", left: "◀", right: "▶", down: "▼", select: "Sel", start: "Start",
  north: "Y", west: "X", east: "B", south: "A", l3: "L3", r3: "R3",
};

export async function stylePage() {
  const page = h("div.columns");
  let settings = await api("GET", "style"), topic = "", held = "", chosen = "south";

  async function save(change) {
    const { version, style, pad } = structuredClone(settings), focused = document.activeElement.name;
    change(style, pad);
    try {
      await api("PUT", "style", { version, style, pad });
      notify(t("Saved. The box follows within a second.", "Enregistré. Le boîtier suit en une seconde."));
    } finally {
      settings = box.style = await api("GET", "style");
      draw(focused);
    }
  }

  function pairs(name, headings, tableIn) {
    const remove = (key) => h("button.quiet", { "aria-label": `${t("Remove", "Retirer")} ${key}`, onclick: () => save((style) => delete tableIn(style)[key]) }, t("Remove", "Retirer"));
    const rows = Object.entries(tableIn(structuredClone(settings.style))).map(([key, text]) => [key, text, remove(key)]);
    const add = (given) => save((style) => (tableIn(style)[given[`${name}-key`]] = given[`${name}-text`]));
    return [rows.length > 0 && table(headings[0], [...headings, "Action"], rows),
      form(add, row(field(headings[0], input(`${name}-key`, { required: true })), field(headings[1], input(`${name}-text`)), submit(t("Add", "Ajouter"))))];
  }

  function gamepad() {
    const actions = [...EVERY_ACTION, ...macroActions(settings.style)], chordOf = (name) => (held ? `${held}+${name}` : name);
    const nameOf = (action) => actions.find(([each]) => each === action)?.[1] ?? action ?? "";
    const buttons = Object.entries(PAD).map(([name, symbol]) => h(`button.at-${name}`, {
      name: `pad-${name}`, "aria-pressed": String(name === chosen), disabled: name === held, onclick: () => ((chosen = name), draw(`pad-${name}`)),
    }, h("b", symbol), h("small", nameOf(settings.buttons[chordOf(name)]))));
    const current = settings.buttons[chordOf(chosen)] ?? "none";
    const choices = new Map([["none", t("Nothing", "Rien")], [current, current === "none" ? t("Nothing", "Rien") : current], ...actions]);
    const bind = (action) => save((_, pad) => (pad[chordOf(chosen)] = action));
    const element = card(t("Gamepad", "Manette"), h("div.pad", buttons), row(
      field(t("While holding", "En tenant"), select("held", [["", t("Nothing", "Rien")], ["l1", "L1"], ["r1", "R1"], ["r2", "R2"]], held, (value) => ((held = value), draw("held")))),
      field(t(`${PAD[chosen]} does`, `${PAD[chosen]} fait`), select("does", [...choices], current, bind))));
    element.classList.add("across");
    return element;
  }

  function draw(focused) {
    const { style } = settings, set = (key) => (value) => save((style) => (style[key] = value));
    const text = (label, key) => field(label, input(key, { value: style[key] ?? "", onchange: ({ target }) => set(key)(target.value || (key === "cue_word" ? null : "")) }));
    const words = (label, key) => field(label, input(key, { value: style[key].join(" "), onchange: ({ target }) => set(key)(target.value.match(/[^\s,;]+/g) ?? []) }));
    fill(page,
      card(t("House style", "Style maison"),
        check(t("Numbers in figures", "Nombres en chiffres"), style.numbers === "figures", (isOn) => set("numbers")(isOn ? "figures" : "as-heard")),
        check(t("All in capitals", "Tout en majuscules"), style.upper_case, set("upper_case")),
        check(t("Mask rude words", "Masquer les jurons"), style.filter_profanity, set("filter_profanity")),
        row(words(t("Also mask", "Masquer aussi"), "also_rude"), words(t("Never mask", "Ne jamais masquer"), "not_rude")),
        row(text(t("Speaker mark", "Marque de locuteur"), "speaker_mark"), text(t("Story mark", "Marque de reportage"), "story_mark")),
        text(t("Cue word for spoken commands", "Mot d’appel des commandes vocales"), "cue_word")),
      card(t("Replacements", "Remplacements"), field(t("In", "Dans"), select("topic", topicChoices(t("Every topic", "Tous les sujets")), topic, (value) => ((topic = value), draw("topic")))),
        pairs("replace", [t("Heard", "Entendu"), t("Written", "Écrit")], (style) => (topic ? (style.topics[topic] ??= { replace: {} }) : style).replace)),
      card("Macros", hint(t("The first four are on R2 with A, B, X and Y.", "Les quatre premières sont sur R2 avec A, B, X et Y.")), pairs("macro", [t("Name", "Nom"), t("Text", "Texte")], (style) => style.macros)),
      gamepad());
    if (focused) page.querySelector(`[name="${focused}"]`)?.focus();
  }

  draw();
  return page;
}
