// The cuts on the curve, which move by pointer or by keyboard.
import { fill } from "../page.js";

const STEPS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -10, PageUp: 10, Home: -Infinity, End: Infinity };

/**
 * Puts a handle in `box` for each cut. `on.preview` and `on.commit` get all the cuts as text, and `on.choose` the
 * number of the cut in hand. Without `on.commit`, nothing moves.
 */
export function addHandles(box, curve, saved, on) {
  const cuts = [...saved];
  const written = (list) => list.map((cut) => cut.text).join(", ");
  // Until the page is drawn again, an edit must also hold the cuts that those before it added and removed.
  const [added, removed] = [[], new Set()];
  const all = () => written([...cuts.filter((_, i) => !removed.has(i)), ...added]);
  const handles = cuts.map((_, i) => handle(i));
  box.replaceChildren(...handles);
  const placeAll = () => curve.chart.isDisposed() || handles.forEach((element, i) => show(element, cuts[i]));
  placeAll();
  curve.chart.on("rendered", placeAll);
  if (on.commit && curve.last >= 0) {
    curve.chart.getZr().on("click", ({ offsetX, offsetY, event }) => {
      if (!curve.chart.containPixel("grid", [offsetX, offsetY])) return;
      added.push(curve.under(event));
      on.commit(all());
    });
  }

  function show(element, { value, text }) {
    element.style.left = `${curve.pixelOf(value)}px`;
    element.querySelector("b").textContent = text;
    if (on.commit) Object.assign(element, { ariaValueNow: curve.placeOf(value), ariaValueText: text });
  }

  function handle(i) {
    const element = Object.assign(document.createElement("div"), { className: "handle", id: `cut-${i}`, tabIndex: 0 });
    const label = element.appendChild(document.createElement("span"));
    label.append(document.createElement("b"));
    element.addEventListener("focus", () => on.choose(i));
    if (on.commit) movable(element, label, i);
    return element;
  }

  function movable(element, label, i) {
    const name = fill(gettext("Cut {number}"), { number: i + 1 });
    Object.assign(element, { role: "slider", ariaLabel: name, ariaValueMin: -1, ariaValueMax: curve.last + 1 });
    const remove = () => {
      removed.add(i);
      on.commit(all());
    };
    const commit = () => cuts[i].value === saved[i].value || on.commit(all());
    const move = (cut) => {
      if (cut.value === undefined || cut.value === cuts[i].value) return;
      show(element, (cuts[i] = cut));
      on.preview(all());
    };
    const cross = Object.assign(document.createElement("i"), { textContent: "×", title: gettext("Remove this cut"), ariaHidden: true });
    label.appendChild(cross).addEventListener("click", remove);

    let grip = null; // how far from the line the handle is held
    element.addEventListener("pointerdown", (event) => {
      if (event.target === cross || event.button) return;
      const { left, width } = element.getBoundingClientRect();
      grip = { offset: event.clientX - left - width / 2, start: event.clientX };
      element.setPointerCapture(event.pointerId);
    });
    element.addEventListener("pointermove", ({ clientX }) => {
      if (!grip || Math.abs(clientX - grip.start) < 3) return; // a click must not move a typed cut
      grip.start = Infinity;
      move(curve.under({ clientX: clientX - grip.offset }));
    });
    element.addEventListener("lostpointercapture", () => {
      grip = null;
      commit();
    });
    element.addEventListener("blur", () => element.isConnected && commit());
    element.addEventListener("keydown", (event) => {
      const [step, place] = [STEPS[event.key], curve.placeOf(cuts[i].value)];
      const act = { Enter: commit, Delete: remove, Backspace: remove, Escape: () => move(saved[i]) }[event.key];
      if (!step && !act) return;
      event.preventDefault();
      if (act) act();
      else move(curve.at((step > 0 ? Math.floor(place) : Math.ceil(place)) + step));
    });
  }
}
