// Adds up what the grader types, and keeps it in this browser. Until then there is no score.
addEventListener("DOMContentLoaded", () => {
  const sheet = document.querySelector(".worksheet");
  const boxes = [...sheet.querySelectorAll("input")];
  // A hash, so that the grades go with these passages alone, and none of their words is left in the browser.
  const key = `NER ${[...sheet.textContent].reduce((hash, letter) => (hash * 31 + letter.codePointAt(0)) % 281474976710597, 0)}`;

  function addUp() {
    const graded = boxes.filter((box) => box.dataset.weight && box.value !== "");
    const deductions = graded.reduce((sum, box) => sum + Math.max(box.value, 0) * box.dataset.weight, 0);
    const words = Number(document.getElementById("words").value);
    const shown = (value) => (graded.length && words ? value.toLocaleString(document.documentElement.lang, { minimumFractionDigits: 2 }) : "");
    document.getElementById("deductions").value = shown(deductions);
    document.getElementById("score").value = shown(Math.floor((1e4 * (words - deductions)) / words) / 100);
  }

  sheet.addEventListener("input", () => {
    addUp();
    window.onbeforeunload = (leaving) => leaving.preventDefault(); // it stays set if the browser refuses to keep them
    localStorage[key] = JSON.stringify(boxes.map((box) => box.value));
    window.onbeforeunload = null;
  });
  JSON.parse(localStorage[key] ?? "[]").forEach((value, at) => (boxes[at].value = value));
  addUp();
});
