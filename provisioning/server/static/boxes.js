// Every box at a glance, one box's orders, and the releases.
import { api } from "/static/api.js";
import { button, card, check, confirmed, field, fill, form, h, hint, input, link, notify, redrawing, row, select, submit, t, table, when } from "/static/dom.js";

const REFRESH_MS = 15_000, STALE_S = 3 * 86_400, LOW_BYTES = 1e9, CLOCK_OFF_S = 300, MOST_ROWS = 200;
const ORDERS = { settings: t("Settings", "Réglages"), bundle: t("Support bundle", "Dossier de soutien"), sync: t("Sync", "Synchroniser"), restart: t("Restart", "Redémarrer"), waive: t("Waive the bench test", "Passer outre au test de banc") };

function troubles({ silent, heard, report }, now) {
  if (silent) return [t(`Silent since ${when(heard)}`, `Muet depuis le ${when(heard)}`)];
  if (!heard) return [];
  return [...Object.values(report.alarms), report.sync_fault,
    now - (report.synced_at ?? now) > STALE_S && t("It has not synced for three days.", "Aucune synchronisation depuis trois jours."),
    report.free_bytes < LOW_BYTES && t("Its disk is nearly full.", "Son disque est presque plein."),
    Math.abs(report.clock - heard) > CLOCK_OFF_S && t("Its clock is wrong.", "Son horloge est fausse."),
  ].filter(Boolean);
}

function boxRow(box, now, choose) {
  const { report, heard } = box, found = troubles(box, now);
  const state = !heard ? t("Not heard yet", "Pas encore entendu") : report.on_air ? t("On air", "En ondes") : t("Off air", "Hors ondes");
  return [
    button(`${box.name} (${box.id})`, () => choose(box), ".quiet"), box.place,
    found.length ? found.map((text) => h("p", { "data-status": "failed" }, text)) : h("span", { "data-status": heard && "passed" }, state),
    report.version ?? "—", `${report.release ?? "—"}${box.pin ? t(", pinned", ", épinglée") : box.early ? t(", early", ", en avance") : ""}`,
    report.synced_at ? when(report.synced_at) : "—", report.temperature_c == null ? "—" : `${Math.round(report.temperature_c)} °C`,
    heard ? `${(report.free_bytes / 1e9).toFixed(1)} ${t("GB", "Go")}` : "—",
  ];
}

async function boxCard(box, releases, refresh) {
  const path = `boxes/${box.id}`, history = h("div.stack");
  const change = (values) => api("PATCH", path, values).then(refresh);
  async function showOrders() {
    const { orders, has_bundle } = await api("GET", `${path}/orders`);
    fill(history, has_bundle && row(link(t("Download its last bundle", "Télécharger son dernier dossier"), `/api/${path}/support.zip`)),
      orders.map(({ kind, made, outcome }) => hint(`${when(made)} · ${ORDERS[kind]} · ${outcome ?? t("Waiting for the box.", "En attente du boîtier.")}`)));
  }
  async function order(kind, text = "") {
    await api("POST", `${path}/orders`, { kind, text });
    notify(t("The box will get it within a minute.", "Le boîtier le recevra d’ici une minute."));
    await showOrders();
  }
  async function revoke() {
    if (!(await confirmed(t("Revoke", "Révoquer"), t(`${box.name} will be refused until it joins again. It goes on captioning.`, `${box.name} sera refusé jusqu’à un nouveau jeton. Il continue de sous-titrer.`)))) return;
    await api("DELETE", path).then(refresh);
    element.remove();
  }
  await showOrders();
  const pins = [["", t("None", "Aucune")], ...releases.map(({ number }) => [number, number])];
  const element = card(box.name,
    check(t("Takes releases early", "Reçoit les versions en avance"), box.early, (early) => change({ early })),
    check(t("Silence raises an alarm", "Son silence déclenche une alarme"), box.watched, (watched) => change({ watched })),
    field(t("Pinned release", "Version épinglée"), select("pin", pins, box.pin ?? "", (pin) => change({ pin: Number(pin) || null }))),
    form(({ text }) => order("settings", text), field(t("Settings to change", "Réglages à changer"), h("textarea", { name: "text", rows: 3, placeholder: 'topic = "sports"', required: true })), row(submit(t("Send", "Envoyer")))),
    row(["bundle", "sync", "restart", ...(box.report.alarms?.unit ? ["waive"] : [])].map((kind) => button(ORDERS[kind], () => order(kind))), button(t("Revoke", "Révoquer"), revoke, ".danger")), history);
  return Object.assign(element, { showOrders });
}

function releaseRows({ releases, stable, staged, boxes }, refresh) {
  return releases.map(({ number, made, note }) => {
    const action = number > stable ? t("Give to all", "Donner à tous") : t("Roll back to it", "Y revenir");
    const give = async () => (await confirmed(action, `${number}: ${note}`)) && api("POST", "stable", { number }).then(refresh);
    const count = (key) => boxes.filter(({ report }) => report[key] === number).length;
    return [number, note, when(made), number === stable ? t("All boxes", "Tous") : number === staged ? t("Early boxes", "En avance") : "",
      [count("release"), count("refused") > 0 && h("span", { "data-status": "failed" }, t(`, ${count("refused")} refused`, `, ${count("refused")} refus`))],
      (number !== stable || staged) && h("button.quiet", { "aria-label": `${action}: ${number}`, onclick: give }, action)];
  });
}

function awaitedRows(awaited, refresh) {
  const action = t("Revoke", "Révoquer");
  return awaited.map(({ digest, name, place }) => {
    const revoke = async () => (await confirmed(action, t(`The token of ${name} will no longer work.`, `Le jeton de ${name} ne servira plus.`))) && api("DELETE", `tokens/${digest}`).then(refresh);
    return [name, place, h("button.quiet", { "aria-label": `${action}: ${name}`, onclick: revoke }, action)];
  });
}

function newBox(awaited) {
  const shown = h("p.code.address", { role: "status" });
  const make = async ({ name }) => fill(shown, `captionbox join ${location.origin} ${(await api("POST", "tokens", { name })).token}`);
  return card(t("A new box", "Un nouveau boîtier"), form(make, row(field("Site", input("name", { required: true })), submit(t("Make a token", "Créer un jeton")))),
    hint(t("Run the command on the box. It works once.", "Lancez la commande sur le boîtier. Elle ne sert qu’une fois.")), shown, awaited);
}

export async function boxesPage(signal) {
  const summary = h("p", { role: "status" }), list = h("div"), releases = h("div"), awaited = h("div"), chosen = h("div.across"), search = input("search", { oninput: () => draw() });
  let fleet;
  const choose = async (box) => fill(chosen, await boxCard(box, fleet.releases, refresh)).scrollIntoView({ block: "nearest" });
  const headings = [t("Box", "Boîtier"), "Site", t("State", "État"), t("Software", "Logiciel"), t("Release", "Version"), t("Last sync", "Dernière synchro"), t("Heat", "Chaleur"), t("Free", "Libre")];
  const drawList = redrawing(list, (shown) => table(t("Boxes", "Boîtiers"), headings, shown.map((box) => boxRow(box, fleet.now, choose))));
  const drawReleases = redrawing(releases, () => table(t("Releases", "Versions"), [t("No.", "Nº"), "Note", "Date", t("For", "Pour"), t("Boxes", "Boîtiers"), "Action"], releaseRows(fleet, refresh)));
  const notJoined = t("Not joined yet", "Pas encore inscrits");
  const drawAwaited = redrawing(awaited, (shown) => shown.length > 0 && table(notJoined, [notJoined, "Site", "Action"], awaitedRows(shown, refresh)));
  function draw() {
    const matches = ({ name, place }) => `${name} ${place}`.toLowerCase().includes(search.value.toLowerCase());
    const isWell = (box) => !troubles(box, fleet.now).length, unwell = fleet.boxes.filter((box) => !isWell(box)).length;
    fill(summary, t(`Boxes: ${fleet.boxes.length}. Needing attention: ${unwell}.`, `Boîtiers : ${fleet.boxes.length}. À surveiller : ${unwell}.`));
    const found = fleet.boxes.filter(matches);
    drawAwaited(fleet.awaited.filter(matches).slice(0, MOST_ROWS));
    drawList(found.sort((a, b) => isWell(a) - isWell(b) || a.place.localeCompare(b.place) || a.id - b.id).slice(0, MOST_ROWS));
    drawReleases(fleet.releases, fleet.stable, fleet.staged, fleet.boxes.map(({ report }) => [report.release, report.refused]));
  }
  async function refresh() {
    fleet = await api("GET", "fleet");
    draw();
    await chosen.firstChild?.showOrders();
  }
  await refresh();
  const timer = setInterval(() => refresh().catch((error) => fill(summary, h("span", { "data-status": "failed" }, error.message))), REFRESH_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  const all = card(fleet.name, row(h("div.field", summary), field(t("Find a box or a site", "Chercher un boîtier ou un site"), search)), list);
  return h("div.stack", all, chosen, h("div.desk", card(t("Roll-out", "Déploiement"), releases), newBox(awaited)));
}
