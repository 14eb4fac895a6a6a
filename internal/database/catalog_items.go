package database

import (
	"context"
	"database/sql"
	"time"

	"github.com/seckill/seckill/internal/domain"
)

const (
	itemColumns   = `sku, name, price, stock - shipped, shipped, shopper_limit, stock - taken, taken - sold`
	selectListing = `SELECT ` + itemColumns + `, sale_key, description <> '' OR image_url <> '', changed_at FROM items`
)

// scanItem scans itemColumns, and further columns into more.
func scanItem(rows *sql.Rows, item *domain.Item, more ...any) error {
	err := rows.Scan(append([]any{
		(*string)(&item.SKU), &item.Name, &item.Price, &item.Stock, &item.Shipped, &item.Limit, &item.Available, &item.Held,
	}, more...)...)
	item.State = domain.StateOf(item.Available, item.Held)
	return err
}

// ItemRow is an item without its details, which can be too long to keep for a whole sale.
type ItemRow struct {
	Item       domain.Item
	Sale       domain.SaleKey
	HasDetails bool
	ChangedAt  time.Time
}

func scanItemRows(keep func(*ItemRow)) func(*sql.Rows) error {
	var row ItemRow
	return func(rows *sql.Rows) error {
		err := scanItem(rows, &row.Item, (*string)(&row.Sale), &row.HasDetails, &row.ChangedAt)
		if err == nil {
			keep(&row)
		}
		return err
	}
}

// ReadItems passes all of a sale's items to keep, by SKU. It reuses the row.
func (db *DB) ReadItems(ctx context.Context, sale domain.SaleKey, keep func(*ItemRow)) error {
	var s script
	s.read(scanItemRows(keep), selectListing+` FORCE INDEX (PRIMARY) WHERE sale_key = ? ORDER BY sku`, sale)
	return s.query(ctx, db.browse(sale.Slice()))
}

// ItemsSince asks for a sale's items that changed after a time.
type ItemsSince struct {
	Sale  domain.SaleKey
	After time.Time
}

// ReadChangedItems passes keep the items asked for, and the few that bear no time of their last purchase.
// It touches no others, and reuses the row.
func (db *DB) ReadChangedItems(ctx context.Context, wanted []ItemsSince, keep func(*ItemRow)) error {
	var s script
	s.read(scanItemRows(keep), selectListing+` FORCE INDEX (items_by_change) WHERE ?`,
		repeat(wanted, "sale_key = ? AND (always_reread = TRUE OR always_reread = FALSE AND changed_at > ?)", " OR ", func(args []any, w ItemsSince) []any {
			return append(args, string(w.Sale), w.After)
		}))
	return s.query(ctx, db.about(ofEach(wanted, func(w ItemsSince) domain.SaleKey { return w.Sale })))
}

// ReadDetails reads the details of some of a sale's items.
func (db *DB) ReadDetails(ctx context.Context, sale domain.SaleKey, skus []domain.SKU) (map[domain.SKU]domain.ItemDetails, error) {
	found := make(map[domain.SKU]domain.ItemDetails, len(skus))
	items := make([]itemRef, len(skus))
	for i, sku := range skus {
		items[i] = itemRef{sale, sku}
	}
	var s script
	s.read(func(rows *sql.Rows) error {
		var sku string
		var details domain.ItemDetails
		err := rows.Scan(&sku, &details.Description, &details.ImageURL)
		found[domain.SKU(sku)] = details
		return err
	}, `SELECT sku, description, image_url FROM items FORCE INDEX (PRIMARY) WHERE ?`, anyItemOf(items))
	return found, s.query(ctx, db.browse(sale.Slice()))
}
