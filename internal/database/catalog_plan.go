package database

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/seckill/seckill/internal/domain"
)

// plan is how an edit differs from what is stored. It stays true while the catalog's
// lock is held, but for the counts, which orders and shipments go on changing.
type plan struct {
	domain.Difference
	edit   domain.Edit
	faults domain.Faults
	// small has the sales that get new items, and still have no more than fewItems.
	small map[domain.SaleID]bool
}

// Rereading this many items costs MySQL about as much as asking which have changed.
const fewItems = 8

func (p *plan) key(sale domain.SaleID) domain.SaleKey {
	return domain.SaleRef{Store: p.edit.Store, Sale: sale}.Key()
}

// draw reads without locks. It goes on after a fault, so that all are reported at once.
func (p *plan) draw(ctx context.Context, tx *sql.Tx, edit domain.Edit) error {
	*p = plan{edit: edit, small: map[domain.SaleID]bool{}, Difference: domain.Difference{DryRun: edit.DryRun}}
	if err := p.drawStore(ctx, tx); err != nil {
		return err
	}
	for _, sale := range edit.Sales {
		difference := domain.SaleDifference{ID: sale.ID}
		if err := p.drawTerms(ctx, tx, sale, &difference); err != nil {
			return err
		}
		if err := p.drawItems(ctx, tx, sale, &difference); err != nil {
			return err
		}
		p.Sales = append(p.Sales, difference)
	}
	return p.faults.Err()
}

func (p *plan) drawStore(ctx context.Context, tx *sql.Tx) error {
	var stored *domain.StoreSpec
	store, err := readStore(ctx, tx, p.edit.Store)
	if err == nil {
		stored = &store.StoreSpec
	} else if creating := errors.Is(err, domain.ErrNoStore) && p.edit.StoreSpec != nil; !creating {
		return err
	}
	wanted := *cmp.Or(p.edit.StoreSpec, stored)
	p.Currency, p.Store = wanted.Currency, domain.NewChange(stored, wanted)
	if cmp.Or(p.edit.PricedIn, p.Currency) != p.Currency {
		return domain.Refuse(domain.Conflict, "", "the store's currency has just changed to %s; check the prices and try again", p.Currency)
	}
	return p.checkStore(ctx, tx, "")
}

// checkStore refuses another currency or time zone for a store that has books in the old ones.
func (p *plan) checkStore(ctx context.Context, tx *sql.Tx, locking string) error {
	if p.Store == nil || p.Store.Before == nil {
		return nil
	}
	from, to := *p.Store.Before, p.Store.After
	if from.Currency == to.Currency && from.TimeZone == to.TimeZone {
		return nil
	}
	reservations, err := collect(ctx, tx, only[int64], `SELECT seq FROM sales WHERE store_id = ?`+locking, p.edit.Store)
	switch {
	case err != nil:
		return err
	case !slices.ContainsFunc(reservations, func(n int64) bool { return n > 0 }):
		return cmp.Or(
			checkCurrencyMayChange(ctx, tx, p.edit.Store, from.Currency, to.Currency),
			checkZoneMayChange(ctx, tx, p.edit.Store, from.TimeZone, to.TimeZone))
	case from.Currency != to.Currency:
		return domain.Refuse(domain.Conflict, "currency", "is fixed at %s, as the store has orders", from.Currency)
	default:
		return domain.Refuse(domain.Conflict, "time_zone", "is fixed at %s, as the store has orders", from.TimeZone)
	}
}

// A cart's lines keep their prices, which would be charged in the new currency.
func checkCurrencyMayChange(ctx context.Context, tx *sql.Tx, id domain.StoreID, from, to string) error {
	if from == to {
		return nil
	}
	carts, err := collect(ctx, tx, only[bool], `SELECT TRUE FROM sales s JOIN carts c ON c.sale_key = s.sale_key WHERE s.store_id = ? LIMIT 1`, id)
	if err != nil || len(carts) == 0 {
		return err
	}
	return domain.Refuse(domain.Conflict, "currency", "is fixed at %s while shoppers have carts; pause the sales until those expire", from)
}

func (p *plan) drawTerms(ctx context.Context, tx *sql.Tx, sale domain.SaleEdit, into *domain.SaleDifference) error {
	var ref domain.SaleRef
	var stored *domain.SaleSpec
	var s script
	s.read(func(rows *sql.Rows) error {
		var spec domain.SaleSpec
		var endsAt sql.NullTime
		var guards []byte
		err := rows.Scan(&ref.Store, &ref.Sale, &spec.Name, &spec.StartsAt, &endsAt, &spec.PayWindow, &spec.CartTTL, &spec.MinTier, &guards)
		spec.EndsAt, err = endsAt.Time, cmp.Or(err, json.Unmarshal(guards, &spec.Guards))
		stored = new(spec.Terms())
		return err
	}, `
		SELECT store_id, id, name, starts_at, ends_at, pay_window_ms * 1000000, cart_ttl_ms * 1000000, min_tier, guards
		FROM sales WHERE sale_key = ?`, p.key(sale.ID))
	switch err := s.query(ctx, tx); {
	case err != nil:
		return err
	case stored != nil && ref != domain.SaleRef{Store: p.edit.Store, Sale: sale.ID}:
		return domain.Refuse(domain.Conflict, "sale", "the id %s hashes like another sale's; choose another", sale.ID)
	case !sale.ItemsOnly:
		into.Terms = domain.NewChange(stored, sale.Spec.Terms())
	case stored == nil:
		return domain.ErrNoSale
	}
	return nil
}

func (p *plan) drawItems(ctx context.Context, tx *sql.Tx, sale domain.SaleEdit, into *domain.SaleDifference) error {
	counts := map[domain.SKU]domain.Count{}
	// In key order, each statement here and under the lock touches few pages.
	bySKU := slices.SortedFunc(slices.Values(sale.Spec.Items), func(a, b domain.ItemSpec) int { return cmp.Compare(a.SKU, b.SKU) })
	for items := range slices.Chunk(bySKU, maxListLength) {
		stored, err := readItemTerms(ctx, tx, p.key(sale.ID), items, counts)
		if err != nil {
			return err
		}
		for _, item := range items {
			into.Compare(stored[item.SKU], item.Terms(stored[item.SKU], sale.Keep))
		}
	}
	p.faults = append(p.faults, sale.CheckStock(counts)...)
	if len(into.Added) == 0 {
		return nil
	}
	var listed int
	err := tx.QueryRowContext(ctx, `SELECT COUNT(*) FROM items WHERE sale_key = ?`, p.key(sale.ID)).Scan(&listed)
	total := listed + len(into.Added)
	p.small[sale.ID] = total <= fewItems
	if total > domain.MaxSaleItems {
		p.faults.Add(sale.Path, domain.TooManyItems(total))
	}
	return err
}

// readItemTerms reads those of the items that exist, and adds their counts to counts.
func readItemTerms(ctx context.Context, tx *sql.Tx, sale domain.SaleKey, items []domain.ItemSpec, counts map[domain.SKU]domain.Count) (map[domain.SKU]*domain.ItemTerms, error) {
	stored := map[domain.SKU]*domain.ItemTerms{}
	var s script
	s.read(func(rows *sql.Rows) error {
		var item domain.ItemTerms
		var count domain.Count
		err := rows.Scan(&item.SKU, &item.Name, &item.Price, &item.Stock, &item.Limit, &item.Description, &item.ImageURL, &count.Shipped, &count.Taken)
		stored[item.SKU], counts[item.SKU] = &item, count
		return err
	}, `
		SELECT sku, name, price, stock - shipped, shopper_limit, description, image_url, shipped, taken
		FROM items FORCE INDEX (PRIMARY) WHERE sale_key = ? AND sku IN (?)`,
		sale, repeat(items, "?", ",", func(args []any, item domain.ItemSpec) []any { return append(args, string(item.SKU)) }))
	return stored, s.query(ctx, tx)
}
