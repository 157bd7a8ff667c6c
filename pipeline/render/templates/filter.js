// What a reader types above a table. `n>=5` compares a column, and any other word is looked for in
// all columns. Terms must all hold, unless an `or` stands between them.
const ABSENT = "–";
const MAX_VALUES_NAMED = 8;
const TESTS = {
  "=": (order) => order === 0,
  "!=": (order) => order !== 0,
  "<": (order) => order < 0,
  "<=": (order) => order <= 0,
  ">": (order) => order > 0,
  ">=": (order) => order >= 0,
};
const OPERATORS = Object.keys(TESTS).join(" ");
const SYNONYMS = { yes: "true", no: "false" };
const collator = new Intl.Collator("en", { numeric: true });
const isNumber = (heading) => heading.classList.contains("number");
const toNumber = (text) => Number(text.replaceAll(",", ""));
const asComparison = (word) => word.match(/^([^"]*?)([<>!=~≠≤≥]+)(.*)$/);
const unquoted = (text) => text.replaceAll('"', "").replace(/^'(.*)'$/, "$1");

class BadFilter extends Error {}

// Numbers past 2^53 may round to the same double. Their digits then decide.
function compareNumbers(a, b, textA, textB) {
  if (a !== b || Math.abs(a) <= Number.MAX_SAFE_INTEGER) return a - b;
  return Math.sign(a) * collator.compare(textA.replaceAll(",", ""), textB.replaceAll(",", ""));
}

// All that a cell equals. One such as `B36/S23 (HighLife)` also equals each of its two names.
function namesOf(cell) {
  const text = cell.toLowerCase();
  return text.match(/^(\S+) \((.*)\)$/) ?? [text, SYNONYMS[text]];
}

class Filter {
  // `columns` has the text of every row, for each heading.
  constructor(typed, headings, columns) {
    this.columns = columns;
    this.names = headings.map((heading) => heading.dataset.name.toLowerCase());
    this.numeric = headings.map(isNumber);
    const words = this.wordsOf(typed);
    const alternatives = [[]];
    while (words.length) {
      const word = words.shift();
      if (word === "or") alternatives.push([]);
      else if (word !== "and") alternatives.at(-1).push(this.term(word, words));
    }
    this.alternatives = alternatives.filter((terms) => terms.length);
    this.isEmpty = !this.alternatives.length;
  }

  keeps(row) {
    return this.isEmpty || this.alternatives.some((terms) => terms.every(({ test }) => test(row)));
  }

  // Why no row is kept.
  hint() {
    if (this.isEmpty) return "";
    const isUnmet = ({ test }) => !this.columns[0].some((_, row) => test(row));
    const term = this.alternatives.flat().find(isUnmet);
    if (!term) return " Each term has rows, but none has them all; “or” would keep either.";
    const values = [...new Set(this.columns[term.column])];
    const isFew = values.length && values.length <= MAX_VALUES_NAMED;
    return ` No row has “${term.text}”.${isFew ? ` That column holds ${values.join(", ")}.` : ""}`;
  }

  wordsOf(typed) {
    let text = typed.toLowerCase().replace(/\s*([<>!=~≠≤≥]+)\s*/g, "$1");
    for (const name of this.names) {
      text = text.replace(new RegExp(`\\b${name.replaceAll("_", " ")}(?=[<>!=])`, "g"), name);
    }
    return text.match(/(?:"[^"]*"?|[^\s"])+/g) ?? [];
  }

  // The term that starts with a word. It takes from the following words what it needs.
  term(word, following) {
    const [, name, operator, first] = asComparison(word) ?? [];
    if (!operator) return { text: unquoted(word), test: this.searching(unquoted(word)) };
    const column = this.names.indexOf(name);
    if (column < 0) throw new BadFilter(`There is no column “${name}”; there are ${this.names.join(", ")}.`);
    if (!TESTS[operator]) throw new BadFilter(`There is no operator “${operator}”; use ${OPERATORS}.`);
    if (!first) return { test: () => true }; // The reader is still typing.
    const wanted = unquoted([first, ...following.splice(0, this.lengthOfValue(column, first, following))].join(" "));
    return { text: name + operator + wanted, column, test: this.comparing(column, operator, wanted) };
  }

  // How many more words belong to a value, as in `name=long boat`: the most that the column has.
  lengthOfValue(column, first, following) {
    if (this.numeric[column] || !following.length) return 0;
    const values = new Set([...new Set(this.columns[column])].flatMap(namesOf));
    const isValue = (_, last) => values.has(unquoted([first, ...following.slice(0, last + 1)].join(" ")));
    return following.findLastIndex(isValue) + 1;
  }

  searching(word) {
    const holds = (text, column) =>
      text.toLowerCase().includes(word) || (this.numeric[column] && text.replaceAll(",", "").includes(word));
    return (row) => this.columns.some((texts, column) => holds(texts[row], column));
  }

  comparing(column, operator, wanted) {
    let compare = (text) => (namesOf(text).includes(wanted) ? 0 : collator.compare(text.toLowerCase(), wanted));
    if (this.numeric[column]) {
      const number = toNumber(wanted);
      if (Number.isNaN(number)) throw new BadFilter(`“${wanted}” is not a number.`);
      compare = (text) => compareNumbers(toNumber(text), number, text, wanted);
    }
    const test = (text) => (text === ABSENT ? operator === "!=" : TESTS[operator](compare(text)));
    return (row) => test(this.columns[column][row]);
  }
}
