package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/seckill/seckill/bench/internal/proc"
	"github.com/seckill/seckill/bench/internal/report"
	"github.com/seckill/seckill/bench/internal/wrk"
	"github.com/seckill/seckill/internal/sleep"
)

const (
	drainPoll    = 10 * time.Millisecond
	drainTimeout = 2 * time.Minute
	// drainLinger is how long to wait for the orders of requests that wrk left in flight.
	drainLinger = 200 * time.Millisecond
)

// trial is one closed-loop load on one contender.
type trial struct {
	// name is that of its CPU figures and its profile.
	name string
	load wrk.Load
	// pid is the contender's process.
	pid int
	// product, if that is the contender, is profiled on request.
	product *deployment
	// placed counts the committed orders, in a trial that sells.
	placed func(context.Context) (int, error)
}

type outcome struct {
	wrk.Result
	// orders were committed in the time from the first request to the last commit.
	orders  int
	elapsed time.Duration
	// backlog is the accepted purchases that were not yet orders when the load ended.
	backlog int
	// unsent is the rows in the product's event_outbox at that moment, one for each transaction.
	unsent int
	// statements are those that MySQL was sent.
	statements int
}

func (o outcome) ordersRate() float64 { return float64(o.orders) / o.elapsed.Seconds() }

func (r *round) processes(contender int) proc.Group {
	return proc.Group{"product": contender, "mysqld": r.mysql.Pid(), "redis": r.redis.Pid(), "kafka": r.broker.pid}
}

// settle waits until earlier trials have left nothing running.
func (r *round) settle(ctx context.Context, contender int) error {
	group := r.processes(contender)
	if r.served != nil && r.served.Pid() != contender {
		group["served"] = r.served.Pid()
	}
	quiet, err := group.AwaitQuiet(ctx)
	if err == nil && !quiet {
		log.Print("    the servers are still busy, so this trial may come out low")
	}
	return err
}

func (r *round) runTrial(ctx context.Context, t trial) (got outcome, err error) {
	var placedBefore int
	if t.placed != nil {
		if placedBefore, err = t.placed(ctx); err != nil {
			return got, err
		}
	}
	if err := r.settle(ctx, t.pid); err != nil {
		return got, err
	}
	processes := r.processes(t.pid)
	cpuBefore, err := processes.Since(nil)
	statementsBefore, countErr := r.statements(ctx)
	if err := errors.Join(err, countErr); err != nil {
		return got, err
	}
	profileErr := r.profile(ctx, &t)
	got.Result, err = r.wrk.Run(ctx, t.load)
	if err == nil && (got.SocketErrors > 0 || got.Replies == 0) {
		err = fmt.Errorf("%d replies and %d socket errors", got.Replies, got.SocketErrors)
	}
	if err == nil && t.product != nil {
		err = t.product.db.QueryRowContext(ctx, `SELECT COUNT(*) FROM event_outbox`).Scan(&got.unsent)
	}
	units := got.Replies
	if err == nil && t.placed != nil {
		err = got.awaitOrders(ctx, t, placedBefore)
		units = got.orders
	}
	cpu, cpuErr := processes.Since(cpuBefore)
	statements, countErr := r.statements(ctx)
	if err := errors.Join(err, cpuErr, countErr, profileErr()); err != nil {
		return got, err
	}
	got.statements = statements - statementsBefore
	cpu["wrk"], cpu["all"] = got.CPU, cpu.Total()+got.CPU
	r.recordCPU(t.name, cpu, units)
	return got, r.clearDeliveries(ctx, t)
}

// awaitOrders also checks that what was accepted, no more and no less, became orders.
func (o *outcome) awaitOrders(ctx context.Context, t trial, before int) error {
	atEnd, err := t.placed(ctx)
	if err != nil {
		return err
	}
	accepted := o.Replies - o.Refused
	placed, lastCommit, err := drain(ctx, t.placed, before+accepted, drainLinger)
	o.orders, o.elapsed, o.backlog = placed-before, lastCommit.Sub(o.Started), max(0, before+accepted-atEnd)
	switch {
	case o.Replies+t.load.Connections >= t.load.Requests:
		return fmt.Errorf("the %d shoppers ran out", t.load.Requests)
	case err != nil:
		return err
	case o.Refused > 0:
		return fmt.Errorf("%d of %d purchases were refused with stock left", o.Refused, o.Replies)
	case o.orders > accepted+t.load.Connections:
		return fmt.Errorf("%d purchases were accepted, but %d orders placed", accepted, o.orders)
	}
	return nil
}

// drain polls count until it has reached want and stood still for linger.
// It returns the count and when that was first seen.
func drain(ctx context.Context, count func(context.Context) (int, error), want int, linger time.Duration) (n int, at time.Time, err error) {
	ctx, cancel := context.WithTimeout(ctx, drainTimeout)
	defer cancel()
	for ; ; sleep.For(ctx, drainPoll) {
		now, err := count(ctx)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return n, at, fmt.Errorf("only %d of %d orders were done: %w", n, want, err)
		}
		if now != n || at.IsZero() {
			n, at = now, time.Now()
		}
		if n >= want && time.Since(at) >= linger {
			return n, at, nil
		}
	}
}

func (r *round) recordCPU(name string, cpu proc.Usage, units int) {
	if !r.cpu {
		return
	}
	for _, part := range []string{"product", "mysqld", "redis", "kafka", "wrk", "all"} {
		r.report.Add(report.Figure{Section: report.CPU, Title: name, Part: part}, r.broker.name, float64(cpu[part].Microseconds())/float64(units))
	}
}

// profile has the trial's load take a CPU profile, if one is wanted. Call failure after the load.
func (r *round) profile(ctx context.Context, t *trial) (failure func() error) {
	var err error
	if r.profiles == "" || t.product == nil {
		return func() error { return nil }
	}
	t.load.During = func(context.Context, func()) {
		var profile bytes.Buffer
		path := filepath.Join(r.profiles, fmt.Sprintf("%s-%s-%d.pprof", t.name, r.broker.name, r.number))
		err = t.product.admin(ctx, t.product.role, http.MethodGet, fmt.Sprint("/debug/pprof/profile?seconds=", t.load.Seconds), "", &profile)
		if err == nil {
			err = errors.Join(os.MkdirAll(r.profiles, 0o750), os.WriteFile(path, profile.Bytes(), 0o600))
		}
	}
	return func() error { return err }
}
