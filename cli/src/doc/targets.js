// Shows the parts of a page that the chosen target has, and keeps the choice in the address and in the links.

{
  const choice = /** @type {HTMLSelectElement} */ (document.getElementById("target"));
  /** @type {HTMLElement[]} */
  const parts = Array.from(document.querySelectorAll("[data-targets]"));
  /** @type {HTMLAnchorElement[]} */
  const links = Array.from(document.querySelectorAll('a[href$=".html"]'));

  /** @returns {void} */
  const show = () => {
    const isAll = choice.value === "all";
    document.body.classList.toggle("one-target", !isAll);
    for (const part of parts) {
      const isOwn = part.dataset.targets?.split(" ").includes(choice.value);
      part.hidden = isAll ? part.classList.contains("alone") : !isOwn;
    }
    for (const link of links) {
      link.search = isAll ? "" : `target=${choice.value}`;
    }
  };

  const asked = new URLSearchParams(location.search).get("target");
  if (Array.from(choice.options).some((option) => option.value === asked)) {
    choice.value = asked ?? "";
  }
  choice.addEventListener("change", () => {
    const address = new URL(location.href);
    address.searchParams.set("target", choice.value);
    history.replaceState(null, "", address);
    show();
  });
  show();
}
