
// The pages work without this. It says that a form is being worked on, and follows a run without reloading.
document.addEventListener("submit", (event) => {
  const form = event.target, button = event.submitter;
  if (form.method !== "post") return;
  if (form.hasAttribute("aria-busy")) return event.preventDefault();
  form.setAttribute("aria-busy", "true");
  const label = button?.textContent;
  if (button?.dataset.busy) button.textContent = button.dataset.busy;
  const restore = () => {
    form.removeAttribute("aria-busy");
    if (button) button.textContent = label;
  };
  addEventListener("pagehide", restore, { once: true });
  // The wait may have been given up with Escape, and the form changed.
  form.addEventListener("input", restore, { once: true });
});

async function follow() {
  const shown = document.getElementById("progress");
  try {
    const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
    const fresh = page.getElementById("progress");
    if (!fresh) return location.reload();
    if (!fresh.isEqualNode(shown)) shown.replaceWith(fresh);
  } catch {
    shown.firstElementChild.textContent = "The app does not answer. Is it still running?";
  }
  setTimeout(follow, 400);
}
if (document.getElementById("progress")) setTimeout(follow, 400);
