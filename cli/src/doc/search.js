// Keeps the index's rows that have every word of the search.

const search = /** @type {HTMLInputElement} */ (document.getElementById("search"));
const count = /** @type {HTMLElement} */ (document.getElementById("count"));
/** @type {HTMLElement[]} */
const rows = Array.from(document.querySelectorAll("tr[data-words]"));

/** @returns {void} */
function filter() {
  const wanted = search.value.toLowerCase().split(/[\s.]+/);
  for (const row of rows) {
    row.hidden = !wanted.every((word) => row.dataset.words?.includes(word));
  }
  count.textContent = String(rows.filter((row) => !row.hidden).length);
}

search.value = new URLSearchParams(location.search).get("q") ?? "";
search.addEventListener("input", filter);
search.focus();
filter();
