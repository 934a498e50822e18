// Before a programme: the microphone, the language and topic, scripts, and practice.
import { act, api, box, follow, isSpeaking, wish } from "./box.js";
import { button, card, check, confirmed, decimal, field, fill, form, h, hint, input, notify, redrawing, reporting, row, select, setText, submit, t } from "./dom.js";
import { levelMeter, seatButton, spokenLanguage, topicChoices, viewerScreen } from "./parts.js";
import { setMicrophone } from "./sound.js";

const PRACTICE = {
  en: "Good evening. The city council has voted to repair the old bridge before next winter. The work will begin in the spring, and one lane will stay open at all times. In other news, heavy snow is expected tomorrow, and several schools have already chosen to close.",
  fr: "Bonsoir. Le conseil municipal a décidé de réparer le vieux pont avant l’hiver prochain. Les travaux commenceront au printemps, et une voie restera ouverte en tout temps. Par ailleurs, on attend beaucoup de neige demain, et plusieurs écoles ont déjà choisi de fermer.",
};

function microphone(signal) {
  const who = h("p.hint", { role: "status" }), advice = h("p.hint"), pad = h("p.hint");
  follow("status", (status) => {
    const { level_dbfs: level, respeaker, alarms, gamepads } = status;
    setText(pad, gamepads.length ? `${t("The box’s gamepad:", "Manette du boîtier :")} ${gamepads.join(", ")}` : t("The box has no gamepad.", "Le boîtier n’a pas de manette."));
    setText(who, respeaker ? t(`${respeaker} is at the box’s microphone.`, `${respeaker} est au micro du boîtier.`) : t("Nobody is at the box’s microphone.", "Personne n’est au micro du boîtier."));
    setText(advice, "clipping" in alarms || level > -6 ? t("Too loud.", "Trop fort.") : level > -40 ? t("The level is good.", "Le niveau est bon.") : t("Speak: the bar should turn green.", "Parlez : la barre doit passer au vert."));
  }, signal);
  const useBrowser = async (isOn, checkbox) => {
    await setMicrophone(isOn).finally(() => (checkbox.checked = box.microphone));
    if (isOn && !box.status.on_air && !box.status.team.host) setTimeout(() => act("take").catch(() => {}), 200);
  };
  return card("Microphone", who, seatButton(signal),
    check(t("Use this computer’s microphone", "Utiliser le micro de cet ordinateur"), box.microphone, useBrowser),
    check(t("Hear a remote site’s programme here", "Entendre ici l’émission d’un site distant"), box.programme, (programme) => wish({ programme })),
    levelMeter(signal), advice, pad);
}

function programme(signal) {
  const { inserters } = box.style;
  const controls = {
    language: select("language", [["fr", "Français"], ["en", "English"], ["auto", t("Either", "L’une ou l’autre")]], null, (value) => act(`language:${value}`)),
    topic: select("topic", [], null, (value) => act(`topic:${value}`)),
    inserter: select("inserter", [["", inserters.length ? t("All", "Tous") : t("None: screens only", "Aucun : écrans seulement")], ...inserters.map((name) => [name, name])], null, (value) => act(`inserter:${value}`)),
  };
  const drawTopics = redrawing(controls.topic, (choices) => choices.map(([value, label]) => h("option", { value }, label)));
  let added;
  follow("status", (status) => {
    drawTopics(topicChoices(t("None", "Aucun")));
    if (status.topics.includes(added)) {
      if (!status.on_air) reporting(act)(`topic:${added}`);
      added = null;
    }
    for (const [name, control] of Object.entries(controls)) if (control !== document.activeElement) control.value = status[name] ?? "";
  }, signal);
  async function addTopic(given, element) {
    added = (await api("POST", "topics", given)).name;
    element.reset();
    notify(t(`Added the topic ${added}.`, `Sujet ${added} ajouté.`));
  }
  return card(t("Programme", "Émission"), field(t("Language spoken", "Langue parlée"), controls.language), field(t("Topic", "Sujet"), controls.topic),
    form(addTopic, row(field(t("New topic", "Nouveau sujet"), input("name", { required: true, maxlength: 40 })), submit(t("Add", "Ajouter")))),
    field(t("Inserter", "Encodeur"), controls.inserter));
}

async function scripts(signal) {
  const list = h("ul.files"), result = h("p", { role: "status" }), followed = select("followed", [], null, (id) => act(`script:${id}`));
  function showFollowed() {
    const wanted = box.status.script ?? "";
    if (![...followed.options].some(({ value }) => value === wanted)) followed.append(h("option", { value: wanted }, wanted));
    followed.value = wanted;
  }
  follow("status", () => followed !== document.activeElement && showFollowed(), signal);
  let isRoster = false;
  async function refresh() {
    const listed = await api("GET", "scripts");
    fill(followed, [{ id: "", name: t("None", "Aucun") }, ...listed].map(({ id, name }) => h("option", { value: id }, name)));
    showFollowed();
    fill(list, listed.map(({ id, name }) => h("li", h("span", name),
      h("button.quiet", { "aria-label": `${t("Remove", "Retirer")} ${name}`, onclick: async () => (await api("DELETE", `scripts/${id}`), refresh()) }, t("Remove", "Retirer")))));
  }
  async function add(files) {
    const names = [];
    let read = 0;
    fill(result, t("Reading…", "Lecture…"));
    try {
      for (const file of [...files]) {
        const query = { name: file.name.slice(-100), topic: box.status.topic ?? "", language: spokenLanguage(), word_class: isRoster ? "PLAYER" : "" };
        names.push(...(await api("POST", "scripts", file, query)).proposed);
        read++;
      }
    } finally {
      fill(result, !names.length ? read > 0 && t("No new names.", "Aucun nouveau nom.") : [t("New names: ", "Nouveaux noms : "), names.slice(0, 20).join(", "), ". ", h("a", { href: "#words" }, t("Review them", "Les vérifier"))]);
      chooser.value = "";
      await refresh();
    }
  }
  const chooser = h("input", { type: "file", multiple: "", onchange: () => add(chooser.files) });
  const zone = h("div.drop", { ondragover: (event) => event.preventDefault(), ondrop: (event) => (event.preventDefault(), add(event.dataTransfer.files)) },
    field(t("Drop scripts, an agenda or a roster here", "Déposez ici des textes, un ordre du jour ou un alignement"), chooser));
  await refresh();
  return card(t("Scripts", "Textes"), zone, hint(t("Text, Word, PDF, HTML, CSV or captions. They adapt the chosen topic.", "Texte, Word, PDF, HTML, CSV ou sous-titres. Ils adaptent le sujet choisi.")),
    check(t("It is a roster of players", "C’est un alignement de joueurs"), false, (isOn) => (isRoster = isOn)), result, list,
    field(t("Follow on air", "Suivre en ondes"), followed),
    hint(t("What is read from it takes its spelling and punctuation. Only what is said airs.", "Ce qui en est lu prend son orthographe et sa ponctuation. Seul ce qui est dit passe en ondes.")));
}

function practice(signal) {
  const text = h("textarea", { rows: 4, value: PRACTICE[spokenLanguage()] }), result = h("div", { role: "status" });
  async function begin() {
    if (!isSpeaking(box.status) && !box.microphone) await api("POST", "seat");
    await act("practice:on");
    fill(result);
  }
  async function finish() {
    const { accuracy, words_a_minute, runs } = await api("POST", "practice", { script: text.value }).finally(() => act("practice:off"));
    const figures = t(`${accuracy} % of the words right, at ${words_a_minute} words a minute.`, `${decimal(accuracy)} % de mots justes, à ${words_a_minute} mots par minute.`);
    fill(result, h("p.score", figures), h("p", runs.map(({ tag, script, heard }) => [tag === "equal" ? script : [script && h("del", script), " ", heard && h("ins", heard)], " "])), adapt);
  }
  const adapt = button(t("Adapt to today’s voice", "Adapter à la voix du jour"), async () => {
    const outcome = h("p", t("Adapting…", "Adaptation…"));
    adapt.replaceWith(outcome);
    const { adapted } = await api("POST", "voice/shift", { script: text.value }).catch((error) => (outcome.replaceWith(adapt), Promise.reject(error)));
    setText(outcome, adapted ? t("Adapted to your voice and microphone for today.", "Adapté à votre voix et à votre micro pour aujourd’hui.") : t("No change would make you better understood.", "Aucun changement n’améliore la reconnaissance de votre voix."));
  });
  const toggle = button("", () => (box.status.practising ? finish() : begin()), ".primary");
  follow("status", ({ practising }) => setText(toggle, practising ? t("Finish and score", "Terminer et noter") : t("Start practice", "Commencer l’exercice")), signal);
  const element = card(t("Practice", "Exercice"), h("div.columns",
    h("div.stack", field(t("Read this aloud. The outputs are disconnected.", "Lisez ceci à voix haute. Les sorties sont débranchées."), text), row(toggle), result), viewerScreen(signal)));
  element.classList.add("across");
  return element;
}

async function ownVoice() {
  const known = h("p", { role: "status" }), title = t("Delete my voice", "Supprimer ma voix");
  async function refresh() {
    const learnt = Object.entries((await api("GET", "voice")).minutes).map(([language, minutes]) => `${language === "fr" ? t("French", "français") : t("English", "anglais")}, ${Math.round(minutes)} min`).join("; ");
    setText(known, learnt ? t(`Your profile has learnt from: ${learnt}.`, `Votre profil a appris de : ${learnt}.`) : t("You have no voice profile yet.", "Vous n’avez pas encore de profil vocal."));
  }
  async function remove() {
    if (await confirmed(title, t("Your recordings and profiles will be deleted for good, here and on any central server.", "Vos enregistrements et vos profils seront supprimés pour de bon, ici et sur tout serveur central."))) await api("DELETE", "voice").then(refresh);
  }
  await refresh().catch((error) => setText(known, error.message));
  return card(t("Your voice", "Votre voix"), known, row(button(title, remove, ".quiet")));
}

export async function beforePage(signal) {
  return h("div.columns", microphone(signal), programme(signal), await scripts(signal), practice(signal), await ownVoice());
}
