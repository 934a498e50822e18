// Keeping a link to the box open, and showing the words that it brings.
import { h } from "./dom.js";

const SILENT_MS = 10_000; // the box speaks at least every 4 s, and a browser may never notice a dead link

// `connect` makes a WebSocket or an EventSource. Returns a function that gives the present one.
export function keepOpen(connect, { onmessage, onopen, onclose }) {
  let link, timer;
  const expectMore = () => (clearTimeout(timer), (timer = setTimeout(drop, SILENT_MS)));
  function drop() {
    clearTimeout(timer);
    link.onopen = link.onmessage = link.onclose = link.onerror = null;
    link.close();
    onclose();
    setTimeout(open, 1000 + 1000 * Math.random());
  }
  function open() {
    link = Object.assign(connect(), { onopen, onclose: drop, onerror: drop, onmessage: ({ data }) => (expectMore(), onmessage(data)) });
    expectMore();
  }
  open();
  return () => link;
}

// Numbered lines, each changed in place so that only new words are announced.
export function showLines(element, { first, cleared, lines, language }, keep = lines.length) {
  element.lang = language;
  for (const line of [...element.children]) if (line.number < cleared || line.number >= first + lines.length) line.remove();
  if (element.firstChild?.number > first) element.replaceChildren(); // the console has started again
  lines.forEach((text, at) => {
    let line = [...element.children].findLast((each) => each.number === first + at);
    if (!line) element.append((line = Object.assign(h("p"), { number: first + at })));
    if (text.startsWith(line.textContent)) text.length > line.textContent.length && line.append(text.slice(line.textContent.length));
    else line.textContent = text;
  });
  while (element.children.length > keep) element.firstChild.remove();
}
