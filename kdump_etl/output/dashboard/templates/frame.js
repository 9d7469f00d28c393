// The pages work without this script. It narrows a drop-down while one types, and says when the server is gone.
const openChoices = () => document.querySelectorAll(".k-choice[open]");
const setBusy = (isBusy) => document.documentElement.classList.toggle("k-busy", isBusy);

addEventListener("toggle", ({ target }) => {
  if (target.matches(".k-choice[open]")) target.querySelector("input[type=search]")?.focus({ preventScroll: true });
}, true);

addEventListener("click", (event) => {
  for (const choice of openChoices()) if (!choice.contains(event.target)) choice.open = false;
  const link = event.target.closest("a[href^='/']:not([download])");
  const staysHere = link && link.hash && link.pathname + link.search === location.pathname + location.search;
  if (link && !staysHere && !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey)) setBusy(true);
});

addEventListener("keydown", (event) => {
  if (event.key === "Escape") for (const choice of openChoices()) choice.open = false;
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.requestSubmit();
});

const optionsLeft = (choice) => choice.querySelectorAll("li:not([hidden]) a");

addEventListener("input", ({ target }) => {
  const choice = target.closest(".k-choice.k-whole");
  if (!choice) return;
  const words = target.value.toLowerCase().split(/\s+/);
  const options = choice.querySelectorAll("li");
  for (const option of options) option.hidden = !words.every((word) => option.textContent.toLowerCase().includes(word));
  choice.querySelector(".k-count").textContent = `${optionsLeft(choice).length} of ${options.length}`;
});

addEventListener("submit", (event) => {
  const choice = event.target.closest(".k-choice.k-whole");
  if (!choice) return setBusy(true);
  event.preventDefault();
  optionsLeft(choice)[0]?.click();
});

addEventListener("pageshow", ({ persisted }) => {
  setBusy(false);
  if (persisted) for (const choice of openChoices()) choice.open = false;
});

async function watchServer() {
  const isAlive = await fetch("/alive", { cache: "no-store" }).then((answer) => answer.ok, () => false);
  document.getElementById("stopped").hidden = isAlive;
  if (!isAlive) setBusy(false);
  setTimeout(watchServer, 2000);
}
if (location.protocol !== "file:") setTimeout(watchServer, 2000);
