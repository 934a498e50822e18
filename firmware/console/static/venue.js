// At a venue: the event, the projector, the audience's phones, and erasing it all afterwards.
import { api } from "./box.js";
import { button, card, check, confirmed, field, fill, form, h, hint, input, notify, row, submit, t, table, when } from "./dom.js";

export async function venuePage() {
  const page = h("div.columns");
  const change = async (...request) => (await api(...request), draw());

  async function erase({ id, name }) {
    const warning = t(`The scripts, names, audio, corrections and transcript of “${name}” will be gone for good. Words that went to an inserter stay in the as-aired record.`,
      `Les textes, noms, sons, corrections et la transcription de « ${name} » disparaîtront pour de bon. Les mots envoyés à un encodeur restent au registre de diffusion.`);
    if (!(await confirmed(t("Erase the event", "Effacer l’événement"), warning))) return;
    const { broadcast_words_kept: kept } = await api("POST", `events/${id}/erase`);
    notify(t("Erased.", "Effacé.") + (kept ? t(` ${kept} broadcast words stay in the record.`, ` ${kept} mots diffusés restent au registre.`) : ""));
    await draw();
  }

  const eraseButton = (event) => h("button.danger", { "aria-label": `${t("Erase", "Effacer")} ${event.name}`, onclick: () => erase(event) }, t("Erase", "Effacer"));

  function phones({ address, phones: count, phones_until: until }) {
    const hoursLeft = Math.max(until - Date.now() / 1000, 0) / 3600;
    const isLocal = /^(localhost|127\.|\[::1)/.test(location.hostname);
    return [
      check(t("Let phones watch", "Ouvrir aux téléphones"), !!address, async (audience) => (await change("PATCH", "events/current", { audience }), page.querySelector("[type=checkbox]").focus())),
      hint(hoursLeft ? t(`Their page closes ${when(until)}, or later if you are still on air.`, `Leur page ferme ${when(until)}, ou plus tard si vous êtes encore en ondes.`) : t("Their hours are over.", "Leurs heures sont écoulées.")),
      row(button(t("One more hour", "Une heure de plus"), () => change("PATCH", "events/current", { hours: hoursLeft + 1 }))),
      address && [
        h("img.qr", { src: `/api/events/current/qr.svg?${Date.now()}`, alt: t("QR code of the address below", "Code QR de l’adresse ci-dessous") }),
        h("a.address", { href: address }, address), hint(t(`${count} watching.`, `${count} à l’écoute.`)),
        isLocal && hint(t("Phones cannot reach this address. Open the console by the box’s network address.", "Les téléphones ne peuvent pas joindre cette adresse. Ouvrez la console par l’adresse réseau du boîtier.")),
      ],
    ];
  }

  async function draw() {
    const { current, past } = await api("GET", "events");
    const start = form((given) => change("POST", "events", given),
      hint(t("Start it before you add its scripts and names, so that they can be erased with it.", "Démarrez-le avant d’ajouter ses textes et ses noms, pour pouvoir les effacer avec lui.")),
      row(field(t("Name", "Nom"), input("name", { required: true, maxlength: 100 })), field(t("Hours for phones", "Heures pour les téléphones"), input("hours", { type: "number", value: 4, min: 0.25, max: 168, step: 0.25 }))),
      submit(t("Start the event", "Démarrer l’événement")));
    fill(page,
      card(t("Event", "Événement"), current ? [h("p.score", current.name), hint(t("It stays open, and private, until you end it.", "Il reste ouvert, et privé, jusqu’à ce que vous le terminiez.")), row(
        button(t("End it", "Terminer"), () => change("DELETE", "events/current")), eraseButton(current))] : start),
      card(t("Phones", "Téléphones"), current ? phones(current) : hint(t("A read-only page, at a random address that expires with the event.", "Une page en lecture seule, à une adresse aléatoire qui expire avec l’événement."))),
      card(t("Projector", "Projecteur"), hint(t("Large captions on black. Click the page for full screen.", "De grands sous-titres sur fond noir. Cliquez sur la page pour le plein écran.")),
        row(h("a.button", { href: "/screen", target: "_blank" }, t("Open the caption page", "Ouvrir la page de sous-titres")))),
      past.length > 0 && card(t("Past events", "Événements passés"), table(t("Events", "Événements"), [t("Name", "Nom"), "Date", "Action"], past.map((event) => [event.name, when(event.started), eraseButton(event)]))));
  }

  await draw();
  return page;
}
