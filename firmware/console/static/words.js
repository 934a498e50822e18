// The dictionary.
import { api, box, follow, isSpeaking } from "./box.js";
import { button, card, field, fill, form, h, hint, input, link, notify, row, select, submit, t, table } from "./dom.js";
import { spokenLanguage, topicName } from "./parts.js";
import { decode, play } from "./sound.js";

const STATUSES = { active: t("active", "actif"), proposed: t("proposed", "proposé"), rejected: t("rejected", "rejeté") };

async function hear({ written, sounds_like, language }) {
  const form = sounds_like.split("|")[0];
  play(await decode(await api("GET", "words/sound", null, { text: form || written, language: (!form && language) || spokenLanguage() })));
}

function tryAloud(editor, signal) {
  const heard = h("p.heard", { role: "status" });
  let isListening = false, before = "", now = "";
  const latest = () => now.slice(now.startsWith(before) ? before.length : now.lastIndexOf("\n") + 1).replace(/[\s.,?!]+/g, " ").trim();
  const keep = button(t("Keep as a sounds-like form", "Garder comme forme orale"), () => {
    editor.sounds_like.value = [editor.sounds_like.value, latest()].filter(Boolean).join("|");
    isListening = false;
    fill(heard);
  });
  follow("own", ({ lines }) => {
    now = lines.join("\n");
    if (isListening && latest()) fill(heard, t("Heard: ", "Entendu : "), h("q", latest()), " ", keep);
  }, signal);
  async function listen() {
    if (box.status.on_air && box.status.holds_the_air) throw new Error(t("You are on air: it would be captioned.", "Vous êtes en ondes : ce serait sous-titré."));
    if (!isSpeaking(box.status) && !box.microphone) await api("POST", "seat");
    [isListening, before] = [true, now];
    fill(heard, t("Say it now…", "Dites-le maintenant…"));
  }
  return [button(t("Try it aloud", "Essayer à voix haute"), listen), heard];
}

export async function wordsPage(signal) {
  const list = h("div"), search = input("search", { type: "search", oninput: () => refresh() });
  const decide = async (words, status) => (await api("POST", "words/status", { words, status }), await refresh(), list.querySelector(".scroll").focus());

  async function refresh() {
    const text = search.value, { count, entries } = await api("GET", "words", null, { text });
    if (text !== search.value) return;
    const proposed = entries.filter(({ status }) => status === "proposed").map(({ written }) => written);
    const does = (entry, label, onclick) => h("button.quiet", { "aria-label": `${label} ${entry.written}`, onclick }, label);
    const rows = entries.map((entry) => [
      h("strong", entry.written), entry.sounds_like.replaceAll("|", ", "), entry.topics.split("|").map(topicName).join(", "),
      h("span.tag", { "data-status": entry.status }, STATUSES[entry.status]),
      h("div.tools", does(entry, t("Hear", "Écouter"), () => hear(entry)), does(entry, t("Edit", "Modifier"), () => edit(entry)),
        entry.status !== "active" && does(entry, t("Accept", "Accepter"), () => decide([entry.written], "active")),
        entry.status === "proposed" ? does(entry, t("Reject", "Rejeter"), () => decide([entry.written], "rejected")) : does(entry, t("Delete", "Supprimer"), () => decide([entry.written], "removed"))),
    ]);
    fill(list, row(hint(t(`${entries.length} of ${count} shown.`, `${entries.length} sur ${count} affichés.`)),
      proposed.length > 0 && button(t(`Accept the ${proposed.length} proposed`, `Accepter les ${proposed.length} proposés`), () => decide(proposed, "active"))),
    table(t("Entries", "Entrées"), [t("Word", "Mot"), t("Sounds like", "Se prononce"), t("Topics", "Sujets"), t("Status", "État"), "Actions"], rows));
  }

  function edit(entry) {
    for (const [name, value] of Object.entries({ ...entry, replaces: entry.written })) if (editor.elements[name]) editor.elements[name].value = value;
    editor.written.focus();
  }

  async function save(given) {
    await api("PUT", "words", given);
    editor.reset();
    notify(t(`Saved ${given.written}.`, `${given.written} enregistré.`));
    await refresh();
  }

  async function importList({ target }) {
    const [file] = target.files;
    const answer = await api("POST", "words/import", file, { name: file.name.slice(-100) }).finally(() => (target.value = ""));
    notify(t(`Read ${answer.read} entries; ${answer.new} were new.`, `${answer.read} entrées lues, dont ${answer.new} nouvelles.`));
    await refresh();
  }

  const editor = form(save, input("replaces", { hidden: true }),
    field(t("Written as", "S’écrit"), input("written", { required: true, maxlength: 80 })),
    field(t("Sounds like (several: a|b)", "Se prononce (plusieurs : a|b)"), input("sounds_like")),
    row(field(t("Read in", "Se lit en"), select("language", [["", t("The captions’ language", "La langue des sous-titres")], ["fr", "Français"], ["en", "English"]])),
      field(t("IPA", "Phonétique (API)"), input("pronunciation"))),
    row(field(t("Topics (none: all)", "Sujets (aucun : tous)"), input("topics", { list: "topics" })), field(t("Class", "Classe"), input("word_class", { placeholder: "PLAYER" }))),
    h("datalist", { id: "topics" }, ["hockey", ...box.status.topics].map((topic) => h("option", { value: topicName(topic) }))));
  const [listen, heard] = tryAloud(editor, signal);
  editor.append(row(submit(t("Save", "Enregistrer")), button(t("Hear it", "Écouter"), () => hear(Object.fromEntries(new FormData(editor)))), listen, h("button.quiet", { type: "reset" }, t("Cancel", "Annuler"))), heard);
  await refresh();
  return h("div.desk",
    card(t("Dictionary", "Dictionnaire"), field(t("Search", "Chercher"), search), list),
    h("div.stack", card(t("Add or edit", "Ajouter ou modifier"), editor),
      card(t("Lists", "Listes"), field(t("Import a list or a CSV file", "Importer une liste ou un fichier CSV"), h("input", { type: "file", onchange: importList })), row(link(t("Export as CSV", "Exporter en CSV"), "/api/words.csv")))));
}
