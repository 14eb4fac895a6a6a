package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/seckill/seckill/bench/internal/report"
)

// measure is one or more trials that give a row of the report.
type measure struct {
	name string
	run  func(*round, context.Context) error
	// needsOrders is set if it uses the figure or the data of the orders measure.
	needsOrders bool
	// afterGin is set if it is compared with bare gin, which then runs again just before it, as the machine drifts.
	afterGin bool
	// once is set if it runs on the first broker only.
	once bool
}

// measures are in running order. Those that are compared stand close together,
// and stores comes late because its thousand open sales keep the reconciler busy.
func measures() []measure {
	return []measure{
		{name: "orders", run: (*round).measureOrders},
		{name: "stored", run: (*round).measureStored, needsOrders: true, once: true},
		{name: "guarded", run: (*round).measureGuarded, needsOrders: true},
		{name: "sold-out", run: (*round).measureSoldOut, afterGin: true},
		{name: "status", run: (*round).measureStatus, afterGin: true, needsOrders: true},
		{name: "limited", run: (*round).measureLimited, afterGin: true},
		{name: "room", run: (*round).measureRoom, afterGin: true},
		{name: "browse", run: (*round).measureBrowse, afterGin: true, once: true},
		{name: "lone", run: (*round).measureLone},
		{name: "half-peak", run: (*round).measureHalfPeak, needsOrders: true},
		{name: "payments", run: (*round).measurePayments, needsOrders: true},
		{name: "carts", run: (*round).measureCarts, needsOrders: true},
		{name: "items", run: (*round).measureItems, once: true},
		{name: "memory", run: (*round).measureMemory, once: true},
		{name: "stores", run: (*round).measureStores, needsOrders: true},
		{name: "textbook", run: (*round).measureTextbook, needsOrders: true, once: true},
		{name: "numbering", run: (*round).measureNumbering, needsOrders: true, once: true},
		{name: "expiry", run: (*round).measureExpiry},
		{name: "console", run: (*round).measureConsole, once: true},
		{name: "import", run: (*round).measureImport, once: true},
		{name: "guesses", run: (*round).measureGuesses, once: true},
		{name: "idle-stores", run: (*round).measureIdleStores, once: true},
		{name: "shards", run: (*round).measureShards, once: true},
		{name: "outbox", run: (*round).measureOutbox, once: true},
	}
}

func measureNames() (names []string) {
	for _, m := range measures() {
		names = append(names, m.name)
	}
	return names
}

// round is one pass over the measures, on one broker.
type round struct {
	*lab
	number int
	broker broker

	ginRate, ordersRate float64
	// served is `seckill serve` on a new database, shared by the round's trials.
	served *deployment
	hot    sold
}

// runRounds notes a failure and goes on, so that one trial cannot waste a long run.
func (l *lab) runRounds(ctx context.Context) {
	for number := 1; number <= l.rounds; number++ {
		for _, name := range l.brokers {
			r := &round{lab: l, number: number, broker: l.kafka[name]}
			for i, m := range r.picked() {
				if i == 0 || m.afterGin {
					r.try(ctx, measure{name: "gin", run: (*round).measureGin})
				}
				if r.ginRate > 0 && (r.ordersRate > 0 || !m.needsOrders) {
					r.try(ctx, m)
				}
			}
			r.try(ctx, measure{name: "audit", run: (*round).retire})
			if r.served != nil { // Only after an interrupt.
				r.served.stop()
			}
		}
	}
}

func (r *round) picked() []measure {
	picked := slices.DeleteFunc(measures(), func(m measure) bool {
		return !slices.Contains(r.measures, m.name) || (m.once && r.broker.name != r.brokers[0])
	})
	if !slices.Contains(r.measures, "orders") && slices.ContainsFunc(picked, func(m measure) bool { return m.needsOrders }) {
		return append(measures()[:1], picked...)
	}
	return picked
}

func (r *round) try(ctx context.Context, m measure) {
	if ctx.Err() != nil {
		return
	}
	title, start := fmt.Sprintf("round %d, %s, %s", r.number, r.broker.name, m.name), time.Now()
	if err := m.run(r, ctx); err != nil && ctx.Err() == nil {
		log.Printf("%s FAILED: %v", title, err)
		r.report.Failures = append(r.report.Failures, fmt.Sprintf("%s: %v", title, err))
		return
	}
	log.Printf("%s took %.1f s", title, time.Since(start).Seconds())
}

func (r *round) record(figure report.Figure, value float64) {
	r.report.Add(figure, r.broker.name, value)
	log.Printf("    %s: %s %s", figure.Title, report.Number(value), figure.Unit)
}

// serve returns the round's shared deployment, which the first call starts.
func (r *round) serve(ctx context.Context) (_ *deployment, err error) {
	if r.served == nil {
		r.served, err = r.deployAfresh(ctx, "serve")
	}
	return r.served, err
}

func (r *round) deployAfresh(ctx context.Context, commands ...string) (*deployment, error) {
	db, err := r.createDatabase(ctx)
	if err != nil {
		return nil, err
	}
	return r.deploy(ctx, r.broker, db, commands...)
}

// retire audits and removes the shared deployment, if one runs.
func (r *round) retire(ctx context.Context) error {
	d := r.served
	if r.served = nil; d == nil {
		return nil
	}
	return d.remove(ctx)
}

// remove stops the deployment, audits all that it sold, and drops its data.
func (d *deployment) remove(ctx context.Context) error {
	d.stop()
	return errors.Join(d.run(ctx, "audit"), d.db.drop(ctx))
}
