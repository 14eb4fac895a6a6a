package database

import (
	"context"
	"database/sql"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/seckill/seckill/internal/domain"
)

// isQueued holds for a reservation r that has no dedup row yet.
const isQueued = `NOT EXISTS (SELECT 1 FROM order_events dedup WHERE dedup.order_id = r.id AND dedup.sequence = 1)`

func bindRun(args []any, r domain.Run) []any { return append(args, string(r.First), string(r.Last)) }

func inRuns(runs []domain.Run) fragment { return within("r.id", runs) }

// within matches the ids in the runs; nil matches all.
func within(column string, runs []domain.Run) fragment {
	if runs == nil {
		return fragment{text: "TRUE"}
	}
	return anyRun(runs, column+" IN", column+" BETWEEN ? AND ?", bindRun)
}

// anyRun spells the runs of one order as a single list. MySQL searches a list, but tries ranges
// one by one for every row, and a batch over many stores is nearly all such runs.
func anyRun(runs []domain.Run, listCondition, rangePattern string, bind func([]any, domain.Run) []any) fragment {
	var singles []domain.OrderID
	longer := slices.DeleteFunc(slices.Clone(runs), func(r domain.Run) bool {
		if r.First == r.Last {
			singles = append(singles, r.First)
		}
		return r.First == r.Last
	})
	match := fragment{text: "FALSE"}
	if len(singles) > 0 {
		match = list(singles)
		match.text = listCondition + " (" + match.text + ")"
	}
	if len(longer) > 0 {
		ranges := repeat(longer, rangePattern, " OR ", bind)
		match = fragment{text: match.text + " OR " + ranges.text, args: append(match.args, ranges.args...)}
	}
	return match
}

// closeRuns deletes the outbox rows that lie wholly within finished runs. One that was finished
// in parts is left for the reconciler. The index is forced because the outbox is often so small
// that MySQL would scan it, and then wait for every admission that is still uncommitted.
func (s *script) closeRuns(finished []domain.Run) {
	s.add(`DELETE outbox FROM outbox FORCE INDEX (PRIMARY) WHERE ?`,
		anyRun(finished, "first_id >= last_id AND last_id IN", "last_id BETWEEN ? AND ? AND first_id >= ?", func(args []any, r domain.Run) []any {
			return append(bindRun(args, r), string(r.First))
		}))
}

// OutboxRow is a run whose messages may still be needed.
type OutboxRow struct {
	domain.Run
	// Waited is the time since they were last sent, on MySQL's clock.
	Waited  time.Duration
	Resends int
}

// ScanOutbox reads the outbox rows that end after an id.
func (db *DB) ScanOutbox(ctx context.Context, after domain.OrderID, limit int) ([]OutboxRow, error) {
	return db.scanOutbox(ctx, after, db.staying(orderIn("last_id")), limit)
}

func (db *DB) scanOutbox(ctx context.Context, after domain.OrderID, scope fragment, limit int) ([]OutboxRow, error) {
	return collect(ctx, db.pool, func(r *OutboxRow) []any { return []any{&r.First, &r.Last, &r.Waited, &r.Resends} }, `
		SELECT first_id, last_id, 1000 * TIMESTAMPDIFF(MICROSECOND, sent_at, NOW(6)), resends
		FROM outbox WHERE last_id > ? AND (?) ORDER BY last_id LIMIT ?`, after, scope, limit)
}

// Waiting is a queued order.
type Waiting struct {
	Order    domain.OrderID
	Attempts int
	Dead     bool
}

func lastOf(r domain.Run) domain.OrderID { return r.Last }

// WaitingIn lists the queued orders of some runs, in id order. A run that has moved away must not look finished.
func (db *DB) WaitingIn(ctx context.Context, runs []domain.Run) ([]Waiting, error) {
	return collect(ctx, db.about(ofEach(runs, lastOf)), func(w *Waiting) []any { return []any{&w.Order, &w.Attempts, &w.Dead} }, `
		SELECT r.id, COALESCE(f.attempts, 0), COALESCE(f.dead, FALSE)
		FROM reservations r FORCE INDEX (PRIMARY) LEFT JOIN outbox_failures f ON f.order_id = r.id
		WHERE (?) AND `+isQueued+` ORDER BY r.id`, inRuns(runs))
}

// MarkResent restarts the waits of the runs that were resent, and deletes those found finished.
func (db *DB) MarkResent(ctx context.Context, resent, finished []domain.Run) error {
	return db.transact(ctx, ofEach(slices.Concat(resent, finished), lastOf), func(tx *sql.Tx) error {
		var s script
		if len(resent) > 0 {
			s.add(`UPDATE outbox FORCE INDEX (PRIMARY) SET sent_at = NOW(6), resends = resends + 1 WHERE last_id IN (?)`,
				repeat(resent, "?", ",", func(args []any, r domain.Run) []any { return append(args, string(r.Last)) }))
		}
		if len(finished) > 0 {
			s.closeRuns(finished)
		}
		return s.commit(ctx, tx)
	})
}

// MarkDead stops the resends of queued orders that have reached the cap, and returns them. They keep their units.
func (db *DB) MarkDead(ctx context.Context, maxAttempts int) ([]domain.OrderID, error) {
	ids, err := collect(ctx, db.pool, only[domain.OrderID], `
		SELECT r.id FROM (SELECT order_id AS id FROM outbox_failures WHERE dead = FALSE AND attempts >= ? AND ?) r
		WHERE `+isQueued+` LIMIT ?`, maxAttempts, db.staying(orderIn("order_id")), maxListLength)
	if err == nil && len(ids) > 0 {
		_, err = db.write(ctx, of(ids...), `UPDATE outbox_failures SET dead = TRUE WHERE order_id IN (?) AND attempts >= ?`, list(ids), maxAttempts)
	}
	return ids, err
}

// RecordFailure counts an attempt against the queued orders of a run whose own message has failed.
// If that cannot be stored, the message is resent and fails again.
func (db *DB) RecordFailure(ctx context.Context, run domain.Run, cause error) {
	_, err := db.write(ctx, of(run.First), `
		INSERT INTO outbox_failures (order_id, attempts, last_error, failed_at)
		SELECT r.id, 1, LEFT(?, 1000), NOW(6) FROM reservations r WHERE r.id BETWEEN ? AND ? AND `+isQueued+`
		ON DUPLICATE KEY UPDATE attempts = attempts + 1, last_error = VALUES(last_error), failed_at = VALUES(failed_at)`,
		strings.ToValidUTF8(cause.Error(), "?"), run.First, run.Last)
	if err != nil {
		slog.Warn("a failed attempt is not counted", "order", run.First, "error", err)
	}
}

// PruneFailures forgets the week-old errors of orders that were placed in the end.
func (db *DB) PruneFailures(ctx context.Context) (int, error) {
	n, err := db.write(ctx, noStore, `
		DELETE f FROM outbox_failures f JOIN orders o ON o.id = f.order_id WHERE f.failed_at < NOW(6) - INTERVAL 7 DAY AND ?`,
		orderIn("f.order_id").owned())
	return int(n), err
}
