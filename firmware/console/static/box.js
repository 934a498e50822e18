// The box, as the page sees it: its API, and the latest of each kind of news.
import { api } from "./api.js";
import { notify } from "./dom.js";
import { keepOpen } from "./live.js";

export { api };
export const box = { user: null, status: null, microphone: false, programme: false };
const listeners = new Set();
const latest = {};
let socket = () => null;
const send = (data) => socket()?.readyState === WebSocket.OPEN && socket().bufferedAmount < 100_000 && socket().send(data);

// One at a time, so that they arrive in the order of the presses.
let lastAction = Promise.resolve();
export const act = (action) => (lastAction = lastAction.catch(() => {}).then(() => api("POST", "actions", { action })));

// Until `signal` aborts. It is told the latest at once.
export function follow(kind, work, signal) {
  const listener = (message) => message.kind === kind && work(message);
  listeners.add(listener);
  signal?.addEventListener("abort", () => listeners.delete(listener));
  if (latest[kind]) work(latest[kind]);
}

function tell(message) {
  if (message.kind === "status") box.status = message;
  if (message.kind === "refusal") notify(message.why, true);
  if (message.kind !== "programme") latest[message.kind] = message;
  listeners.forEach((listener) => listener(message));
}

export function wish(changes = {}) {
  Object.assign(box, changes);
  send(JSON.stringify({ microphone: box.microphone, programme: box.programme }));
}

export const sendVoice = send;
export const mySeat = () => (box.microphone && !box.status.team.host ? `browser:${box.user.name}` : box.status.team.seat);
export const isSpeaking = ({ team, respeaker }) => team.voice === `browser:${box.user.name}` || (team.voice === "own" && respeaker === box.user.name);

export async function connect() {
  tell({ kind: "status", ...(await api("GET", "status")) });
  socket = keepOpen(() => Object.assign(new WebSocket(`${location.origin.replace("http", "ws")}/api/live`), { binaryType: "arraybuffer" }), {
    onmessage: (data) => tell(typeof data === "string" ? JSON.parse(data) : { kind: "programme", data }),
    onopen: () => (wish(), tell({ kind: "link", isUp: true })),
    onclose: () => (tell({ kind: "link", isUp: false }), api("GET", "status").catch(() => {})),
  });
}
