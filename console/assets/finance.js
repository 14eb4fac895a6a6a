import { get, go, search, session } from "./api.js";
import { fill, make } from "./dom.js";
import { choice, field, form } from "./form.js";
import { count, dayIn, when, words } from "./format.js";
import { money } from "./money.js";
import { searchLink } from "./orders.js";
import { action, box, code, facts, heading, link, note, pagedTable, panel, table } from "./ui.js";

/** @typedef {{business_day: string, sale: string, currency: string} & Record<Summed, number>} Totals */
/** @typedef {"placed" | "cancelled" | "paid" | "refunded" | "paid_amount" | "refunded_amount"} Summed */
/** @typedef {{payment: string, order: string, owed: number, currency: string, reason: string, owed_since: string}} Debt */
/** @typedef {{currency: string, orders: number, gross: number, refunded: number, owed: number, net: number, outstanding: number}} Figures */
/** @typedef {{from: string, to: string, decimal: string}} Period */

const daysShown = 30;

/**
 * @param {string} store
 * @param {"orders" | "ledger"} kind
 * @param {Period} period
 * @param {string} label
 */
function download(store, kind, period, label) {
  const days = period.from === period.to ? period.from : `${period.from} to ${period.to}`;
  return make("a", { className: "button", download: "", href: `/v1/stores/${store}/exports/${kind}${search(period)}`, ariaLabel: `${label}, ${days}` }, label);
}

/**
 * The report reads the period's orders and ledger, so it waits to be asked for.
 * @param {string} store
 * @param {Period} period
 */
function booksPanel(store, period) {
  const figures = box("", note("Exports and the report read the ledger itself. Those of a closed day never change."));
  const report = action("Add up the ledger", async () => {
    const { totals, closed } = /** @type {{totals: Figures[], closed: boolean}} */ (await get(`/stores/${store}/report`, { from: period.from, to: period.to }));
    /** @type {(title: string, key: Exclude<keyof Figures, "currency">) => import("./ui.js").Column<Figures>} */
    const amount = (title, key) => [title, (row) => money(row[key], row.currency), "number"];
    fill(figures, table(totals, [
      ["Currency", (row) => row.currency], ["Orders", (row) => count(row.orders), "number"], amount("Gross", "gross"),
      amount("Refunded", "refunded"), amount("Fell due", "owed"), amount("Net", "net"), amount("Still owed", "outstanding"),
    ], "Nothing happened in this period."), note(closed ? "Every day is closed, so these figures are final." : "The last day is still open, so these figures can change."));
  });
  return panel("The period's books", box("actions", report, download(store, "orders", period, "Export orders"), download(store, "ledger", period, "Export ledger")), figures);
}

/** @param {import("./api.js").Visit} visit */
export async function showFinance({ store, query }) {
  const period = {
    from: query.get("from") ?? dayIn(store.time_zone, daysShown - 1), to: query.get("to") ?? dayIn(store.time_zone), decimal: query.get("decimal") ?? "point",
  };
  const mayExport = session?.role !== "read-only";
  /** @type {import("./ui.js").Column<Debt>[]} */
  const debtColumns = [
    ["Payment", (debt) => searchLink(store.id, "payment", debt.payment)],
    ["For order", (debt) => code(debt.order)],
    ["Reason", (debt) => words(debt.reason)],
    ["Since", (debt) => when(debt.owed_since), "time"],
    ["Owed", (debt) => money(debt.owed, debt.currency), "number"],
  ];
  const [daily, debts] = await Promise.all([
    get(`/stores/${store.id}/totals`, { from: period.from, to: period.to }),
    pagedTable((cursor) => get(`/stores/${store.id}/refunds-owed`, { cursor }), debtColumns, "No refund is owed."),
  ]);
  const days = /** @type {Totals[]} */ (daily.data).reverse();
  const sum = (/** @type {Summed} */ key) => days.reduce((total, row) => total + row[key], 0);
  const oneDay = (/** @type {Totals} */ row) => ({ ...period, from: row.business_day, to: row.business_day });
  const picker = form("inline", [
    field("From", "from", { type: "date", required: true, value: period.from }),
    field("To", "to", { type: "date", required: true, value: period.to }),
    mayExport && choice("Amounts in exports", "decimal", { point: "19.99, comma-separated", comma: "19,99, semicolon-separated" }, period.decimal),
  ], "Show", (values) => {
    if (values.to < values.from) throw new Error("The period must not end before it begins.");
    go(`#/finance/${store.id}${search(values)}`);
  });
  // The links below carry the format, so a new one applies at once.
  picker.querySelector("select")?.addEventListener("change", () => picker.requestSubmit());
  return [
    heading("Finance", `${store.name} · business days in ${store.time_zone}`),
    box("panel", picker),
    box("tiles", facts({
      "Orders placed": count(sum("placed")), "Orders paid": count(sum("paid")),
      Paid: money(sum("paid_amount"), store.currency), Refunded: money(sum("refunded_amount"), store.currency),
    }, "contents")),
    panel("Daily totals", note("by the day on which each order was placed"), table(days, [
      ["Day", (row) => link(`#/orders/${store.id}?day=${row.business_day}`, row.business_day), "time"],
      ["Sale", (row) => code(row.sale)],
      ["Placed", (row) => count(row.placed), "number"],
      ["Cancelled", (row) => count(row.cancelled), "number"],
      ["Paid", (row) => count(row.paid), "number"],
      ["Paid amount", (row) => money(row.paid_amount, row.currency), "number"],
      ["Refunded", (row) => money(row.refunded_amount, row.currency), "number"],
      ["", (row) => mayExport && box("actions", download(store.id, "orders", oneDay(row), "Day's orders"), download(store.id, "ledger", oneDay(row), "Day's ledger")), "tools"],
    ], "No order was placed in this period.")),
    panel("Refunds owed", null, debts.element),
    mayExport && booksPanel(store.id, period),
  ];
}
