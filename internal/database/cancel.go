package database

import (
	"context"
	"database/sql"
	"time"

	"github.com/seckill/seckill/internal/domain"
)

// Cancel locks the orders' sales, lets decide cancel any of the orders, and returns
// the stock of those in the same transaction. It returns the orders that it cancelled.
// decide may run more than once.
func (db *DB) Cancel(ctx context.Context, ids []domain.OrderID, decide func(orders Orders, now time.Time) []domain.Event) (cancelled []*domain.Order, err error) {
	err = db.transact(ctx, of(ids...), func(tx *sql.Tx) error {
		cancelled = nil
		orders, now, err := lockOrders(ctx, tx, ids)
		if err != nil {
			return err
		}
		events := decide(orders, now)
		for _, event := range events {
			cancelled = append(cancelled, event.Order)
		}
		var s script
		s.changeOrders(events, now)
		s.moveStock(unitsOf(cancelled, giveBack))
		return s.commit(ctx, tx)
	})
	if err != nil {
		return nil, err
	}
	return cancelled, nil
}

// lockOrders takes the locks of the orders' sales and reads the orders under them.
// The time is MySQL's; it is zero if none of the sales exists.
func lockOrders(ctx context.Context, tx *sql.Tx, ids []domain.OrderID) (orders Orders, now time.Time, err error) {
	var wanted Wanted
	for _, id := range ids {
		wanted.Add(id.Sale(), nil)
	}
	shelves, err := lockShelves(ctx, tx, wanted)
	if err != nil {
		return nil, now, err
	}
	orders, err = readOrders(ctx, tx, ids)
	return orders, lockedAt(shelves), err
}

// Overdue lists unpaid orders whose deadline passed at least grace ago, oldest first.
// An order with a current Stripe session is left out until hold after its deadline.
func (db *DB) Overdue(ctx context.Context, grace, hold time.Duration, limit int) ([]domain.OrderID, error) {
	return collect(ctx, db.pool, only[domain.OrderID], `
		SELECT id FROM orders FORCE INDEX (orders_by_deadline)
		WHERE status = 'unpaid' AND pay_by <= NOW(6) - INTERVAL ? MICROSECOND ? AND ?
		ORDER BY pay_by LIMIT ?`, grace.Microseconds(), notHeld(hold), db.staying(orderIn("id")), limit)
}

// NextDeadline is the earliest deadline of a cart or of an unpaid order that is not held, or zero, and MySQL's clock.
func (db *DB) NextDeadline(ctx context.Context, hold time.Duration) (next, now time.Time, err error) {
	var earliest sql.NullTime
	_, err = collect(ctx, db.pool, func(*struct{}) []any { return []any{&earliest, &now} }, `
		SELECT MIN(due), NOW(6) FROM (
			(SELECT pay_by AS due FROM orders FORCE INDEX (orders_by_deadline) WHERE status = 'unpaid' ? AND ? ORDER BY pay_by LIMIT 1)
			UNION ALL (SELECT expires_at FROM carts FORCE INDEX (carts_by_deadline) WHERE ? ORDER BY expires_at LIMIT 1)) deadlines`,
		notHeld(hold), db.staying(orderIn("id")), db.staying(saleIn("sale_key")))
	return earliest.Time, now, err
}
