// Adds up what the grader types. Until then there is no score.
document.addEventListener("input", () => {
  window.onbeforeunload = (leaving) => leaving.preventDefault(); // the grades are nowhere but on this page
  const graded = [...document.querySelectorAll("[data-weight]")].filter((box) => box.value !== "");
  const deductions = graded.reduce((sum, box) => sum + Math.max(box.value, 0) * box.dataset.weight, 0);
  const words = Number(document.getElementById("words").value);
  const shown = (value) => (graded.length && words ? value.toLocaleString(document.documentElement.lang, { minimumFractionDigits: 2 }) : "");
  document.getElementById("deductions").value = shown(deductions);
  document.getElementById("score").value = shown(Math.floor((1e4 * (words - deductions)) / words) / 100);
});
