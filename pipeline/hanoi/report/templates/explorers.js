// The reader chooses a state, and moves discs or follows an optimal way to the goal. Nothing is
// solved here. A move is [next state, disc, from peg, to peg]: `best` holds each state's optimal
// one, and `legal` every move, with its own state in front.
for (const explorer of document.querySelectorAll(".explorer")) {
  const { best, legal } = JSON.parse(explorer.dataset.moves);
  const goal = Number(explorer.dataset.goal);
  const [states, grips, discs] = [".state", ".grips button", ".pegs rect"]
    .map((selector) => [...explorer.querySelectorAll(selector)]);
  const [chooser, back, next, restart, status, pegs] = ["select", ".back", ".next", ".restart", "[role=status]", ".pegs"]
    .map((selector) => explorer.querySelector(selector));
  const placement = (state) => chooser.options[state].text;
  const moveCount = (count) => `${count} ${count === 1 ? "move" : "moves"}`;
  const tower = chooser.selectedIndex;
  let start, made, held; // `held` is the peg whose top disc is about to move.

  const current = () => made.at(-1)?.[0] ?? start;
  // The index in `discs`, where the largest comes first; or -1.
  const topOf = (peg) => placement(current()).lastIndexOf(peg);

  function bestFrom(state) {
    const route = [];
    for (let move = best[state]; move; move = best[move[0]]) route.push(move);
    return route;
  }

  function choose(state) {
    start = state;
    made = [];
    show();
  }

  function make(move) {
    made.push(move);
    show();
  }

  function grip(peg) {
    if (held === peg) return show();
    if (!held) {
      return topOf(peg) < 0 ? show(`Peg ${peg} is empty.`) : show("Now click where it goes.", peg);
    }
    const move = legal.find(([state, , , from, to]) => state === current() && from === held && to === peg);
    if (move) return make(move.slice(1));
    const isOnSmaller = topOf(peg) > topOf(held);
    show(isOnSmaller ? "A disc may not lie on a smaller one." : `No disc may go from peg ${held} to peg ${peg}.`);
  }

  function show(note, heldPeg) {
    held = heldPeg;
    const state = (chooser.selectedIndex = current());
    const rest = bestFrom(state);
    const route = [start, ...[...made, ...rest].map(([after]) => after)];
    const ends = route.slice(1).map((b, i) => `${Math.min(route[i], b)} ${Math.max(route[i], b)}`);
    for (const line of explorer.querySelectorAll(".line")) {
      line.classList.toggle("route", ends.includes(line.dataset.ends));
    }
    states.forEach((node, each) => node.classList.toggle("chosen", each === state));
    grips.forEach((button, index) => (button.ariaPressed = index + 1 === held));
    const heights = {};
    discs.forEach((disc, index) => {
      const peg = placement(state)[index];
      heights[peg] = (heights[peg] ?? 0) + 1;
      const x = ((peg - 0.5) * pegs.viewBox.baseVal.width) / pegs.dataset.pegs;
      disc.style.transform = `translate(${x}px, ${44.5 - 11 * heights[peg]}px)`;
      disc.classList.toggle("lifted", Boolean(held) && index === topOf(held));
    });
    back.disabled = !made.length;
    next.disabled = !rest.length;
    restart.disabled = start === tower && !made.length;
    status.textContent = note ?? describe(state, rest.length);
  }

  function describe(state, left) {
    const isLost = !left && state !== goal;
    if (isLost) return `No moves lead from ${placement(state)} to ${placement(goal)}.`;
    if (!made.length) {
      if (!left) return `${placement(goal)} is the goal. Choose another state.`;
      return `From ${placement(state)} to ${placement(goal)} takes ${moveCount(left)}. Click two pegs to move a disc.`;
    }
    const fewest = bestFrom(start).length;
    const wasted = made.length + left - fewest;
    if (!left) return `Solved in ${moveCount(made.length)}${wasted ? `; the fewest is ${fewest}` : ", the fewest possible"}.`;
    const [, disc, from, to] = made.at(-1);
    const detour = wasted ? ` In all, that is ${wasted} more than the fewest.` : "";
    return `Move ${made.length}: disc ${disc} from peg ${from} to peg ${to}. ${moveCount(left)} to go.${detour}`;
  }

  states.forEach((node, state) => node.addEventListener("click", () => choose(state)));
  grips.forEach((button, index) => button.addEventListener("click", () => grip(index + 1)));
  chooser.addEventListener("change", () => choose(chooser.selectedIndex));
  back.addEventListener("click", () => {
    made.pop();
    show();
  });
  next.addEventListener("click", () => make(best[current()]));
  restart.addEventListener("click", () => choose(tower));
  choose(tower);
}
