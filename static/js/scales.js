// Putting a column's categories in order, on the Roles page. The order is sent as JSON, in a hidden field.
import { fill } from "./page.js";

const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

class Scale {
  constructor(details) {
    const row = details.closest("tr");
    Object.assign(this, { details }, JSON.parse(details.dataset.values));
    this.field = details.parentNode.querySelector("[type=hidden]");
    this.ordering = row.querySelector("[data-role=ordering]");
    this.direction = row.querySelector("[data-role=direction]");
    this.order = JSON.parse(this.field.value) ?? [];
    this.names = [...new Set([...this.all, ...this.order])];
    this.ordering.addEventListener("change", () => this.switched());
    details.addEventListener("toggle", () => this.open(), { once: true });
    this.show();
  }

  get off() {
    return this.names.filter((name) => !this.order.includes(name));
  }

  get applies() {
    return this.ordering.value === "set" || (this.ordering.value === "" && this.proposed.length > 0);
  }

  switched() {
    if (this.ordering.value === "" && this.proposed.length) this.order = [...this.proposed];
    if (this.ordering.value === "set" && !this.proposed.length) this.details.open = true;
    if (!this.applies) this.direction.value = "";
    this.show();
  }

  show() {
    const { order, details } = this;
    const brief = order.length > 5 ? [...order.slice(0, 2), "…", order.at(-1)] : order;
    this.field.value = JSON.stringify(order);
    details.hidden = !this.applies;
    this.direction.hidden = !this.applies && !this.direction.value;
    details.querySelector("summary").textContent = brief.join(" → ") || gettext("No value is on the scale");
    if (!this.chips) return;
    details.querySelector("[data-on]").replaceChildren(...order.map((name) => this.chips.get(name)));
    details.querySelector("[data-off]").replaceChildren(...this.off.map((name) => this.chips.get(name)));
  }

  /** The editor is made only when it is opened, since a table can have thousands of columns. */
  open() {
    const { details } = this;
    const editable = !this.ordering.matches(":disabled");
    const chip = (textContent) => Object.assign(document.createElement("li"), { textContent, draggable: editable, tabIndex: -1 });
    this.chips = new Map(this.names.map((name) => [name, chip(name)]));
    details.append(document.getElementById("scale-editor").content.cloneNode(true));
    this.show();
    if (!editable) return;
    this.choose(this.order[0] ?? this.names[0]);
    details.addEventListener("focusin", ({ target }) => target.matches("li") && this.choose(target.textContent));
    details.addEventListener("click", ({ target }) => target.dataset.shift && this.shift(target.dataset.shift));
    details.addEventListener("keydown", (event) => event.target.matches("li") && this.pressed(event));
    this.allowDragging();
  }

  choose(name) {
    this.chosen = name;
    for (const [own, chip] of this.chips) {
      chip.tabIndex = own === name ? 0 : -1;
      chip.ariaCurrent = own === name ? "true" : null;
    }
  }

  pressed(event) {
    const step = STEPS[event.key];
    const shown = [...this.order, ...this.off];
    if (step && event.shiftKey) this.shift(step < 0 ? "earlier" : "later");
    else if (step) this.choose(shown[shown.indexOf(this.chosen) + step] ?? this.chosen);
    else if (["Delete", "Backspace"].includes(event.key)) this.shift("across");
    else return;
    event.preventDefault();
    this.chips.get(this.chosen).focus();
  }

  shift(way) {
    const place = this.order.indexOf(this.chosen);
    if (way === "reverse") this.arrange(this.order.toReversed());
    else if (way === "across") this.put(place < 0 ? this.order.length : null);
    else if (place >= 0) this.put(Math.max(0, place + (way === "later" ? 1 : -1)));
  }

  /** Puts the chosen value at a place among the others, or with null off the scale. */
  put(place) {
    const others = this.order.filter((name) => name !== this.chosen);
    this.arrange(place === null ? others : others.toSpliced(place, 0, this.chosen));
  }

  arrange(order) {
    const place = order.indexOf(this.chosen) + 1;
    const said = place ? gettext("{name} is number {place} of {count}.") : gettext("{name} is off the scale.");
    this.order = order;
    this.ordering.value = "set";
    this.show();
    this.details.querySelector("[role=status]").textContent = fill(said, { name: this.chosen, place, count: order.length });
  }

  allowDragging() {
    let dragging = false;
    this.details.addEventListener("dragstart", ({ target, dataTransfer }) => {
      dragging = this.chips.get(target.textContent) === target;
      if (!dragging) return;
      this.choose(target.textContent);
      dataTransfer.setData("text/plain", target.textContent);
    });
    this.details.addEventListener("dragend", () => (dragging = false));
    for (const list of this.details.querySelectorAll(".chips")) {
      list.addEventListener("dragover", (event) => dragging && event.preventDefault());
      list.addEventListener("drop", (event) => {
        event.preventDefault();
        dragging = false;
        this.put(list.matches("[data-on]") ? this.placeAt(event) : null);
        this.chips.get(this.chosen).focus();
      });
    }
  }

  /** How many of the other values come before the pointer, in reading order. */
  placeAt({ clientX, clientY }) {
    const boxes = this.order.filter((name) => name !== this.chosen).map((name) => this.chips.get(name).getBoundingClientRect());
    return boxes.filter((box) => clientY > box.bottom || (clientY >= box.top && clientX > box.left + box.width / 2)).length;
  }
}

for (const details of document.querySelectorAll("details.scale")) new Scale(details);
