import { button, fill, make, notify } from "./dom.js";
import { words } from "./format.js";

/** @typedef {import("./dom.js").Child} Child */

/**
 * @param {string} className
 * @param {...Child} children
 */
export const box = (className, ...children) => make("div", { className }, ...children);

/**
 * @param {string} href
 * @param {string} text
 */
export const link = (href, text) => make("a", { href }, text);

/** @param {string} text */
export const code = (text) => make("code", {}, text);

/** @param {string} text */
export const note = (text) => make("p", { className: "muted" }, text);

/** @param {string} id */
export const orderLink = (id) => make("a", { href: `#/order/${encodeURIComponent(id)}` }, code(id));

/** @param {string} state is also what picks the colour */
export const badge = (state) => make("span", { className: `badge ${state}` }, words(state));

/**
 * @param {string} title
 * @param {Child} subtitle
 * @param {...Child} actions
 */
export function heading(title, subtitle, ...actions) {
  const name = make("h1", { tabIndex: -1 }, title);
  return make("header", { className: "spread" }, box("", name, box("muted", subtitle)), box("actions", ...actions));
}

/**
 * @param {string} title
 * @param {Child} tools
 * @param {...Child} content
 */
export function panel(title, tools, ...content) {
  return make("section", { className: "panel" }, make("header", { className: "spread" }, make("h2", {}, title), tools), ...content);
}

/** @param {Record<string, Child>} values by label */
export function facts(values, className = "facts") {
  return make("dl", { className }, ...Object.entries(values).map(([label, value]) => box("", make("dt", {}, label), make("dd", {}, value))));
}

/**
 * A button for work that takes a while. It is grey meanwhile, and says why the work failed.
 * @param {string} label
 * @param {() => Promise<unknown>} work
 * @param {Partial<HTMLButtonElement>} [properties]
 */
export function action(label, work, properties) {
  const made = button(label, async () => {
    made.ariaDisabled = "true";
    await work().catch((error) => notify(error.message));
    made.ariaDisabled = null;
  }, properties);
  return made;
}

/**
 * @template T
 * @typedef {[title: string, cell: (row: T) => Child, className?: string]} Column
 */

/**
 * @template T
 * @param {T[]} rows
 * @param {Column<T>[]} columns
 * @param {string} empty is said when there are no rows
 */
export function table(rows, columns, empty) {
  if (!rows.length) return box("empty", empty);
  const titles = columns.map(([title, , className = ""]) => make("th", { scope: "col", className }, title));
  const cells = (/** @type {T} */ row) => columns.map(([title, cell, className = ""]) => {
    const element = make("td", { className }, cell(row));
    // A phone shows each row as a list, with these titles.
    element.dataset.title = title;
    return element;
  });
  return box("scroll", make("table", {}, make("thead", {}, make("tr", {}, ...titles)), make("tbody", {}, ...rows.map((row) => make("tr", {}, ...cells(row))))));
}

/**
 * A table of one page of a list at a time.
 * @template T
 * @param {(cursor: string) => Promise<import("./api.js").Page<T>>} read
 * @param {Column<T>[]} columns
 * @param {string} empty
 */
export async function pagedTable(read, columns, empty) {
  const element = box("");
  let trail = [""];
  let shown = "";
  let latest = 0;
  /** Reads the last page of a trail of cursors; by default, the page that is shown. */
  async function load(to = trail) {
    const turn = ++latest;
    trail = to;
    const page = await read(to[to.length - 1]);
    const content = JSON.stringify(page);
    if (turn !== latest || content === shown) return;
    shown = content;
    const { data, next } = page;
    const back = to.length > 1 && action("Previous", () => load(to.slice(0, -1)), { id: "previous" });
    const on = next && action("Next", () => load([...to, next]), { id: "next" });
    fill(element, table(data, columns, empty), (back || on) && box("actions pager", back, on));
  }
  await load();
  return { element, load };
}
