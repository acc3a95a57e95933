// Finding and ticking columns in a long list.

for (const list of document.querySelectorAll("[data-ticks]")) {
  const rows = [...list.querySelectorAll("[data-name], .ticks > div > div")];
  const find = list.querySelector("[data-find]");
  find?.addEventListener("input", () => {
    const sought = find.value.trim().toLowerCase();
    for (const row of rows) row.hidden = !(row.dataset.name ?? row.textContent).toLowerCase().includes(sought);
  });
  find?.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  list.addEventListener("click", ({ target: { dataset } }) => {
    if (!dataset.tick) return;
    for (const row of rows) if (!row.hidden) row.querySelector("input").checked = dataset.tick === "all";
  });
}

/** A column with another role is not binned, so the form does not offer it. */
function hideTaken() {
  const taken = [...document.querySelectorAll("#id_target, #id_weight, #id_split_by")].map(({ value }) => value);
  for (const box of document.querySelectorAll("#id_columns input")) box.closest("div").classList.toggle("taken", taken.includes(box.value));
}
document.addEventListener("change", hideTaken);
hideTaken();
