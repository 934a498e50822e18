// Building the page. Text only ever goes in as text nodes, never as markup.
import { inFrench } from "./french.js";

export const language = localStorage.language ?? (navigator.language.startsWith("fr") ? "fr" : "en");
export const t = (english, french) => (language === "fr" ? french : english);

// h("button.primary", { onclick }, "Save")
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  const properties = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) element[name] = reporting(value);
    else if (["value", "checked", "hidden", "disabled"].includes(name)) element[name] = value;
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

// Rewriting the same text would make a screen reader say it again.
export function setText(element, text) {
  if (element.textContent !== String(text)) element.textContent = text;
}

// Returns a function that redraws only when its data has changed, so that focus is not lost four times a second.
export function redrawing(element, draw) {
  let drawn;
  return (...data) => {
    if (drawn !== (drawn = JSON.stringify(data))) fill(element, draw(...data));
  };
}

export const notices = h("div.notices", { role: "status" });

export function notify(text, isFault = false) {
  const notice = h(isFault ? "p.fault" : "p", t(text, inFrench(text)));
  fill(notices, notice);
  setTimeout(() => notice.remove(), isFault ? 9000 : 4000);
}

export function reporting(work) {
  return async (...given) => {
    try {
      await work(...given);
    } catch (error) {
      notify(error.message, true);
    }
  };
}

export const button = (label, onclick, kind = "") => h(`button${kind}`, { type: "button", onclick }, label);
export const submit = (label) => h("button.primary", { type: "submit" }, label);
export const link = (label, href) => h("a.button", { href }, label);
export const field = (label, control) => h("label.field", h("span", label), control);
export const input = (name, properties = {}) => h("input", { name, autocomplete: "off", ...properties });
export const row = (...children) => h("div.row", children);
export const hint = (text) => h("p.hint", text);
export const card = (title, ...children) => h("section.card", { "aria-label": title }, h("h2", title), children);

export function check(label, checked, onchange) {
  return h("label.check", h("input", { type: "checkbox", checked, onchange: (event) => onchange(event.target.checked, event.target) }), label);
}

// `choices` is [value, label] pairs.
export function select(name, choices, value, onchange) {
  const element = h("select", { name, onchange: (event) => onchange?.(event.target.value) }, choices.map(([value, label]) => h("option", { value }, label)));
  element.value = value ?? choices[0]?.[0];
  return element;
}

export function form(work, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    return work(Object.fromEntries(new FormData(event.target)), event.target);
  };
  return h("form", { onsubmit }, children);
}

export function table(label, headings, rows) {
  const head = h("thead", h("tr", headings.map((heading) => h("th", { scope: "col" }, heading))));
  const body = h("tbody", rows.map((cells) => h("tr", cells.map((cell) => h("td", [cell])))));
  return h("div.scroll", { tabindex: 0, role: "group", "aria-label": label }, h("table", head, body));
}

// Resolves with the value of the button that was chosen, or undefined.
export function ask(title, text, ...choices) {
  return new Promise((resolve) => {
    const buttons = choices.map(([label, value, kind]) => button(label, () => (resolve(value), dialog.close()), kind));
    const dialog = h("dialog", { "aria-label": title, onclose: () => (dialog.remove(), resolve()) }, h("h2", title), h("p", text), row(buttons));
    document.body.append(dialog);
    dialog.showModal();
  });
}

export const confirmed = (title, text) => ask(title, text, [t("Cancel", "Annuler"), false], [title, true, ".danger"]);
export const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
export const decimal = (number) => number.toLocaleString(`${language}-CA`, { minimumFractionDigits: 1, maximumFractionDigits: 1 });
export const localTime = (unix) => new Date(unix * 1000 - new Date(unix * 1000).getTimezoneOffset() * 60000).toISOString().slice(0, 19);
export const when = (unix, options = { dateStyle: "medium", timeStyle: "short" }) => new Date(unix * 1000).toLocaleString(`${language}-CA`, options);
