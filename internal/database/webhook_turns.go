package database

import (
	"context"
	"database/sql"
	"time"

	"github.com/seckill/seckill/internal/domain"
)

// Turn is a chance to send to an endpoint. URL and the secrets must reach no log.
type Turn struct {
	Store                  domain.StoreID
	URL, Secret, OldSecret string
	Rate, Failures         int
	number                 int64
}

// OpenTurns lists the endpoints that have something due and are neither leased nor paused, longest waiting first.
func (db *DB) OpenTurns(ctx context.Context, limit int) ([]Turn, error) {
	const anyOfStore = `SELECT TRUE FROM webhook_deliveries d FORCE INDEX (webhook_deliveries_by_due) WHERE d.store_id = e.store_id`
	return collect(ctx, db.pool, func(t *Turn) []any {
		return []any{&t.Store, &t.URL, &t.Secret, &t.OldSecret, &t.Rate, &t.Failures, &t.number}
	}, `
		SELECT store_id, url, secret, IF(old_secret_until > NOW(6), old_secret, ''), rate, failures, turn
		FROM webhook_endpoints e
		WHERE leased_until <= NOW(6) AND paused_until <= NOW(6) AND ?
		  AND ((`+anyOfStore+` AND state = 'pending' LIMIT 1) OR (`+anyOfStore+` AND state = 'retrying' AND due_at <= NOW(6) LIMIT 1))
		ORDER BY leased_until LIMIT ?`, db.staying(byStore), limit)
}

// ClaimTurn leases the endpoint, and reports whether this caller was the first to.
func (db *DB) ClaimTurn(ctx context.Context, turn Turn, lease time.Duration) (bool, error) {
	changed, err := db.write(ctx, of(turn.Store), `
		UPDATE webhook_endpoints SET turn = turn + 1, leased_until = NOW(6) + INTERVAL ? MICROSECOND
		WHERE store_id = ? AND turn = ?`, lease.Microseconds(), turn.Store, turn.number)
	return changed == 1, err
}

// DueDeliveries lists the store's deliveries that are due, oldest first.
func (db *DB) DueDeliveries(ctx context.Context, store domain.StoreID, limit int) ([]domain.EventRef, error) {
	const due = `(
		SELECT order_id, sequence, due_at FROM webhook_deliveries FORCE INDEX (webhook_deliveries_by_due)
		WHERE store_id = ? AND state = ? AND due_at <= NOW(6) ORDER BY due_at LIMIT ?)`
	return collect(ctx, db.pool, func(r *domain.EventRef) []any { return []any{&r.Order, &r.Sequence} },
		`SELECT order_id, sequence FROM (`+due+` UNION ALL `+due+`) due ORDER BY due_at, order_id, sequence LIMIT ?`,
		store, domain.DeliveryPending, limit, store, domain.DeliveryRetrying, limit, limit)
}

// ReadEvents reads from 1 to 1,000 events from the log. One that is not there is left out.
func (db *DB) ReadEvents(ctx context.Context, refs []domain.EventRef) ([]domain.PublicEvent, error) {
	return db.readEvents(ctx, ofEach(refs, func(r domain.EventRef) domain.OrderID { return r.Order }), amongEvents(refs))
}

func amongEvents(refs []domain.EventRef) fragment {
	return repeat(refs, "order_id = ? AND sequence = ?", " OR ", func(args []any, ref domain.EventRef) []any {
		return append(args, string(ref.Order), int64(ref.Sequence))
	})
}

// TurnResult is what a turn did. Deliveries that it did not try are in neither list.
type TurnResult struct {
	Delivered []domain.EventRef
	// Failed groups deliveries by their error.
	Failed map[string][]domain.EventRef
	// Outage is why the endpoint seems down; empty if it does not.
	Outage string
}

// EndTurn records the attempts and gives the lease back. A failed delivery waits 5 s, doubling to
// four hours. An endpoint that is down is left alone for 1 s, doubling to a minute.
func (db *DB) EndTurn(ctx context.Context, turn Turn, result TurnResult) error {
	return db.transact(ctx, of(turn.Store), func(tx *sql.Tx) error {
		var s script
		s.endTurn(turn, result)
		return s.commit(ctx, tx)
	})
}

func (s *script) endTurn(turn Turn, result TurnResult) {
	if len(result.Delivered) > 0 {
		s.add(`
			UPDATE webhook_deliveries FORCE INDEX (PRIMARY)
			SET state = 'delivered', due_at = NOW(6), last_error = '', attempts = attempts + 1
			WHERE ?`, amongEvents(result.Delivered))
	}
	for reason, refs := range result.Failed {
		s.add(`
			UPDATE webhook_deliveries FORCE INDEX (PRIMARY)
			SET state = 'retrying', due_at = NOW(6) + INTERVAL LEAST(5 << LEAST(attempts, 12), 4 * 3600) SECOND,
			    last_error = LEFT(?, 255), attempts = attempts + 1
			WHERE (?) AND state IN ('pending', 'retrying')`, reason, amongEvents(refs))
	}
	// The turn's number keeps a worker that outlived its lease from ending another's.
	down := result.Outage != ""
	s.add(`
		UPDATE webhook_endpoints
		SET leased_until = NOW(6), paused_until = NOW(6) + INTERVAL IF(?, LEAST(1 << LEAST(failures, 6), 60), 0) SECOND,
		    failures = IF(?, failures + 1, 0), last_error = LEFT(?, 255)
		WHERE store_id = ? AND turn = ?`, down, down, result.Outage, turn.Store, turn.number+1)
}
