// After a programme: the transcript beside its sound. Only the paragraphs in view are drawn, so hours open at once.
import { api, box } from "./box.js";
import { card, field, fill, h, hint, link, localTime, notify, reporting, row, select, t, when } from "./dom.js";
import { reportCard } from "./report.js";
import { decode, play } from "./sound.js";

const DOUBTFUL = 0.8;
const MARGIN_S = 0.3; // of sound around a word
const PAUSE_S = 3;
const USUAL_S = 12;
const LONGEST_S = 40;

function paragraphsOf(words) {
  const paragraphs = [];
  words.forEach((word, at) => {
    const open = paragraphs.at(-1), last = words[at - 1], length = open && word.end - open.words[0].start;
    const isNew = !open || word.opens_row || word.respeaker !== last.respeaker || Math.abs(word.start - last.end) > PAUSE_S;
    if (isNew || length > LONGEST_S || (length > USUAL_S && /[.?!]$/.test(last.text))) paragraphs.push({ words: [] });
    (word.paragraph = paragraphs.at(-1)).words.push(Object.assign(word, { at }));
  });
  return paragraphs;
}

function drawWaveform(canvas, sound) {
  const samples = sound.getChannelData(0), pen = canvas.getContext("2d"), step = Math.floor(samples.length / canvas.width);
  const peaks = Array.from({ length: canvas.width }, (_, x) => samples.subarray(x * step, (x + 1) * step).reduce((most, each) => Math.max(most, each), 0));
  const scale = canvas.height / Math.max(...peaks, 0.05);
  pen.fillStyle = "#7cc4ff";
  peaks.forEach((peak, x) => pen.fillRect(x, (canvas.height - peak * scale) / 2, 1, Math.max(peak * scale, 1)));
}

function editor(words, signal) {
  let current = words[0];
  const isDoubtful = (word) => word.corrected === null && word.confidence < DOUBTFUL;

  function drawWord(word) {
    const element = h("button.word", { tabindex: word === current ? 0 : -1, onclick: () => (go(word), hear(word)), ondblclick: () => edit(word) });
    element.append(word.corrected === "" ? h("del", word.text) : (word.corrected ?? word.text));
    element.classList.toggle("doubtful", isDoubtful(word));
    element.classList.toggle("corrected", word.corrected !== null);
    if (isDoubtful(word) || word.corrected !== null) element.title = word.corrected === null ? t("Doubtful", "Douteux") : `${t("Aired:", "Diffusé :")} ${word.text}`;
    word.element?.replaceWith(element);
    return (word.element = element);
  }

  function reveal(paragraph) {
    if (paragraph.sound) return;
    const [first, last] = [paragraph.words[0], paragraph.words.at(-1)], canvas = h("canvas", { width: 300, height: 44, "aria-hidden": "true" });
    paragraph.from = first.start - 1;
    fill(paragraph.element, h("div.margin", h("span.hint", when(first.start, { timeStyle: "medium" }), " ", first.respeaker), canvas),
      h("p", { lang: first.language }, paragraph.words.map((word) => [drawWord(word), " "])));
    paragraph.element.style.minHeight = "";
    const fetched = first.respeaker === box.user.name ? api("GET", "sound", null, { start: paragraph.from, end: last.end + 1 }).then(decode) : Promise.reject();
    paragraph.sound = fetched.then((sound) => (drawWaveform(canvas, sound), sound), () => canvas.remove());
  }

  async function hear(word) {
    const sound = await word.paragraph.sound;
    if (!sound) throw new Error(t("There is no recording of your voice here.", "Il n’y a pas d’enregistrement de votre voix ici."));
    play(sound, word.start - word.paragraph.from - MARGIN_S, word.end - word.start + 2 * MARGIN_S);
  }

  function go(word) {
    if (!word) return;
    reveal(word.paragraph);
    current.element.tabIndex = -1;
    (current = word).element.tabIndex = 0;
    word.element.focus();
  }

  async function correct(word, text) {
    const corrected = text === word.text ? null : text;
    const { proposed } = await api("PUT", "corrections", { id: word.id, text: corrected });
    word.corrected = corrected;
    if (proposed.length) notify(`${t("Proposed for the dictionary:", "Proposé au dictionnaire :")} ${proposed.join(", ")}`);
  }

  function edit(word, typed) {
    const entry = h("input.inline", { value: typed ?? word.corrected ?? word.text, maxlength: 200, "aria-label": `${t("Correction of", "Correction de")} ${word.text}` });
    const finish = reporting(async (keeps, staysHere) => {
      entry.onblur = null;
      await (keeps ? correct(word, entry.value.trim()) : Promise.resolve()).finally(() => (drawWord(word), staysHere && go(word)));
    });
    entry.onblur = () => finish(true, false);
    entry.onkeydown = (event) => {
      event.stopPropagation();
      if (["Enter", "Escape"].includes(event.key)) event.preventDefault(), finish(event.key === "Enter", true);
    };
    word.element.replaceWith(entry);
    (word.element = entry).focus();
    if (!typed) entry.select();
  }

  const keys = {
    ArrowRight: () => go(words[current.at + 1]),
    ArrowLeft: () => go(words[current.at - 1]),
    ArrowDown: () => go(words.slice(current.at + 1).find(isDoubtful)),
    ArrowUp: () => go(words.slice(0, current.at).findLast(isDoubtful)),
    Home: () => go(words[0]),
    End: () => go(words.at(-1)),
    " ": () => hear(current),
    Enter: () => edit(current),
    Delete: async (word = current) => (await correct(word, word.corrected === "" ? word.text : ""), drawWord(word), go(word)),
  };
  function onkeydown(event) {
    const work = keys[event.key] ?? (event.key.length === 1 && !event.ctrlKey && !event.metaKey && (() => edit(current, event.key)));
    if (work) return event.preventDefault(), work();
  }

  const inView = new IntersectionObserver((seen) => seen.forEach((each) => each.isIntersecting && reveal(each.target.paragraph)), { rootMargin: "400px" });
  signal.addEventListener("abort", () => inView.disconnect());
  const elements = paragraphsOf(words).map((paragraph) => {
    paragraph.element = Object.assign(h("div.paragraph"), { paragraph });
    paragraph.element.style.minHeight = "5rem";
    inView.observe(paragraph.element);
    return paragraph.element;
  });
  reveal(current.paragraph);
  return h("div.transcript", { role: "group", "aria-label": t("Transcript", "Transcription"), onkeydown }, elements);
}

export async function afterPage(signal) {
  const programmes = await api("GET", "programmes"), body = h("div"), exports = row(), report = reportCard();
  if (!programmes.length) return card(t("Transcript", "Transcription"), hint(t("Nothing has been on air yet.", "Rien n’a encore été diffusé.")));
  async function open(at) {
    const span = { start: programmes[at].start, end: Math.min(programmes[at].end + 10, programmes[at].start + 86400) };
    report.cover(programmes[at]);
    const { columns, words } = await api("GET", "transcript", null, span);
    const named = words.map((values) => Object.fromEntries(columns.map((name, at) => [name, values[at]])));
    fill(body, named.length ? editor(named, signal) : hint(t("No words aired then.", "Aucun mot n’a été diffusé.")));
    const name = `${localTime(span.start).slice(0, 16).replace(/[T:]/g, "-")} ${programmes[at].name || box.status.name}`;
    fill(exports, ["txt", "srt", "vtt", "ttml", "scc", "mcc", "stl", "jsonl"].map((format) => link(`.${format}`, `/api/transcript/export?${new URLSearchParams({ ...span, format, name })}`)));
  }
  await open(0);
  const choices = programmes.map(({ name, start, end }, at) => [at, [when(start), `${Math.ceil((end - start) / 60)} min`, name].filter(Boolean).join(" · ")]);
  return h("div.stack", report.element, card(t("Transcript", "Transcription"), row(field(t("Programme", "Émission"), select("programme", choices, 0, open)), exports),
    hint(t("← → move · ↑ ↓ doubtful words · Space hears · Enter or typing corrects · Delete strikes out. The as-aired record does not change.",
      "← → se déplacer · ↑ ↓ mots douteux · Espace écouter · Entrée ou une lettre corriger · Suppr biffer. Le registre de diffusion ne change pas.")), body));
}
