// A button with data-copy copies the <pre> of its figure.
document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const block = button.closest("figure").querySelector("pre");
  button.dataset.label ??= button.textContent;
  try {
    await navigator.clipboard.writeText(block.dataset.exact ? JSON.parse(block.dataset.exact) : block.textContent);
    button.textContent = "Copied";
  } catch {
    // Over plain HTTP, and in some frames, a page is given no clipboard.
    getSelection().selectAllChildren(block);
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected: now copy";
  }
  setTimeout(() => (button.textContent = button.dataset.label), 2000);
});
