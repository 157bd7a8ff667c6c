// Sorting and filtering always work on all the rows of a table. Those of a long one, of which the
// page holds only the first, are loaded from a file beside its CSV when they are first needed.
const PAGE_ROWS = {{ PAGE_ROWS }};
const TYPING_PAUSE = 200; // Milliseconds, before a long table is filtered.
const MAX_PINNED_SHARE = 0.4; // Of a table's width.
const grouped = (count) => count.toLocaleString("en");
const rowCount = (count) => `${grouped(count)} ${count === 1 ? "row" : "rows"}`;

{% include "filter.js" %}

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

  // Where columns lie out of view, say so, and hold in place those that name a row and fit.
  watchWidth(section) {
    const scroller = section.querySelector(".scroller");
    const style = section.appendChild(document.createElement("style"));
    const keys = this.headings.slice(0, Number(this.table.dataset.keys));
    const observer = new ResizeObserver(() => {
      const overflows = scroller.scrollWidth > scroller.clientWidth + 1;
      section.querySelector(".more-columns").hidden = !overflows;
      const rules = [];
      let left = 0;
      for (const key of overflows ? keys : []) {
        if (left + key.offsetWidth > MAX_PINNED_SHARE * scroller.clientWidth) break;
        const cells = `#${this.table.id} tr > :nth-child(${key.cellIndex + 1})`;
        rules.push(`@media screen { ${cells} { position: sticky; left: ${left}px; } }`);
        left += key.offsetWidth;
      }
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
    let filter = new Filter("", this.headings, columns), complaint = "";
    try {
      filter = new Filter(this.filter.value, this.headings, columns);
    } catch (error) {
      if (!(error instanceof BadFilter)) throw error;
      complaint = `${error.message} Nothing is filtered: `;
    }
    this.filter.ariaInvalid = Boolean(complaint);
    const found = this.order(columns).filter((row) => filter.keeps(row));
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
    if (!filter.isEmpty) status += ` matching “${this.filter.value.trim()}”, of ${grouped(this.total)}`;
    if (this.sort) {
      const heading = this.headings[this.sort.column];
      heading.ariaSort = this.sort.sign > 0 ? "ascending" : "descending";
      status += `, by ${heading.textContent}, ${heading.ariaSort}`;
    }
    this.status.textContent = `${complaint}${status}.${found.length ? "" : filter.hint()}`;
  }

  // The numbers of the rows in the chosen order. Absent values stay at the bottom.
  order(columns) {
    if (this.sorted && this.sorted.by === this.sort) return this.sorted.rows;
    const rows = [...columns[0].keys()];
    if (this.sort) {
      const { column, sign } = this.sort;
      const texts = columns[column];
      const numbers = isNumber(this.headings[column]) ? texts.map(toNumber) : null;
      const compare = numbers
        ? (a, b) => compareNumbers(numbers[a], numbers[b], texts[a], texts[b])
        : (a, b) => (texts[a] === texts[b] ? 0 : collator.compare(texts[a], texts[b]));
      rows.sort((a, b) => (texts[a] === ABSENT) - (texts[b] === ABSENT) || sign * compare(a, b));
    }
    this.sorted = { by: this.sort, rows };
    return rows;
  }
}

for (const section of document.querySelectorAll("section.table")) new Table(section);
