// Choosing a state shows its discs, and marks an optimal way from there to the goal. Nothing is
// solved here: `best` holds each state's move, as [next state, disc, from peg, to peg].
for (const explorer of document.querySelectorAll(".explorer")) {
  const best = JSON.parse(explorer.dataset.best);
  const goal = Number(explorer.dataset.goal);
  const states = [...explorer.querySelectorAll(".state")];
  const [chooser, back, next, status, pegs] = ["select", ".back", ".next", "[role=status]", ".pegs"]
    .map((selector) => explorer.querySelector(selector));
  const placement = (state) => chooser.options[state].text;
  let route, position;

  function choose(start) {
    route = [start];
    while (best[route.at(-1)]) route.push(best[route.at(-1)][0]);
    const ends = route.slice(1).map((b, i) => `${Math.min(route[i], b)} ${Math.max(route[i], b)}`);
    for (const line of explorer.querySelectorAll(".line")) {
      line.classList.toggle("route", ends.includes(line.dataset.ends));
    }
    show(0);
  }

  function show(moves) {
    position = moves;
    const state = (chooser.selectedIndex = route[position]);
    states.forEach((node, each) => node.classList.toggle("chosen", each === state));
    const heights = {};
    pegs.querySelectorAll("rect").forEach((disc, index) => {
      const peg = placement(state)[index];
      heights[peg] = (heights[peg] ?? 0) + 1;
      const x = ((peg - 0.5) * pegs.viewBox.baseVal.width) / pegs.dataset.pegs;
      disc.style.transform = `translate(${x}px, ${44.5 - 11 * heights[peg]}px)`;
    });
    back.disabled = position === 0;
    next.disabled = position === route.length - 1;
    status.textContent = describe(state, route.length - 1);
  }

  function describe(state, length) {
    if (position > 0) {
      const [, disc, from, to] = best[route[position - 1]];
      return `Move ${position} of ${length}: disc ${disc} from peg ${from} to peg ${to}.`;
    }
    if (state === goal) return `${placement(goal)} is the goal. Choose another state.`;
    if (!length) return `No moves lead from ${placement(state)} to ${placement(goal)}.`;
    const moves = `${length} ${length === 1 ? "move" : "moves"}`;
    return `From ${placement(state)} to ${placement(goal)} takes ${moves}. Or choose another state.`;
  }

  states.forEach((node, state) => node.addEventListener("click", () => choose(state)));
  chooser.addEventListener("change", () => choose(chooser.selectedIndex));
  back.addEventListener("click", () => show(position - 1));
  next.addEventListener("click", () => show(position + 1));
  choose(chooser.selectedIndex);
}
