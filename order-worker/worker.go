// Package orderworker is the role that turns order messages into orders, each exactly once.
// It also runs the projections of the event log.
package orderworker

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/seckill/seckill/internal/backend"
	"github.com/seckill/seckill/internal/batch"
	"github.com/seckill/seckill/internal/broker"
	"github.com/seckill/seckill/internal/database"
	"github.com/seckill/seckill/internal/domain"
	"github.com/seckill/seckill/internal/metrics"
	"github.com/seckill/seckill/internal/milestone"
	"github.com/seckill/seckill/internal/totals"
	"github.com/seckill/seckill/internal/tracing"
	"github.com/seckill/seckill/internal/webhooks"
)

// Group is the consumer group's name after the namespace.
const Group = broker.WorkerGroup

const (
	// Nobody waits on a reply here, so a slow transaction is better than a repeated one.
	placeTimeout = 10 * time.Second
	// patience is how long one of several databases may keep the others' orders waiting.
	patience = 400 * time.Millisecond
	// placePace lets several partitions and gateways share each transaction in a rush.
	placePace         = 20 * time.Millisecond
	transactionOrders = 1000
)

// Run consumes the order topic until ctx ends, then finishes and commits the batches in hand.
func Run(ctx context.Context, b *backend.Backend) {
	defer metrics.Running("order-worker")()
	var projections sync.WaitGroup
	defer projections.Wait()
	projections.Go(func() { totals.Project(ctx, b) })
	projections.Go(func() { webhooks.Run(ctx, b) })

	w := &worker{backend: b}
	w.lanes = database.PerShard(b.Shards, func(db *database.DB) *lane {
		return batch.New(batch.Limits{Name: "place", Pace: placePace, Size: transactionOrders}, func(ctx context.Context, groups [][]domain.Run, _ []struct{}) error {
			runs := domain.MergeRuns(slices.Concat(groups...))
			w.lanes[db.Index].SetPace(broker.PaceFor(runs, placePace))
			return w.place(ctx, db, runs)
		})
	})
	b.Consume(ctx, broker.Orders, Group, patience, w.handle)
}

// lane lets the partitions that feed one database share a transaction.
type lane = batch.Queue[[]domain.Run, struct{}]

type worker struct {
	backend *backend.Backend
	lanes   []*lane
}

// handle returns nil once every record is placed, known to be a copy, or counted against its outbox row.
func (w *worker) handle(ctx context.Context, records []broker.Record) (err error) {
	var processing tracing.Step
	defer func() { processing.End(err) }()
	topic := w.backend.Broker.Name(broker.Orders)
	runs := map[*database.DB][]domain.Run{}
	var countFailures []func()
	var unreadable []broker.Unreadable
	for _, record := range records {
		message, unread := broker.DecodeOrders(record.Value)
		run := message.Run
		w.backend.Tracer.Process(&processing, topic, message.Traces)
		if unread != nil {
			unreadable = append(unreadable, broker.Unreadable{Record: record, Err: unread})
		}
		if run.First == "" {
			continue
		}
		db, err := w.backend.Shards.Owner(run.First.Slice())
		switch {
		case err != nil:
			return err
		case unread != nil:
			countFailures = append(countFailures, func() { db.RecordFailure(ctx, run, unread) })
		default:
			runs[db] = append(runs[db], run)
		}
	}
	for db, share := range runs {
		if err := feed(ctx, w.lanes[db.Index], share); err != nil {
			return err
		}
	}
	// Only now, as an outage above brings the same records back.
	for _, count := range countFailures {
		count()
	}
	w.backend.Broker.SendToDeadLetter(ctx, broker.Orders, unreadable)
	return nil
}

// feed hands over a transaction's worth at a time, as one fetch can name a million orders.
func feed(ctx context.Context, l *lane, runs []domain.Run) error {
	for len(runs) > 0 {
		var n, orders int
		for ; n < len(runs) && orders < transactionOrders; n++ {
			orders += runs[n].Length()
		}
		if _, err := l.Do(runs[:n], orders); err != nil {
			return err
		}
		if runs = runs[n:]; len(runs) > 0 && ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

// place gives each transaction a deadline of its own and counts each failure at once,
// so a batch with any number of bad orders still gets to its end.
func (w *worker) place(ctx context.Context, db *database.DB, runs []domain.Run) error {
	reserved, err := db.ReadReserved(ctx, runs)
	if err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	return batch.Isolate(len(reserved.Orders), func(from, to int) error {
		ctx, cancel := context.WithTimeout(ctx, placeTimeout)
		defer cancel()
		placed, err := db.Place(ctx, reserved.Part(from, to))
		milestone.Placed.Passed(placed)
		w.setAlarms(placed)
		return err
	}, database.RowCanCause, func(i int, err error) {
		id := reserved.Orders[i].ID
		slog.Error("an order cannot be placed", "order", id, "error", err)
		db.RecordFailure(ctx, id.Run(), err)
	})
}

func (w *worker) setAlarms(placed []*domain.Order) {
	deadlines := map[time.Time]domain.StoreID{}
	for _, order := range placed {
		deadlines[order.PayBy] = order.Store
	}
	w.backend.Broker.EmitAlarms(deadlines)
}
