// Keeps the index's rows that have every word of the search. Those that have the words in their mnemonic come first.

{
  const search = /** @type {HTMLInputElement} */ (document.getElementById("search"));
  const count = /** @type {HTMLElement} */ (document.getElementById("count"));
  /** @type {HTMLElement[]} */
  const rows = Array.from(document.querySelectorAll("tr[data-words]"));
  let order = rows;

  /**
   * A word without its ending, so that "multiply" finds "multiplies".
   * @param {string} word
   * @returns {string}
   */
  const stem = (word) => word.replace(/^([a-z]{4,}?)(ing|ies|es|ed|[sye])$/, "$1");

  /** @returns {void} */
  const filter = () => {
    const typed = search.value.toLowerCase().split(/[\s.]+/);
    const wanted = typed.map(stem);
    for (const row of rows) {
      row.classList.toggle("missed", !wanted.every((word) => row.dataset.words?.includes(word)));
    }
    /** @param {HTMLElement} row */
    const isNamed = (row) => typed.every((word) => row.firstChild?.textContent?.toLowerCase().includes(word));
    const sorted = [...rows.filter(isNamed), ...rows.filter((row) => !isNamed(row))];
    if (sorted.some((row, index) => row !== order[index])) {
      rows[0].parentElement?.append(...sorted);
      order = sorted;
    }
    count.textContent = String(rows.filter((row) => !row.hidden && !row.classList.contains("missed")).length);
  };

  search.value = new URLSearchParams(location.search).get("q") ?? "";
  search.addEventListener("input", filter);
  document.getElementById("target")?.addEventListener("change", filter);
  search.focus();
  filter();
}
