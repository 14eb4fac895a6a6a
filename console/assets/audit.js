import { get, refresh } from "./api.js";
import { make } from "./dom.js";
import { choice, form } from "./form.js";
import { count, when } from "./format.js";
import { box, code, facts, heading, link, note, pagedTable, panel } from "./ui.js";

/** @typedef {{check: string, meaning: string, database: string, count: number, rows: string[]}} Finding */
/** @typedef {{holds: boolean, findings: Finding[], totals: Record<string, number>, at: string, store: string}} Verdict */

/** @param {Verdict} verdict */
function showVerdict({ holds, findings, totals, at, store }) {
  const { reservations, orders, payments, queued, dead } = totals;
  return [
    box(`panel verdict ${holds ? "holds" : "broken"}`,
      make("h2", {}, holds ? "Every promise holds" : "A promise is broken"), note(`${store ? `Store ${store}` : "All stores"}, checked ${when(at)}`),
      dead > 0 && link("#/outbox", "Dead rows wait for an operator in the outbox.")),
    box("tiles", facts({ Reservations: count(reservations), Orders: count(orders), Payments: count(payments), Queued: count(queued), Dead: count(dead) }, "contents")),
    ...findings.map((finding) =>
      panel(finding.check, note(`${count(finding.count)} in ${finding.database}`), make("p", {}, finding.meaning), make("pre", {}, finding.rows.join("\n")))),
  ];
}

/** The audit reads every order, so it runs only when asked. This tab keeps its last verdict. */
export async function showAudit() {
  const verdict = /** @type {Verdict | null} */ (JSON.parse(sessionStorage.getItem("verdict") ?? "null"));
  const current = localStorage.getItem("store");
  const scopes = { "": "All stores", ...(current && { [current]: `Store ${current}` }) };
  const run = form("inline", [choice("Check", "store", scopes, verdict?.store ?? "")], "Run the audit", async ({ store }) => {
    sessionStorage.setItem("verdict", JSON.stringify({ ...(await get("/audit", { store })), at: new Date(), store }));
    refresh();
  });
  return [
    heading("Audit", "Checks the promises against the stored data. It takes no locks, but reads every order, which can take minutes."),
    box("panel", run),
    ...(verdict ? showVerdict(verdict) : [box("panel empty", "No audit has been run from this tab.")]),
  ];
}

export async function showActions() {
  /** @type {import("./ui.js").Column<{at: string, operator: string, action: string, target: string, detail?: string}>[]} */
  const columns = [
    ["When", (entry) => when(entry.at), "time"],
    ["Operator", (entry) => entry.operator],
    ["Action", (entry) => code(entry.action), "time"],
    ["Target", (entry) => box("clamp", code(entry.target))],
    ["Detail", (entry) => entry.detail],
  ];
  const log = await pagedTable((cursor) => get("/actions", { cursor }), columns, "No operator has acted yet.");
  return [heading("Action log", "Every change made from the console, the API or the command line."), panel("Newest first", null, log.element)];
}
