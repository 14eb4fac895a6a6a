package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/seckill/seckill/bench/internal/proc"
	"github.com/seckill/seckill/internal/rehearse"
	"github.com/seckill/seckill/internal/sleep"
)

const (
	backlogSales = 10
	backlogRows  = backlogSales * ordersPerPastSale
	idleWatch    = 5 * time.Second
	backlogLimit = 10 * time.Minute
)

var (
	outboxPage   = ceiling("The slowest page of `outbox list` among 1,000,000 rows", "ms", 100, 100)
	workerMemory = ceiling("Worker memory while 1,000,000 rows drain", "MB", 150, 150)
)

// measureOutbox makes the backlog of a long Kafka outage, lists it, lets it drain, and lists it again.
// It is slow and has no ratio to take, so it runs in the first round only.
func (r *round) measureOutbox(ctx context.Context) (err error) {
	if r.number > 1 {
		return nil
	}
	if err := r.retire(ctx); err != nil {
		return err
	}
	d, err := r.deployAfresh(ctx, "gateway", "order-worker")
	if err != nil {
		return err
	}
	defer func() {
		d.stop()
		err = errors.Join(err, d.db.drop(ctx))
	}()
	last, err := d.queueBacklog(ctx)
	if err != nil {
		return err
	}
	slowest, err := r.slowestPage(ctx, d, nil, []string{"--state=dead"}, []string{"--error=timeout"},
		[]string{"--store=" + last.Store, "--sale=" + last.ID}, []string{"--older-than=1h"})
	if err != nil {
		return err
	}

	start := time.Now()
	if err := d.start(ctx, "reconciler"); err != nil {
		return err
	}
	for placed := 0; placed < warmUpOrders+backlogRows; {
		if placed, err = d.placed(ctx); err != nil || !sleep.For(ctx, time.Second) || time.Since(start) > backlogLimit {
			return errors.Join(err, fmt.Errorf("only %d orders were placed", placed))
		}
	}
	r.record(detail("Orders /s while 1,000,000 outbox rows drain", ""), backlogRows/time.Since(start).Seconds())
	peak, err := proc.PeakMemory(d.roles[1].Pid())
	if err != nil {
		return err
	}
	r.record(workerMemory, float64(peak)/1e6)

	finished, err := r.slowestPage(ctx, d, nil, []string{"--state=done"}, []string{"--state=abandoned"})
	if err != nil {
		return err
	}
	r.record(outboxPage, float64(max(slowest, finished).Microseconds())/1000)
	return r.watchIdlePasses(ctx, d)
}

// queueBacklog stores accepted purchases whose messages were never sent, and returns their last sale.
// Each has an outbox row of its own, which is the worst case.
func (d *deployment) queueBacklog(ctx context.Context) (sale rehearse.Sale, err error) {
	h := history{db: d.db.DB}
	if err := h.createBuyers(ctx); err != nil {
		return sale, err
	}
	for range backlogSales {
		if sale, err = d.openSale(ctx, ordersPerPastSale, noExpiry); err != nil {
			return sale, err
		}
		key := saleKey(sale)
		if err := execAll(ctx, h.db,
			fmt.Sprintf(`INSERT INTO reservations (id, sale_key, shopper_id, idempotency_key, order_lines, total, from_cart, accepted_at)
				SELECT CONCAT('ord_%s', id_tail), '%[1]s', shopper, idempotency, order_lines, total, FALSE, UTC_TIMESTAMP(6)
				FROM (SELECT order_lines, total FROM reservations LIMIT 1) model, buyers`, key),
			fmt.Sprintf(`INSERT INTO outbox (first_id, last_id, sent_at)
				SELECT CONCAT('ord_%s', id_tail), CONCAT('ord_%[1]s', id_tail), UTC_TIMESTAMP(6) FROM buyers`, key),
			fmt.Sprintf(`UPDATE items SET taken = stock WHERE sale_key = '%s'`, key),
			fmt.Sprintf(`UPDATE sales SET seq = %d WHERE sale_key = '%s'`, ordersPerPastSale, key),
		); err != nil {
			return sale, err
		}
	}
	return sale, nil
}

// slowestPage times the whole command, start-up too, and takes the median of three for each filter.
func (r *round) slowestPage(ctx context.Context, d *deployment, filters ...[]string) (slowest time.Duration, err error) {
	if err := r.settle(ctx, d.Pid()); err != nil {
		return 0, err
	}
	for _, filter := range filters {
		var took [3]time.Duration
		for i := range took {
			cmd, start := d.command(ctx, "outbox"), time.Now()
			cmd.Args = slices.Concat(cmd.Args, []string{"list"}, filter)
			if output, err := cmd.CombinedOutput(); err != nil {
				return 0, fmt.Errorf("outbox list %v: %w\n%s", filter, err, output)
			}
			took[i] = time.Since(start)
		}
		slices.Sort(took[:])
		slowest = max(slowest, took[1])
	}
	return slowest, nil
}

func (r *round) watchIdlePasses(ctx context.Context, d *deployment) error {
	var name string
	var before, after int
	const rowsRead = `SHOW GLOBAL STATUS LIKE 'Handler_read_next'`
	err := d.db.QueryRowContext(ctx, rowsRead).Scan(&name, &before)
	sleep.For(ctx, idleWatch)
	err = errors.Join(err, d.db.QueryRowContext(ctx, rowsRead).Scan(&name, &after))
	if err == nil {
		r.record(detail("Index rows read /s by an idle reconciler, 1,000,000 rows finished", ""), float64(after-before)/idleWatch.Seconds())
	}
	return err
}
