// Asks for the compliance report on a span, and saves it as a page to print.
import { api, box } from "./box.js";
import { field, form, h, hint, input, language, localTime, row, select, submit, t } from "./dom.js";

export function reportCard() {
  const [from, to] = ["from", "to"].map((name) => input(name, { type: "datetime-local", step: 1, required: true }));
  const outputs = [["", t("The busiest", "La plus utilisée")], ...Object.keys(box.status?.outputs ?? {}).map((name) => [name, name])];
  const make = submit(t("Make the report", "Produire le rapport"));
  async function save({ output, verbatim }) {
    const span = { start: new Date(from.value) / 1000, end: new Date(to.value) / 1000 };
    make.disabled = true;
    const page = await api("POST", "report", verbatim, { ...span, language, output, name: verbatim.name, zone: Intl.DateTimeFormat().resolvedOptions().timeZone })
      .finally(() => (make.disabled = false));
    const href = URL.createObjectURL(new Blob([page], { type: "text/html" }));
    h("a", { href, download: `${t("report", "rapport")}-${from.value.slice(0, 16).replace(/[T:]/g, "-")}.html` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  }
  const element = h("details.card", h("summary", t("Compliance report", "Rapport de conformité")), form(save,
    row(field(t("From", "Du"), from), field(t("To", "Au"), to), field(t("Output", "Sortie"), select("output", outputs))),
    row(field(t("Verbatim transcript, if you have one", "Transcription intégrale, s’il y en a une"), input("verbatim", { type: "file" })), make),
    hint(t("Coverage, gaps, delay and reading rate, as aired. A transcript of just that span adds accuracy and a NER worksheet.",
      "Couverture, trous, délai et vitesse de lecture, tels que diffusés. Une transcription de cette seule période ajoute l’exactitude et une grille NER."))));
  return { element, cover: ({ start, end }) => ([from.value, to.value] = [localTime(Math.floor(start)), localTime(Math.ceil(end))]) };
}
