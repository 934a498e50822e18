// Signing in and moving between pages, for the console and the fleet page alike.
import { api } from "./api.js";
import { card, field, fill, form, h, hint, input, notices, reporting, submit, t } from "./dom.js";

export const otherLanguage = () => h("button.quiet", {
  lang: t("fr", "en"), onclick: () => ((localStorage.language = t("fr", "en")), location.reload()),
}, t("Français", "English"));

export function signInPage(needsSetup) {
  const code = location.hash.match(/^#setup=(.*)/)?.[1] ?? "";
  const replacement = h("div");
  const signIn = async (given) => {
    try {
      await api("POST", "session", given);
    } catch (error) {
      if (error.status !== 428 || given.new_password) throw error;
      const chosen = input("new_password", { type: "password", required: true, minlength: 10, autocomplete: "new-password" });
      fill(replacement, field(t("New password", "Nouveau mot de passe"), chosen), hint(t("It replaces the label’s. Ten characters or more.", "Il remplace celui de l’étiquette. Dix caractères ou plus.")));
      return chosen.focus();
    }
    if (needsSetup) history.replaceState(null, "", "/");
    location.reload();
  };
  const title = needsSetup ? t("Make the first account", "Créer le premier compte") : t("Sign in", "Se connecter");
  fill(document.body, h("main.gate", h("h1", "captionbox"), card(title, form(signIn,
    needsSetup && field(t("Set-up code", "Code de mise en service"), input("code", { value: code, required: true })),
    field(t("Name", "Nom"), input("name", { required: true, autocomplete: "username", autofocus: true })),
    field(t("Password", "Mot de passe"), input("password", { type: "password", required: true, minlength: needsSetup && 10, autocomplete: needsSetup ? "new-password" : "current-password" })),
    needsSetup && hint(t("Ten characters or more. This account is an engineer’s.", "Dix caractères ou plus. Ce sera un compte technique.")),
    replacement,
    submit(title),
  )), otherLanguage(), notices));
}

// `pages` has each one's label and the function that builds it, under its name.
export function followPages(pages, first, prepare = () => {}) {
  const links = Object.entries(pages).map(([name, [label]]) => h("a", { href: `#${name}` }, label));
  const main = h("main", { tabindex: -1 });
  let leaving = new AbortController();
  const show = reporting(async () => {
    leaving.abort();
    const { signal } = (leaving = new AbortController());
    const name = Object.hasOwn(pages, location.hash.slice(1)) ? location.hash.slice(1) : first, [title, build] = pages[name];
    links.forEach((each) => each.setAttribute("aria-current", each.hash === `#${name}` && "page"));
    document.title = `${title} · captionbox`;
    await prepare();
    const page = await build(signal);
    if (!signal.aborted) fill(main, h("h1.unseen", title), page).focus({ preventScroll: true });
  });
  addEventListener("hashchange", show);
  return { links, main, show };
}

export const showFailure = (error) => fill(document.body, h("main.gate", h("h1", "captionbox"), h("p.fault", error.message)));
