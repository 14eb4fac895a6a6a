package database

import (
	"cmp"
	"context"

	"github.com/seckill/seckill/internal/domain"
)

// Operators' look-ups. Each follows a key that selling needs anyway, so that an order costs no further index entry.

const selectStores = `SELECT id, name, currency, time_zone FROM stores`

func storeFields(s *domain.Store) []any { return []any{&s.ID, &s.Name, &s.Currency, &s.TimeZone} }

// StoresAfter reads the stores that follow an id.
func (db *DB) StoresAfter(ctx context.Context, after domain.StoreID, limit int) ([]domain.Store, error) {
	return collect(ctx, db.browsing, storeFields, selectStores+` WHERE id > ? ORDER BY id LIMIT ?`, after, limit)
}

// ReadStore reads a store.
func (db *DB) ReadStore(ctx context.Context, id domain.StoreID) (domain.Store, error) {
	return readStore(ctx, db.browse(id.Slice()), id)
}

func readStore(ctx context.Context, on session, id domain.StoreID) (domain.Store, error) {
	stores, err := collect(ctx, on, storeFields, selectStores+` WHERE id = ?`, id)
	if err != nil || len(stores) == 0 {
		return domain.Store{}, cmp.Or[error](err, domain.ErrNoStore)
	}
	return stores[0], nil
}

// ReadProgress adds up a sale's items.
func (db *DB) ReadProgress(ctx context.Context, ref domain.SaleRef) (domain.Progress, error) {
	fields := func(p *domain.Progress) []any { return []any{&p.At, &p.Free, &p.Held, &p.Sold, &p.Accepted} }
	rows, err := collect(ctx, db.browse(ref.Store.Slice()), fields, `
		SELECT NOW(6), COALESCE(i.stock - i.taken, 0), COALESCE(i.taken - i.sold, 0), COALESCE(i.sold, 0), s.seq
		FROM sales s, (SELECT SUM(stock) AS stock, SUM(taken) AS taken, SUM(sold) AS sold FROM items FORCE INDEX (PRIMARY) WHERE sale_key = ?) i
		WHERE s.store_id = ? AND s.id = ?`, ref.Key(), ref.Store, ref.Sale)
	if err != nil || len(rows) == 0 {
		return domain.Progress{}, cmp.Or[error](err, domain.ErrNoSale)
	}
	return rows[0], nil
}

// OrdersByNumber reads a day's orders with numbers from low to high, the highest first.
func (db *DB) OrdersByNumber(ctx context.Context, store domain.StoreID, day domain.Day, low, high int64, limit int) (orders []*domain.Order, err error) {
	var s script
	s.read(scanOrders(func(o *domain.Order) { orders = append(orders, o) }), orderColumns+`
		FROM (SELECT id FROM orders FORCE INDEX (orders_by_number)
		      WHERE store_id = ? AND business_day = ? AND order_number BETWEEN ? AND ? ORDER BY order_number DESC LIMIT ?) n
		JOIN reservations r ON r.id = n.id`+orderJoins+` ORDER BY o.order_number DESC`, store, day, low, high, limit)
	err = s.query(ctx, db.browse(store.Slice()))
	return orders, err
}

// Postings reads a payment's ledger entries, oldest first.
func (db *DB) Postings(ctx context.Context, payment domain.PaymentRef) ([]domain.Posting, error) {
	return collect(ctx, db.browse(payment.Store.Slice()), func(p *domain.Posting) []any {
		return []any{&p.Kind, &p.Order, &p.Refund, &p.Amount, &p.Currency, &p.Reason, &p.RecordedAt}
	}, `
		SELECT kind, order_id, refund_id, amount, currency, reason, recorded_at FROM ledger FORCE INDEX (PRIMARY)
		WHERE store_id = ? AND payment_id = ? ORDER BY recorded_at, kind`, payment.Store, []byte(payment.ID))
}

// DebtsAfter reads the store's debts that follow a payment's id.
func (db *DB) DebtsAfter(ctx context.Context, store domain.StoreID, after string, limit int) ([]domain.Debt, error) {
	return collect(ctx, db.browse(store.Slice()), func(d *domain.Debt) []any {
		return []any{&d.Payment, &d.Order, &d.Currency, &d.Reason, &d.OwedSince, &d.Owed}
	}, `
		SELECT STRAIGHT_JOIN w.payment_id, d.order_id, d.currency, d.reason, w.owed_since, d.amount - (
			SELECT COALESCE(SUM(r.amount), 0) FROM ledger r FORCE INDEX (PRIMARY)
			WHERE r.store_id = d.store_id AND r.payment_id = d.payment_id AND r.kind = 'refund' AND r.currency = d.currency)
		FROM refunds_owed w JOIN ledger d FORCE INDEX (PRIMARY) ON d.store_id = w.store_id AND d.payment_id = w.payment_id AND d.kind = 'refund_due'
		WHERE w.store_id = ? AND w.payment_id > ? ORDER BY w.payment_id LIMIT ?`, store, []byte(after), limit)
}
