// The engineer's page.
import { act, api, box, follow } from "./box.js";
import { button, card, confirmed, field, fill, form, h, hint, input, link, notify, redrawing, row, select, submit, t, table } from "./dom.js";
import { unitCard } from "./unit.js";

const ROLES = [["respeaker", t("Respeaker", "Sous-titreur")], ["engineer", t("Engineer", "Technique")], ["monitor", t("Token: monitor", "Jeton : surveillance")], ["automation", t("Token: automation", "Jeton : automatisation")]];
const STATES = { live: t("live", "en service"), released: t("released", "libérée"), fault: t("fault", "en panne") };
const yesNo = (value) => (value ? t("yes", "oui") : t("no", "non"));
const removing = (name, path, refresh, loss = "") => h("button.quiet", {
  "aria-label": `${t("Remove", "Retirer")} ${name}`,
  onclick: async () => (await confirmed(t("Remove", "Retirer"), `${name}. ${loss}`)) && (await api("DELETE", `${path}/${encodeURIComponent(name)}`), refresh()),
}, t("Remove", "Retirer"));

function status(signal) {
  const list = h("dl.facts"), draw = redrawing(list, (facts) => facts.map(([name, value]) => [h("dt", name), h("dd", String(value))]));
  follow("status", (status) => draw([
    [t("On air", "En ondes"), `${yesNo(status.on_air)} (${status.by})`],
    ...Object.entries(status.outputs).map(([name, state]) => [name, STATES[state]]),
    [t("Waiting for the decoder", "En attente du décodeur"), `${status.backlog_s.toFixed(0)} s`],
    [t("Audio overruns", "Pertes de son"), status.overruns],
    [t("Gamepads", "Manettes"), status.gamepads.join(", ") || "—"],
    [t("Linked boxes", "Boîtiers reliés"), status.team.linked.join(", ") || "—"],
    [t("Clock trusted", "Horloge fiable"), yesNo(status.clock_trusted)],
    [t("Temperature", "Température"), status.temperature_c == null ? "—" : `${Math.round(status.temperature_c)} °C`],
  ]), signal);
  return card(t("Status", "État"), list, row(link(t("Support bundle", "Dossier de dépannage"), "/api/support.zip"), link(t("Metrics", "Mesures"), "/metrics"), link(t("Certificate", "Certificat"), "/api/box.pem")));
}

function selfTest() {
  const results = h("div", { role: "status" });
  async function run() {
    const rows = (await api("GET", "selftest")).map(({ check, result, detail }) => [check, h("span.tag", { "data-status": result }, result === "passed" ? t("passed", "réussi") : t("failed", "échec")), detail]);
    fill(results, table(t("Results", "Résultats"), [t("Check", "Vérification"), t("Result", "Résultat"), t("Detail", "Détail")], rows));
  }
  async function testCaption() {
    if (box.status.on_air) throw new Error(t("Go off air first.", "Quittez d’abord les ondes."));
    if (!(await confirmed(t("Air a test caption", "Diffuser un essai"), t("Viewers will see it for three seconds.", "Le public le verra pendant trois secondes.")))) return;
    const { muted } = box.status;
    try {
      for (const action of ["mute:on", "on-air", "text:captionbox: test, essai é à ç"]) await act(action);
      await new Promise((resolve) => setTimeout(resolve, 3000));
    } finally {
      await act("off-air");
      await act(muted ? "mute:on" : "mute:off");
    }
  }
  return card(t("Self-test", "Autotest"), row(button(t("Run the checks", "Lancer les vérifications"), run, ".primary"), button(t("Test caption", "Sous-titre d’essai"), testCaption)), results);
}

function log() {
  const text = h("pre.log", { tabindex: 0, hidden: true, role: "group", "aria-label": t("Log", "Registre") });
  const day = input("day", { type: "date", required: true, value: new Date().toLocaleDateString("en-CA") });
  const span = (format) => ({ start: new Date(`${day.value}T00:00`) / 1000, end: new Date(`${day.value}T23:59:59.999`) / 1000, format });
  async function show() {
    fill(text, new TextDecoder().decode(await api("GET", "log", null, span("txt"))) || "—").hidden = false;
    text.scrollTop = text.scrollHeight;
  }
  return card(t("As-aired log", "Registre de diffusion"), form(show, row(field(t("Day", "Jour"), day), submit(t("Show", "Afficher")),
    button("CSV", () => location.assign(`/api/log?${new URLSearchParams(span("csv"))}`)))), text);
}

async function settings() {
  let { version, text, path, overridden } = await api("GET", "settings");
  const editor = h("textarea.code", { rows: 12, value: text, spellcheck: "false" });
  async function save() {
    const answer = await api("PUT", "settings", { version, text: editor.value });
    version = answer.version;
    notify(t("Saved.", "Enregistré.") + (answer.needs_restart.length ? t(" These need a restart: ", " Redémarrage requis pour : ") + answer.needs_restart.join(", ") : ""));
  }
  const restart = async () => (await confirmed(t("Restart", "Redémarrer"), t("The box is away for a few seconds.", "Le boîtier s’absente quelques secondes."))) && api("POST", "restart");
  return card(t("Settings", "Réglages"), form(save, field(path, editor),
    overridden.length > 0 && hint(`${t("The command line overrides:", "La ligne de commande l’emporte pour :")} ${overridden.join(", ")}`),
    row(submit(t("Check and save", "Vérifier et enregistrer")), button(t("Restart the box", "Redémarrer le boîtier"), restart))));
}

async function accounts() {
  const list = h("div"), token = h("p.address", { role: "status" });
  async function refresh() {
    const rows = (await api("GET", "accounts")).map(({ name, role }) => [name, new Map(ROLES).get(role), name !== box.user.name && removing(name, "accounts", refresh, t("Any recordings and voice profiles go too.", "Ses enregistrements et ses profils vocaux seront aussi supprimés."))]);
    fill(list, table(t("People and programs", "Personnes et programmes"), [t("Name", "Nom"), t("Role", "Rôle"), "Action"], rows));
  }
  async function add(given, element) {
    const answer = await api("POST", "accounts", given);
    fill(token, answer.token && [t("Shown only once: ", "Affiché une seule fois : "), h("code", answer.token)]);
    element.reset();
    await refresh();
  }
  await refresh();
  return card(t("Accounts and tokens", "Comptes et jetons"), list, form(add,
    row(field(t("Name", "Nom"), input("name", { required: true })), field(t("Role", "Rôle"), select("role", ROLES))),
    row(field(t("Password (not for a token)", "Mot de passe (sauf jeton)"), input("password", { type: "password", autocomplete: "new-password" })), submit(t("Add", "Ajouter")))), token);
}

async function partners(signal) {
  const list = h("div"), code = h("p.score", { role: "status" }), found = h("datalist", { id: "found" });
  async function refresh() {
    const rows = (await api("GET", "partners")).map(({ name, role, channel, linked }) => [name, `${role === "host" ? t("host", "hôte") : t("guest", "invité")} ${channel ?? ""}`, yesNo(linked), removing(name, "partners", refresh)]);
    fill(list, rows.length > 0 && table(t("Paired", "Jumelés"), [t("Name", "Nom"), t("Role", "Rôle"), t("Linked", "Relié"), "Action"], rows));
  }
  async function search() {
    const boxes = await api("POST", "partners/search");
    fill(found, boxes.map(({ name, address }) => h("option", { value: address }, name)));
    notify(boxes.map(({ name, address }) => `${name} (${address})`).join(", ") || t("No box was found.", "Aucun boîtier trouvé."));
  }
  const invite = async ({ role }) => fill(code, (await api("POST", "partners/invitation", { role: role.split(" ")[0], channel: role.split(" ")[1] })).code);
  const pair = async (given, element) => (await api("POST", "partners", given), element.reset(), refresh());
  const roles = [["guest", t("a respeaker’s box", "un boîtier de sous-titreur")], ["guest CC3", t("a respeaker’s box, on CC3", "un boîtier de sous-titreur, sur CC3")], ["host", t("the box with the inserter", "le boîtier de l’encodeur")]];
  let linked;
  follow("status", ({ team }) => linked !== (linked = team.linked.join()) && refresh(), signal);
  return card(t("Paired boxes", "Boîtiers jumelés"), list,
    form(invite, row(field(t("Invite", "Inviter"), select("role", roles)), submit(t("Make a code", "Créer un code")))), code,
    form(pair, row(field(t("Or join the box at", "Ou joindre le boîtier à"), input("address", { required: true, list: "found" })), button(t("Search", "Chercher"), search)), found,
      row(field(t("With its code", "Avec son code"), input("code", { required: true })), submit(t("Pair", "Jumeler")))));
}

export async function engineerPage(signal) {
  return h("div.columns", status(signal), selfTest(), log(), await Promise.all([settings(), accounts(), partners(signal), unitCard(signal)]));
}
