// Plays an agent from a table, which offline.py writes:
//   positions[the person's seat][n] is [cells, who is to move, ways], and 0 is the start.
//     A way is [move, next position]. The agent's ways are those that tie for the best.
//     At the end it is [cells, the winner or "", [], which of `endings` is drawn over it].
//   moves[move] is [its clicks, its text on a button, its name in a sentence].
//   looks has [a cell's text, its SVG, a word for it].
(() => {
  const root = document.currentScript.parentElement;
  const find = (selector) => root.querySelector(selector);
  const data = JSON.parse(find('[type="application/json"]').textContent);
  const looks = new Map(data.looks.map(([text, svg, word]) => [text, { svg, word }]));
  const tally = { won: 0, drawn: 0, lost: 0 };
  let seat, steps, begun, isTallied; // a step is { from, move, to }; `begun` holds a move's first clicks

  const position = (n) => {
    const [cells, player, ways, ending] = data.positions[seat][n];
    return { cells: Array.from(cells), player, ways, ending, isOver: !ways.length };
  };
  const here = () => position(steps.at(-1)?.to ?? 0);
  const clicksOf = (move) => data.moves[move][0];
  const isEmpty = (text) => !looks.get(text).svg;
  const listed = (items) => [items.slice(0, -1).join(", "), items.at(-1)].filter((x) => x !== "").join(" and ");

  // The game

  function start(chosen) {
    [seat, steps, begun, isTallied] = [chosen, [], [], false];
    reply();
  }

  function take([move, to]) {
    steps.push({ from: here(), move, to });
    begun = [];
  }

  function play(way) {
    take(way);
    reply();
  }

  function reply() {
    for (let now = here(); !now.isOver && now.player !== seat; now = here()) {
      take(now.ways[Math.floor(Math.random() * now.ways.length)]);
    }
    if (here().isOver && !isTallied) {
      tally[outcome()] += 1;
      isTallied = true;
    }
  }

  const outcome = () => (here().player === seat ? "won" : here().player ? "lost" : "drawn");
  const lastOwnStep = () => steps.findLastIndex((step) => step.from.player === seat);

  function undo() {
    if (lastOwnStep() >= 0) steps.length = lastOwnStep();
    begun = [];
  }

  const waysBeginning = (clicks) =>
    here().ways.filter(([move]) => clicks.every((cell, n) => clicksOf(move)[n] === cell));
  const nextClicks = (clicks) => waysBeginning(clicks).map(([move]) => clicksOf(move)[clicks.length]);

  // It goes on with the move that was begun, or else begins another, or else gives it up.
  function click(cell) {
    const before = begun;
    begun = [];
    for (const clicks of [[...before, cell], [cell]]) {
      const [way] = waysBeginning(clicks);
      if (way && clicksOf(way[0]).length === clicks.length) return play(way);
      if (way && String(clicks) !== String(before)) return void (begun = clicks);
    }
  }

  // Showing it

  function onClick(button, action) {
    button.addEventListener("click", (event) => {
      // The second half of a double click would be made on a board that has since changed.
      if (event.detail === 2 && event.pointerType !== "touch") return;
      action();
      show();
    });
    return button;
  }

  const newButton = (parent, action) => onClick(parent.appendChild(document.createElement("button")), action);
  const emptied = (before, after) => [...before.keys()].filter((n) => !isEmpty(before[n]) && isEmpty(after[n]));

  // The last move, with any extra turns that led to it.
  function latest() {
    const player = steps.at(-1)?.from.player;
    return steps.slice(steps.findLastIndex((step) => step.from.player !== player) + 1);
  }

  function showBoard(now) {
    const last = latest().flatMap((step) => clicksOf(step.move));
    const firsts = nextClicks([]);
    const targets = begun.length ? nextClicks(begun) : [];
    const takes = new Map();
    for (const [move, to] of now.ways.filter(([move]) => clicksOf(move).length === 1)) {
      takes.set(clicksOf(move)[0], emptied(now.cells, position(to).cells));
    }
    squares.forEach((square, cell) => {
      const states = {
        bare: !data.grid,
        open: firsts.includes(cell) || targets.includes(cell),
        last: last.includes(cell),
        begun: begun.includes(cell),
        target: targets.includes(cell),
      };
      const classes = ["square", `cell-${cell}`, ...Object.keys(states).filter((name) => states[name])];
      square.className = classes.map((name) => `ttt-${name}`).join(" ");
      const words = [looks.get(now.cells[cell]).word];
      if (states.last) words.push("last move");
      if (takes.get(cell)?.length) words.push(`a click clears ${listed(takes.get(cell))}`);
      if (states.begun) words.push("selected");
      if (states.target) words.push("can be clicked next");
      const isScenery = data.scenery.includes(cell);
      square.title = `${isScenery ? "Cell" : data.noun} ${cell}: ${words.join(", ")}`;
      square.tabIndex = isScenery ? -1 : 0;
    });
    showPicture(now, takes);
  }

  function showPicture(now, takes) {
    const ghosts = new Map();
    for (const { from, to } of latest()) {
      for (const cell of emptied(from.cells, position(to).cells)) ghosts.set(cell, from.cells[cell]);
    }
    const groups = now.cells.map((text, cell) => {
      const isGhost = isEmpty(text) && ghosts.has(cell);
      const takers = [...takes.keys()].filter((click) => takes.get(click).includes(cell));
      const names = isGhost ? "ttt-ghost" : takers.map((click) => `ttt-taken-by-${click}`).join(" ");
      const [x, y] = [cell % data.width, Math.floor(cell / data.width)].map((n) => n * data.unit);
      const { svg } = looks.get(isGhost ? ghosts.get(cell) : text);
      return `<g class="${names}" transform="translate(${x} ${y})">${svg}</g>`;
    });
    const picture = find(".ttt-picture");
    const [width, height] = [data.width, now.cells.length / data.width].map((n) => n * data.unit);
    picture.setAttribute("viewBox", `0 0 ${width} ${height}`);
    picture.innerHTML = groups.join("") + (data.endings[now.ending] ?? "");
  }

  function show() {
    const now = here();
    if (data.width) showBoard(now);
    else find(".ttt-words").textContent = now.cells[0];
    for (const [move, button] of buttons) {
      const isLegal = now.ways.some((way) => way[0] === move);
      button.setAttribute("aria-disabled", !isLegal); // a disabled button would drop the focus
      button.hidden = !isLegal && !data.keepsButtons;
    }
    const mover = steps.at(-1)?.from.player;
    const names = latest().map((step) => data.moves[step.move][2]);
    const ends = { won: "You won!", drawn: "A draw.", lost: "You lost." };
    const turn = `Your turn${mover === seat ? " again" : ""}. You are ${seat}.`;
    find(".ttt-turn").textContent = now.isOver ? ends[outcome()] : turn;
    find(".ttt-latest").textContent = mover ? `${mover} played ${listed(names)}.` : "";
    find(".ttt-undo").setAttribute("aria-disabled", lastOwnStep() < 0);
    find(".ttt-tally").textContent = `You so far: ${tally.won} won, ${tally.drawn} drawn, ${tally.lost} lost.`;
  }

  start("X");
  const squares = data.width ? here().cells.map((_, cell) => newButton(find(".ttt-grid"), () => click(cell))) : [];
  const buttons = data.buttons.map((move) => {
    const button = newButton(find(".ttt-moves"), () => {
      const way = here().ways.find((each) => each[0] === move);
      if (way) play(way);
    });
    button.textContent = data.moves[move][1];
    return [move, button];
  });
  for (const button of root.querySelectorAll("[data-seat]")) onClick(button, () => start(button.dataset.seat));
  onClick(find(".ttt-undo"), undo);
  show();
})();
