// The formula editor: it completes names as they are typed, says what the formula gives, and points at a mistake.
import { ask } from "./server.js";

const MOST_SHOWN = 50;
const WAIT = 300; // milliseconds after the last key
const QUOTED = /'[^']*'|‘[^’]*’|"[^"]*"|“[^”]*”|`[^`]*`|\[[^\]]*\]/g;
const NAME_BEGUN = /["“`[].*$|[\p{L}\p{N}_.]*$/su;
const BEFORE_CATEGORY = /(?:=|<|>|＝|\bIN\s*[(（][^()]*)\s*$/i;

const editors = new WeakMap();
const asked = new Map();
let made = 0;

const element = (tag, properties, ...children) => {
  const one = Object.assign(document.createElement(tag), properties);
  one.append(...children);
  return one;
};

export function bringToLife() {
  for (const input of document.querySelectorAll("[data-formula]")) {
    if (!editors.has(input)) editors.set(input, new Editor(input));
  }
}

class Editor {
  offers = [];
  active = -1;

  constructor(input) {
    const id = `formula-${made++}`;
    this.input = input;
    this.list = element("ul", { id, className: "offers", role: "listbox", hidden: true, ariaLabel: gettext("Suggestions") });
    this.status = element("div", { id: `${id}-status`, className: "formula-status", role: "status" });
    while (input.nextSibling) input.nextSibling.remove(); // those of a field that this one was copied from
    input.after(this.list, this.status);
    Object.assign(input, { ariaAutoComplete: "list", ariaHasPopup: "listbox" });
    input.setAttribute("aria-controls", id);
    input.setAttribute("aria-describedby", `${input.getAttribute("aria-describedby") ?? ""} ${this.status.id}`.trim());
    input.addEventListener("input", (event) => event.isComposing || this.changed());
    input.addEventListener("compositionend", () => this.changed());
    input.addEventListener("keydown", (event) => event.isComposing || this.pressed(event));
    input.addEventListener("blur", () => this.show([]));
    input.addEventListener("click", () => (input.value ? this.show([]) : this.suggest(true)));
    this.list.addEventListener("mousedown", (event) => {
      event.preventDefault(); // the text keeps the focus
      const option = event.target.closest("li");
      if (option) this.accept([...this.list.children].indexOf(option));
    });
    this.check();
    if (document.activeElement === input && input.value !== input.defaultValue) this.suggest();
  }

  changed() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.check(), WAIT);
    if (!this.accepting) this.suggest();
  }

  async offered(more = {}) {
    const { formula, snapshot } = this.input.dataset;
    const url = `${formula}?${new URLSearchParams({ snapshot, ...more })}`;
    if (!asked.has(url)) asked.set(url, ask(url).catch(() => asked.delete(url) && { offers: [] }));
    return (await asked.get(url)).offers;
  }

  /** Columns and functions, or after an opening quote the categories of the column before it. */
  async suggest(evenUnbegun = false) {
    const { input } = this;
    const before = input.value.slice(0, input.selectionStart);
    const open = before.replace(QUOTED, (closed) => "\0".repeat(closed.length));
    const quote = open.search(/['‘]/);
    const start = quote < 0 ? open.search(NAME_BEGUN) : quote;
    const begun = before.slice(start).replace(/^['‘"“`[]/, "").toLowerCase();
    let offers = await this.offered();
    if (quote >= 0) offers = await this.categories(offers, before.slice(0, quote));
    else if (/^["“`[]/.test(before.slice(start))) offers = offers.filter((offer) => offer.kind);
    else if (!evenUnbegun && (!begun || /^[\d.]+$/.test(begun))) offers = [];
    if (document.activeElement !== input || input.value.slice(0, input.selectionStart) !== before) return;
    const place = (offer) => offer.name.toLowerCase().indexOf(begun);
    const complete = offers.some((offer) => offer.text.trim().toLowerCase() === before.slice(start).toLowerCase());
    const inside = offers.filter((offer) => place(offer) > 0 && !offer.keyword && !offer.label);
    this.start = start;
    const found = complete && !evenUnbegun ? [] : [...offers.filter((offer) => place(offer) === 0), ...inside];
    this.show(begun ? found.slice(0, MOST_SHOWN) : found);
  }

  async categories(offers, before) {
    const ends = ({ name }) => (before.toLowerCase().includes(name.toLowerCase()) ? before.toLowerCase().lastIndexOf(name.toLowerCase()) + name.length : -1);
    const [last] = offers.filter((offer) => offer.kind && ends(offer) > 0).sort((a, b) => ends(b) - ends(a) || b.name.length - a.name.length);
    return last && BEFORE_CATEGORY.test(before) ? this.offered({ column: last.name }) : [];
  }

  show(offers) {
    this.offers = offers;
    const option = (offer, place) =>
      element("li", { id: `${this.list.id}-${place}`, role: "option" }, element("code", {}, offer.label ?? offer.name), element("span", {}, offer.about ?? ""));
    this.list.replaceChildren(...offers.map(option));
    this.list.hidden = !offers.length;
    this.choose(offers.length ? 0 : -1);
  }

  choose(place) {
    this.active = place;
    [...this.list.children].forEach((option, i) => (option.ariaSelected = String(i === place)));
    const option = this.list.children[place];
    if (!option) return this.input.removeAttribute("aria-activedescendant");
    this.input.setAttribute("aria-activedescendant", option.id);
    option.scrollIntoView({ block: "nearest" });
  }

  accept(place) {
    const { input } = this;
    const { text } = this.offers[place];
    const closed = /['"]$/.test(text) && input.value[input.selectionStart] === text.at(-1);
    input.setSelectionRange(this.start, input.selectionStart + closed);
    this.accepting = true;
    document.execCommand("insertText", false, text); // unlike setRangeText, this can be undone
    this.accepting = false;
    this.show([]);
  }

  pressed(event) {
    const [count, { key, ctrlKey, shiftKey }] = [this.offers.length, event];
    const atEnd = this.input.selectionStart === this.input.value.length;
    if (count && (key === "ArrowDown" || key === "ArrowUp")) this.choose((this.active + count + (key === "ArrowDown" ? 1 : -1)) % count);
    else if (count && !shiftKey && (key === "Enter" || key === "Tab")) this.accept(this.active);
    else if (count && key === "Escape") this.show([]);
    else if ((key === " " && ctrlKey) || (key === "ArrowDown" && atEnd)) this.suggest(true);
    else return;
    event.preventDefault();
  }

  async check() {
    const { input, status } = this;
    const { formula, snapshot, wanted, summary } = input.dataset;
    const text = input.value;
    const failed = (error) => ({ mistakes: [{ message: error.message, level: "doubt" }] });
    const answer = text.trim() ? await ask(formula, { text, snapshot, wanted }).catch(failed) : { mistakes: [] };
    if (text !== input.value) return;
    const refused = answer.mistakes.some(({ level }) => level === "error");
    if (refused || text !== input.defaultValue) {
      input.ariaInvalid = String(refused);
      input.closest(".field")?.querySelector(".errorlist")?.remove(); // it is said again below, or was said of another text
    }
    status.replaceChildren(...answer.mistakes.map((mistake) => this.pointer(mistake, [...text])));
    if (answer.summary && summary !== undefined) status.append(element("p", { className: "help" }, answer.summary));
  }

  /** The message, with the mistake marked among its neighbours. Pressing that selects it in the text. */
  pointer({ message, start, end, level }, characters) {
    const line = element("p", { className: level }, message);
    if (!(end > start)) return line;
    const cut = (from, to) => characters.slice(Math.max(0, from), to).join("");
    const marked = element("mark", {}, cut(start, Math.min(end, start + 60)));
    const [lead, tail] = [(start > 20 ? "…" : "") + cut(start - 20, start), cut(end, end + 20) + (end + 20 < characters.length ? "…" : "")];
    const button = element("button", { type: "button", className: "plain", title: gettext("Select it in the formula") }, element("code", {}, lead, marked, tail));
    button.addEventListener("click", () => {
      this.input.focus();
      this.input.setSelectionRange(cut(0, start).length, cut(0, end).length);
    });
    line.append(" ", button);
    return line;
  }
}
