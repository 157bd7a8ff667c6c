// Sorting and filtering always work on all the rows of a table. Those of a long one, of which the
// page holds only the first, are loaded from a file beside its CSV when they are first needed.
const PAGE_ROWS = {{ PAGE_ROWS }};
const TYPING_PAUSE = 200; // Milliseconds, before a long table is filtered.
const ABSENT = "–";
const collator = new Intl.Collator("en", { numeric: true });
const grouped = (count) => count.toLocaleString("en");
const rowCount = (count) => `${grouped(count)} ${count === 1 ? "row" : "rows"}`;
const toNumber = (text) => Number(text.replaceAll(",", ""));
const TESTS = {
  "=": (order) => order === 0,
  "!=": (order) => order !== 0,
  "<": (order) => order < 0,
  "<=": (order) => order <= 0,
  ">": (order) => order > 0,
  ">=": (order) => order >= 0,
};

const OPERATORS = Object.keys(TESTS).join(" ");

class BadFilter extends Error {}

// Numbers past 2^53 may round to the same double. Their digits then decide.
function compareNumbers(a, b, textA, textB) {
  if (a !== b || Math.abs(a) <= Number.MAX_SAFE_INTEGER) return a - b;
  return Math.sign(a) * collator.compare(textA.replaceAll(",", ""), textB.replaceAll(",", ""));
}

// A cell such as `b36/s23 (highlife)` also equals each of its two names.
function compareTexts(text, wanted) {
  return text.match(/^(\S+) \((.*)\)$/)?.includes(wanted) ? 0 : collator.compare(text, wanted);
}

class Table {
  constructor(section) {
    this.table = section.querySelector("table");
    this.headings = [...this.table.tHead.rows[0].cells];
    this.status = section.querySelector("[role=status]");
    this.filter = section.querySelector("input");
    this.more = section.querySelector("footer button");
    this.script = section.dataset.script;
    this.total = Number(section.dataset.rows);
    this.limit = PAGE_ROWS;
    this.watchWidth(section);
    if (!this.filter) return;

    this.more.hidden = this.total <= this.limit;
    this.more.addEventListener("click", () => this.update(this.limit + PAGE_ROWS));
    this.filter.addEventListener("input", () => {
      clearTimeout(this.typing);
      this.typing = setTimeout(() => this.update(), this.script ? TYPING_PAUSE : 0);
    });
    for (const heading of this.headings) {
      const button = document.createElement("button");
      button.append(...heading.childNodes);
      heading.append(button);
      heading.addEventListener("click", () => {
        const isAscending = this.sort?.column === heading.cellIndex && this.sort.sign > 0;
        this.sort = { column: heading.cellIndex, sign: isAscending ? -1 : 1 };
        this.update();
      });
    }
  }

  // Where columns lie out of view, say so, and hold those that name a row in place.
  watchWidth(section) {
    const scroller = section.querySelector(".scroller");
    const style = section.appendChild(document.createElement("style"));
    const keys = this.headings.slice(0, Number(this.table.dataset.keys));
    const observer = new ResizeObserver(() => {
      const overflows = scroller.scrollWidth > scroller.clientWidth + 1;
      section.querySelector(".more-columns").hidden = !overflows;
      let left = 0;
      const rules = (overflows ? keys : []).map((key) => {
        const cells = `#${this.table.id} tr > :nth-child(${key.cellIndex + 1})`;
        const rule = `@media screen { ${cells} { position: sticky; left: ${left}px; } }`;
        left += key.offsetWidth;
        return rule;
      });
      style.textContent = rules.join("\n");
    });
    observer.observe(this.table);
  }

  // The text of every row, by column.
  load() {
    if (!this.script) {
      const rows = [...this.table.tBodies[0].rows];
      return this.headings.map((_, column) => rows.map((row) => row.cells[column].textContent));
    }
    this.status.textContent = `Loading all ${rowCount(this.total)}…`;
    return loadData(this.script).then((columns) => columns?.map((column) => column.split("\t")));
  }

  async update(limit = PAGE_ROWS) {
    const columns = await (this.columns ??= this.load());
    if (!columns) {
      this.status.textContent =
        `The first ${grouped(PAGE_ROWS)} of ${rowCount(this.total)}. ` +
        `They cannot be sorted or filtered without the file ${this.script}.`;
      return;
    }
    let tests = [], complaint = "";
    try {
      tests = this.tests(columns);
    } catch (error) {
      if (!(error instanceof BadFilter)) throw error;
      complaint = `${error.message} Nothing is filtered: `;
    }
    this.filter.ariaInvalid = Boolean(complaint);
    const found = this.order(columns).filter((row) => tests.every((test) => test(row)));
    const body = document.createElement("tbody");
    for (const row of found.slice(0, limit)) {
      const line = body.appendChild(document.createElement("tr"));
      for (const column of columns) line.insertCell().textContent = column[row];
    }
    this.table.tBodies[0].replaceWith(body);
    if (limit === PAGE_ROWS) this.table.parentNode.scrollTop = 0;
    this.limit = limit;
    this.more.hidden = found.length <= limit;
    for (const heading of this.headings) heading.ariaSort = null;
    let status = found.length > limit ? `The first ${grouped(limit)} of ` : "";
    status += rowCount(found.length);
    if (tests.length) status += ` matching “${this.filter.value.trim()}”, of ${grouped(this.total)}`;
    if (this.sort) {
      const heading = this.headings[this.sort.column];
      heading.ariaSort = this.sort.sign > 0 ? "ascending" : "descending";
      status += `, by ${heading.textContent}, ${heading.ariaSort}`;
    }
    this.status.textContent = `${complaint}${status}.`;
  }

  // The numbers of the rows in the chosen order. Absent values stay at the bottom.
  order(columns) {
    if (this.sorted && this.sorted.by === this.sort) return this.sorted.rows;
    const rows = [...columns[0].keys()];
    if (this.sort) {
      const { column, sign } = this.sort;
      const texts = columns[column];
      const numbers = this.isNumber(column) ? texts.map(toNumber) : null;
      const compare = numbers
        ? (a, b) => compareNumbers(numbers[a], numbers[b], texts[a], texts[b])
        : (a, b) => (texts[a] === texts[b] ? 0 : collator.compare(texts[a], texts[b]));
      rows.sort((a, b) => (texts[a] === ABSENT) - (texts[b] === ABSENT) || sign * compare(a, b));
    }
    this.sorted = { by: this.sort, rows };
    return rows;
  }

  // A test of a row for each part of the filter. `n>=5` compares a column, and any other word is
  // looked for in all. Text after an operator runs up to the next comparison, as in `name=long boat`.
  tests(columns) {
    let typed = this.filter.value.toLowerCase().replace(/\s*([<>!=~≠≤≥]+)\s*/g, "$1");
    const names = this.headings.map((heading) => heading.dataset.name.toLowerCase());
    for (const name of names) {
      typed = typed.replace(new RegExp(`\\b${name.replaceAll("_", " ")}(?=[<>!=])`, "g"), name);
    }
    const words = typed.match(/(?:"[^"]*"?|[^\s"])+/g) ?? [];
    const comparison = (word) => word.match(/^([^"]*?)([<>!=~≠≤≥]+)(.*)$/);
    const unquoted = (text) => text.replaceAll('"', "").replace(/^'(.*)'$/, "$1");
    const tests = [];
    while (words.length) {
      const word = words.shift();
      const [, name, operator, first] = comparison(word) ?? [];
      if (!operator) {
        tests.push(this.search(columns, unquoted(word)));
        continue;
      }
      const column = names.indexOf(name);
      if (column < 0) throw new BadFilter(`There is no column “${name}”; there are ${names.join(", ")}.`);
      if (!TESTS[operator]) throw new BadFilter(`There is no operator “${operator}”; use ${OPERATORS}.`);
      const wanted = [first];
      const isOpen = !this.isNumber(column) && !first.startsWith('"');
      while (isOpen && words.length && !comparison(words[0])) wanted.push(words.shift());
      if (first) tests.push(this.comparing(columns, column, operator, unquoted(wanted.join(" "))));
    }
    return tests;
  }

  search(columns, word) {
    const holds = (text, column) =>
      text.toLowerCase().includes(word) ||
      (this.isNumber(column) && text.replaceAll(",", "").includes(word));
    return (row) => columns.some((texts, column) => holds(texts[row], column));
  }

  comparing(columns, column, operator, wanted) {
    let compare = (text) => compareTexts(text.toLowerCase(), wanted);
    if (this.isNumber(column)) {
      const number = toNumber(wanted);
      if (Number.isNaN(number)) throw new BadFilter(`“${wanted}” is not a number.`);
      compare = (text) => compareNumbers(toNumber(text), number, text, wanted);
    }
    const test = (text) => (text === ABSENT ? operator === "!=" : TESTS[operator](compare(text)));
    return (row) => test(columns[column][row]);
  }

  isNumber(column) {
    this.numeric ??= this.headings.map((heading) => heading.classList.contains("number"));
    return this.numeric[column];
  }
}

for (const section of document.querySelectorAll("section.table")) new Table(section);
