import { call, get, go, isAdmin, requireUnused } from "./api.js";
import { button } from "./dom.js";
import { ask, field } from "./form.js";
import { code, heading, link, note, pagedTable, panel } from "./ui.js";

/** @typedef {import("./api.js").Store} Store */

export const idRule = { required: true, pattern: "[a-z0-9_\\-]{1,64}", title: "1 to 64 of a-z, 0-9, - and _" };

/** @param {Store} [store] none makes a new one */
function editStore(store) {
  ask(store ? `Edit ${store.id}` : "New store", [
    !store && field("Id", "id", idRule),
    field("Name", "name", { required: true, value: store?.name ?? "" }),
    field("Currency", "currency", { required: true, placeholder: "EUR", value: store?.currency ?? "" }),
    store && note("Another currency converts no price: 149.00 EUR would become 14,900 JPY. The first order fixes it."),
    field("Time zone", "time_zone", { required: true, value: store?.time_zone ?? Intl.DateTimeFormat().resolvedOptions().timeZone }),
  ], store ? "Save" : "Create store", async ({ id = store?.id, ...spec }) => {
    if (!store) await requireUnused(`/stores/${id}`);
    await call("PUT", `/stores/${id}`, spec);
    go(store ? "#/stores" : `#/sales/${id}`);
  });
}

export async function showStores() {
  /** @type {import("./ui.js").Column<Store>[]} */
  const columns = [
    ["Store", (store) => link(`#/sales/${store.id}`, store.name)],
    ["Id", (store) => code(store.id)],
    ["Currency", (store) => store.currency],
    ["Time zone", (store) => store.time_zone],
    ["", (store) => isAdmin() && button("Edit", () => editStore(store), { ariaLabel: `Edit ${store.id}` }), "tools"],
  ];
  const stores = await pagedTable((cursor) => get("/stores", { cursor }), columns, "There is no store yet.");
  return [
    heading("Stores", "Each has a currency, a time zone and its own order numbers.", isAdmin() && button("New store", () => editStore(), { className: "primary" })),
    panel("All stores", null, stores.element),
  ];
}
