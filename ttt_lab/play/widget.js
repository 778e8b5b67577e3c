// What only the browser knows: double clicks, the text typed into a slider, and what is in view.
// Every widget brings this script. The first to do so installs it for the whole page.
if (!window.tttListens) {
  window.tttListens = true;

  // Before the widget itself hears of the event.
  const on = (type, selector, handle) => {
    const listener = (event) => event.target.closest?.(selector) && handle(event, event.target);
    document.addEventListener(type, listener, true);
  };

  // `detail` counts the clicks in a quick run at one spot, whatever is under it. A key gives 0.
  // A button that is meant to be pressed again and again, such as Next step, takes every click.
  on("click", ".ttt :is(button:not(.ttt-repeats), label, summary, [type=checkbox])", (event) => {
    if (event.detail === 2) {
      event.preventDefault();
      event.stopPropagation();
    }
  });

  // "Go to the board" stops at the end of the lab's own board. The one that counts comes next.
  on("click", ".ttt-go", (_, button) => {
    button.closest(".ttt-panel").scrollIntoView({ block: "end" });
  });

  // A slider can't read the minus sign that it writes, and drops or clips a bad number in silence.
  const READOUT = ".ttt .widget-readout";
  const edited = new WeakSet();
  const forget = () => document.querySelector(".ttt-refusal")?.remove();
  const check = (readout) => {
    const typed = readout.textContent.trim();
    readout.textContent = "?"; // for which the slider, on Enter, puts its value back unrounded
    if (!edited.delete(readout)) return;
    const slider = readout.closest(".widget-slider");
    const { range, step } = slider.querySelector(".noUi-target").noUiSlider.options;
    const value = Number(typed.replace(/[−–]/, "-").replace(",", ".") || NaN);
    if (range.min <= value && value <= range.max && (step !== 1 || Number.isInteger(value))) {
      readout.textContent = value;
      return;
    }
    const allowed = `${step === 1 ? "whole " : ""}number from ${range.min} to ${range.max}`;
    const refusal = slider.appendChild(document.createElement("div"));
    refusal.className = "ttt-error ttt-refusal";
    refusal.setAttribute("role", "alert");
    refusal.textContent = `Type a ${allowed.replaceAll("-", "−")}, not “${typed.slice(0, 20)}”.`;
  };
  on("input", READOUT, (_, readout) => edited.add(readout));
  on("blur", READOUT, (_, readout) => {
    // The slider itself would go on showing a number that it never took.
    const enter = new KeyboardEvent("keydown", { key: "Enter", keyCode: 13, bubbles: true });
    if (edited.has(readout)) readout.dispatchEvent(enter);
  });
  on("keydown", "*", forget);
  on("pointerdown", "*", forget);
  on("keydown", READOUT, (event, readout) => event.key === "Enter" && check(readout));

  // Run All scrolls to the last cell before that has its widget. See ttt-arrive in widget.css.
  const arrived = new WeakSet();
  on("animationstart", ".jp-Cell.jp-mod-active .ttt", (event, panel) => {
    if (event.animationName !== "ttt-arrive" || arrived.has(panel)) return;
    arrived.add(panel);
    // Its parts, and the pictures above it, take a moment to get their sizes.
    const follow = new ResizeObserver(() => panel.scrollIntoView({ block: "nearest" }));
    follow.observe(panel.closest(".jp-Cell").parentElement);
    setTimeout(() => follow.disconnect(), 1000);
  });
}
