// Every action of the gamepad, with its name and its key; and a gamepad plugged into this computer.
import { act } from "./box.js";
import { reporting, t } from "./dom.js";

export const GROUPS = [
  [t("Screen", "Écran"), [
    ["erase", t("Erase word", "Effacer le mot"), "Backspace"],
    ["clear", t("Clear", "Tout effacer"), "Delete"],
    ["text:--", t("Correction mark", "Marque de correction"), "-"],
    ["position:next", "Position", "p"],
    ["language:next", t("Language", "Langue"), "l"],
    ["topic:next", t("Topic", "Sujet"), "t"],
  ]],
  [t("Punctuation", "Ponctuation"), [
    ["mark:.", t("Full stop", "Point"), "."],
    ["mark:,", t("Comma", "Virgule"), ","],
    ["mark:?", t("Question", "Question"), "?"],
    ["mark:!", t("Exclamation", "Exclamation"), "!"],
    ["mark::", t("Colon", "Deux-points"), ":"],
    ["mark:;", t("Semicolon", "Point-virgule"), ";"],
    ["speaker", t("New speaker", "Locuteur"), "n"],
    ["story", t("New story", "Reportage"), "s"],
  ]],
  [t("Sounds", "Sons"), [
    ["label:applause", t("Applause", "Applaud."), "1"],
    ["label:laughter", t("Laughter", "Rires"), "2"],
    ["label:music", t("Music", "Musique"), "3"],
    ["label:cheers", t("Cheers", "Acclamations"), "4"],
    ["label:inaudible", "Inaudible", "5"],
    ["text:♪", t("Song ♪", "Chanson ♪"), "6"],
  ]],
];
export const AIR = [
  ["on-air", t("Go on air", "Entrer en ondes"), "O"],
  ["off-air", t("Go off air", "Quitter les ondes"), "X"],
  ["mute", t("Mute", "Sourdine"), "m"],
];
export const TURNS = [
  ["request", t("Request the air", "Demander l’antenne"), "r"],
  ["cue", t("Cue the next", "Prévenir la relève"), "c"],
  ["handover", t("Hand over", "Passer l’antenne"), "h"],
  ["take", t("Take the air", "Prendre l’antenne"), "T"],
];
export const EVERY_ACTION = [...GROUPS.flatMap(([, actions]) => actions), ...AIR, ...TURNS];
export const macroActions = (style) => Object.keys(style.macros).map((name, at) => [`macro:${name}`, name, "7890"[at]]);
export const keyLabel = (key) => ({ Backspace: "⌫", Delete: t("Del", "Suppr") })[key] ?? (/^[A-Z]$/.test(key) ? `⇧${key}` : key.toUpperCase());

// In the order of the W3C's standard gamepad.
const BUTTONS = "south east west north l1 r1 l2 r2 select start l3 r3 up down left right".split(" ");

export function followGamepad(chords) {
  const perform = reporting(act);
  let held = new Set();
  setInterval(() => {
    const pad = navigator.getGamepads?.().find((each) => each?.mapping === "standard"); // any other, such as a headset, has its own order
    const now = new Set(BUTTONS.filter((_, at) => pad?.buttons[at]?.pressed));
    const shifts = new Set(["r2", ...Object.keys(chords()).flatMap((chord) => chord.split("+").slice(0, -1))]);
    for (const pressed of [...now].filter((name) => !held.has(name))) {
      const action = chords()[[...[...now].filter((name) => name !== pressed && shifts.has(name)).sort(), pressed].join("+")];
      if (action) perform(action);
    }
    held = now;
  }, 15);
}
