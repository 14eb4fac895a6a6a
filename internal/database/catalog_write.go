package database

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/seckill/seckill/internal/domain"
)

// Apply makes an edit in one transaction, and returns what differed. It keeps what is taken or
// was shipped in, and whether a sale is paused. A dry run takes no locks and writes nothing.
func (db *DB) Apply(ctx context.Context, by domain.Operator, edit domain.Edit) (domain.Difference, error) {
	var p plan
	if edit.DryRun {
		err := db.SnapshotOf(ctx, edit.Store, func(tx *sql.Tx) error { return p.draw(ctx, tx, edit) })
		return p.Difference, err
	}
	err := db.act(ctx, of(edit.Store), edit.Logged(by), func(tx *sql.Tx) error {
		if _, err := execute(ctx, tx, `INSERT INTO catalog_locks (store_id) VALUES (?) ON DUPLICATE KEY UPDATE store_id = store_id`, edit.Store); err != nil {
			return err
		}
		if err := p.draw(ctx, tx, edit); err != nil {
			return err
		}
		if err := p.write(ctx, tx); err != nil {
			return err
		}
		return noteCatalogChanges(ctx, tx, edit.Store, changedIDs(p.Difference))
	})
	return p.Difference, err
}

// write holds up orders only for the rows that exist and differ. Nobody can
// buy a new item before the commit, so those are written before any sale is locked.
func (p *plan) write(ctx context.Context, tx *sql.Tx) error {
	var touched []domain.SaleKey
	for _, sale := range p.Sales {
		if err := putItems(ctx, tx, p.key(sale.ID), sale.Added, p.small[sale.ID]); err != nil {
			return err
		}
		if sale.Differs() {
			touched = append(touched, p.key(sale.ID))
		}
	}
	if err := p.writeStore(ctx, tx); err != nil || len(touched) == 0 {
		return err
	}
	if _, err := collect(ctx, tx, only[int64], `SELECT seq FROM sales FORCE INDEX (PRIMARY) WHERE sale_key IN (?) FOR UPDATE`, list(touched)); err != nil {
		return err
	}
	for i, sale := range p.Sales {
		if err := p.writeSale(ctx, tx, p.edit.Sales[i], sale); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) writeStore(ctx context.Context, tx *sql.Tx) error {
	if p.Store == nil {
		return nil
	}
	id, store := p.edit.Store, p.Store.After
	if _, err := execute(ctx, tx, `
		INSERT INTO stores (id, name, currency, time_zone) VALUES (?, ?, ?, ?)
		ON DUPLICATE KEY UPDATE name = VALUES(name), currency = VALUES(currency), time_zone = VALUES(time_zone)`,
		id, store.Name, store.Currency, store.TimeZone); err != nil {
		return err
	}
	// The sales' locks keep a first order from slipping in between the check and the commit.
	if err := p.checkStore(ctx, tx, " FOR UPDATE"); err != nil || p.Store.Before == nil || p.Store.Before.Currency == store.Currency {
		return err
	}
	_, err := execute(ctx, tx, `UPDATE sales SET currency = ? WHERE store_id = ?`, store.Currency, id)
	return err
}

func (p *plan) writeSale(ctx context.Context, tx *sql.Tx, edit domain.SaleEdit, sale domain.SaleDifference) error {
	key := p.key(sale.ID)
	if err := recheckStock(ctx, tx, key, edit, sale.Restocked()); err != nil {
		return err
	}
	changed := make([]domain.ItemTerms, len(sale.Changed))
	for i, change := range sale.Changed {
		changed[i] = change.After
	}
	if err := putItems(ctx, tx, key, changed, false); err != nil || sale.Terms == nil {
		return err
	}
	return p.writeTerms(ctx, tx, sale.ID, *sale.Terms)
}

// recheckStock sees the units that were taken or shipped since the plan was drawn. Scanning a range is far quicker than a long list.
func recheckStock(ctx context.Context, tx *sql.Tx, sale domain.SaleKey, edit domain.SaleEdit, restocked []domain.SKU) error {
	if len(restocked) == 0 {
		return nil
	}
	counts := map[domain.SKU]domain.Count{}
	var s script
	s.readCounts(counts, sale, fragment{`sku BETWEEN ? AND ? AND (taken > 0 OR shipped <> 0)`, []any{[]byte(slices.Min(restocked)), []byte(slices.Max(restocked))}})
	if err := s.query(ctx, tx); err != nil {
		return err
	}
	return edit.CheckStock(counts).Err()
}

func (p *plan) writeTerms(ctx context.Context, tx *sql.Tx, id domain.SaleID, change domain.Change[domain.SaleSpec]) error {
	spec := change.After
	guards, err := json.Marshal(spec.Guards)
	if err != nil {
		return err
	}
	terms := fragment{`name = ?, starts_at = ?, ends_at = ?, pay_window_ms = ?, cart_ttl_ms = ?, min_tier = ?, guards = ?`, []any{
		spec.Name, spec.StartsAt, sql.NullTime{Time: spec.EndsAt, Valid: !spec.EndsAt.IsZero()},
		spec.Window().Milliseconds(), spec.CartLife().Milliseconds(), spec.MinTier, guards,
	}}
	if change.Before == nil {
		_, err = execute(ctx, tx, `INSERT INTO sales SET sale_key = ?, store_id = ?, id = ?, currency = ?, gate = ?, ?`,
			p.key(id), p.edit.Store, id, p.Currency, rand.Text(), terms)
	} else {
		// A sale that is to open again gets a new gate, as the old one has been published.
		_, err = execute(ctx, tx, `UPDATE sales SET gate = IF(starts_at <> ? AND ? > NOW(6), ?, gate), ? WHERE sale_key = ?`,
			spec.StartsAt, spec.StartsAt, rand.Text(), terms, p.key(id))
	}
	return err
}

// putItems sets alwaysReread only on items that are new.
func putItems(ctx context.Context, tx *sql.Tx, sale domain.SaleKey, all []domain.ItemTerms, alwaysReread bool) error {
	for items := range slices.Chunk(all, maxListLength) {
		if _, err := execute(ctx, tx, `
			INSERT INTO items (sale_key, sku, name, price, stock, shopper_limit, loosest_limit, description, image_url, always_reread) VALUES ?
			ON DUPLICATE KEY UPDATE name = VALUES(name), price = VALUES(price), stock = VALUES(stock) + shipped,
				description = VALUES(description), image_url = VALUES(image_url), shopper_limit = VALUES(shopper_limit),
				loosest_limit = CASE
					WHEN taken = 0 THEN VALUES(shopper_limit)
					WHEN loosest_limit = 0 OR VALUES(shopper_limit) = 0 THEN 0
					ELSE GREATEST(loosest_limit, VALUES(shopper_limit)) END`,
			repeat(items, "(?,?,?,?,?,?,?,?,?,?)", ",", func(args []any, i domain.ItemTerms) []any {
				return append(args, string(sale), string(i.SKU), i.Name, i.Price, i.Stock, i.Limit, i.Limit, i.Description, i.ImageURL, alwaysReread)
			})); err != nil {
			return err
		}
	}
	return nil
}

// SetPaused pauses or resumes a sale. It waits for the admission in flight, and none follows.
func (db *DB) SetPaused(ctx context.Context, by domain.Operator, ref domain.SaleRef, paused bool) error {
	action := domain.Action{By: by, Name: "sale.resume", Target: ref.String()}
	if paused {
		action.Name = "sale.pause"
	}
	return db.act(ctx, of(ref.Store), action, func(tx *sql.Tx) error {
		found, err := collect(ctx, tx, only[bool], `SELECT paused FROM sales WHERE sale_key = ? FOR UPDATE`, ref.Key())
		if err != nil || len(found) == 0 {
			return cmp.Or[error](err, domain.ErrNoSale)
		}
		if _, err := execute(ctx, tx, `UPDATE sales SET paused = ? WHERE sale_key = ?`, paused, ref.Key()); err != nil {
			return err
		}
		return noteCatalogChanges(ctx, tx, ref.Store, []domain.SaleID{ref.Sale})
	})
}
