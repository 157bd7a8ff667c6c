// Plays frames that the engine has computed; `film.py` describes their form. Nothing is stepped here.
const FRAMES_A_SECOND = 15;
const FRAMES_A_SECOND_IF_FEW = 4;
const MARGIN = 14; // Pixels of the canvas, for the boxes around stuck cells.
const MIN_DRAG = 8; // Pixels
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
const grouped = (digits) => BigInt(digits).toLocaleString("en");
const liveCells = (count) => `${grouped(count)} live ${BigInt(count) === 1n ? "cell" : "cells"}`;

async function inflate(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

// The index of the item that is the least distance away.
function nearest(items, distance) {
  const distances = items.map((item) => Math.abs(distance(item)));
  return distances.indexOf(Math.min(...distances));
}

class Player {
  constructor(element) {
    this.film = JSON.parse(element.querySelector("script").textContent);
    this.script = element.dataset.script;
    this.frames = this.film.frames.map(([step, live, outside, view, x, y, offset]) => (
      { step, live, outside, view: this.film.views[view], x, y, offset }
    ));
    const part = (selector) => element.querySelector(selector);
    this.canvas = part("canvas");
    this.button = part(".play");
    this.slider = part("[type=range]");
    this.field = part("[type=text]");
    this.readout = part(".readout");
    this.cursor = part(".cursor");
    this.dot = part(".dot");
    this.cursor.style.top = `${100 * this.film.top}%`;
    this.cursor.style.height = `${100 * (this.film.bottom - this.film.top)}%`;
    this.button.disabled = this.slider.disabled = this.frames.length === 1;
    this.listen(part(".chart"));
    this.show(0);
  }

  listen(chart) {
    const seek = (index, note) => {
      this.isSteered = true;
      this.pause();
      this.show(index, note);
    };
    this.button.addEventListener("click", () => {
      this.isSteered = true;
      if (this.timer) this.pause();
      else this.play();
    });
    this.slider.addEventListener("input", () => seek(this.slider.valueAsNumber));
    this.field.addEventListener("focus", () => seek(this.index));
    for (const type of ["focus", "click"]) this.field.addEventListener(type, () => this.field.select());
    this.field.addEventListener("change", async () => {
      const typed = this.field.value.replace(/[\s,_]/g, "");
      if (!/^\d+$/.test(typed)) return seek(this.index, "A step is a whole number from 0. ");
      const wanted = BigInt(typed);
      const index = nearest(this.frames, ({ step }) => Number(BigInt(step) - wanted));
      if (BigInt(this.frames[index].step) === wanted) return seek(index);
      seek(index, `${await this.describe(wanted)} The nearest frame is shown. `);
      this.field.value = wanted;
    });
    // A click or a sideways drag seeks. A finger that goes up or down only scrolls the page.
    const seekUnder = (event) => {
      const { left, width } = chart.getBoundingClientRect();
      seek(nearest(this.frames, ({ x }) => left + x * width - event.clientX));
    };
    let pressed;
    chart.addEventListener("click", seekUnder);
    chart.addEventListener("pointerdown", (event) => (pressed = event));
    chart.addEventListener("pointermove", (event) => {
      if (!event.buttons || !pressed) return;
      const across = Math.abs(event.clientX - pressed.clientX);
      if (across > Math.max(MIN_DRAG, Math.abs(event.clientY - pressed.clientY))) seekUnder(event);
    });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
    reducedMotion.addEventListener("change", () => this.pause());

    // It plays once, while it is in view, unless the reader steers it or wants no motion.
    const watch = (entries) => {
      if (entries.at(-1).intersectionRatio < 0.6) this.pause();
      else if (!this.isSteered && !reducedMotion.matches && !this.isAtEnd) this.play();
    };
    new IntersectionObserver(watch, { threshold: 0.6 }).observe(this.canvas);
  }

  // What is stored about a step that has no frame.
  async describe(wanted) {
    if (wanted > BigInt(this.film.last)) return `The run ends at step ${grouped(this.film.last)}.`;
    const packed = await (this.counts ??= loadData(this.script));
    if (!packed) return `The counts are in ${this.script}, which is missing.`;
    const changes = new BigInt64Array((await inflate(packed)).buffer);
    let [step, live] = changes;
    for (let at = 2; at < changes.length && step < wanted; at += 2) {
      step += changes[at];
      live += changes[at + 1];
    }
    if (step === wanted) return `Step ${grouped(step)}: ${liveCells(live)}.`;
    if (step > wanted) return `Step ${grouped(wanted)} was not counted.`;
    return `This page has the counts up to step ${grouped(step)}; life_steps has all.`;
  }

  get isAtEnd() {
    return this.index === this.frames.length - 1;
  }

  play() {
    if (this.timer) return;
    if (this.isAtEnd) this.show(0);
    const rate = this.frames.length > 24 ? FRAMES_A_SECOND : FRAMES_A_SECOND_IF_FEW;
    this.timer = setInterval(() => {
      this.show(this.index + 1);
      if (this.isAtEnd) this.pause();
    }, 1000 / rate);
    this.button.textContent = "Pause";
  }

  pause() {
    this.timer = clearInterval(this.timer);
    this.button.textContent = "Play";
  }

  show(index, note = "") {
    const { step, live, outside, x, y } = this.frames[(this.index = index)];
    this.slider.value = index;
    this.slider.ariaValueText = `step ${grouped(step)}`;
    this.field.value = step;
    const unseen = outside ? `, ${grouped(outside)} out of view` : "";
    this.readout.textContent = `${note}Step ${grouped(step)}: ${liveCells(live)}${unseen}`;
    this.cursor.style.left = this.dot.style.left = `${100 * x}%`;
    this.dot.style.top = `${100 * y}%`;
    this.draw();
  }

  async draw() {
    const data = await (this.data ??= inflate(this.film.data));
    const { view: { columns, rows, bits, stuck }, offset } = this.frames[this.index];
    const { width, height } = this.canvas;
    const context = this.canvas.getContext("2d");
    const style = getComputedStyle(this.canvas);
    const side = Math.min((width - 2 * MARGIN) / columns, (height - 2 * MARGIN) / rows);
    const [left, top] = [(width - side * columns) / 2, (height - side * rows) / 2];
    const gap = side >= 7 ? Math.round(side / 12) : 0;
    const square = (column, row) => {
      const [x, y] = [Math.round(left + column * side), Math.round(top + row * side)];
      const [right, bottom] = [left + (column + 1) * side, top + (row + 1) * side].map(Math.round);
      return [x, y, Math.max(1, right - x - gap), Math.max(1, bottom - y - gap)];
    };
    context.clearRect(0, 0, width, height);
    const { colours } = this.film;
    if (colours.length) {
      context.fillStyle = colours[0];
      context.fillRect(left, top, side * columns, side * rows);
    }
    context.fillStyle = style.color;
    for (let place = 0; place < columns * rows; place++) {
      const shade = bits === 1
        ? (data[offset + (place >> 3)] >> (place & 7)) & 1
        : data[offset + place] / this.film.darkest;
      if (!shade) continue;
      if (colours.length) context.fillStyle = colours[data[offset + place]];
      else context.globalAlpha = shade;
      context.fillRect(...square(place % columns, Math.floor(place / columns)));
    }
    context.globalAlpha = 1;
    context.fillStyle = context.strokeStyle = style.getPropertyValue("--mark");
    context.lineWidth = 5;
    for (const [column, row] of stuck) {
      const [x, y, across, down] = square(column, row);
      context.fillRect(x, y, across, down);
      context.strokeRect(x - 8, y - 8, across + 16, down + 16);
    }
    if (this.film.walled) {
      context.strokeStyle = style.getPropertyValue("--grey");
      context.lineWidth = 2;
      context.strokeRect(left - 1, top - 1, side * columns + 2, side * rows + 2);
    }
  }
}

for (const element of document.querySelectorAll(".player")) new Player(element);
