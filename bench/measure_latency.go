package main

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"github.com/seckill/seckill/internal/rehearse"
)

const (
	// At loneRate, each order is placed before the next shopper comes.
	loneRate = 40
	// openLoopConnections is enough that a shopper seldom waits for one.
	openLoopConnections = 512
)

// openLoop lasts a second at least.
func openLoop(rate float64, seconds int) rehearse.Pace {
	return rehearse.Pace{Shoppers: int(rate) * max(1, seconds), Rate: rate, Connections: openLoopConnections}
}

// quietly runs an open-loop crowd at a new sale.
func (r *round) quietly(ctx context.Context, crowd func(*deployment, rehearse.Sale) error) error {
	d, err := r.serve(ctx)
	if err != nil {
		return err
	}
	defer d.Close()
	sale, err := d.openSale(ctx, plenty, noExpiry)
	if err != nil {
		return err
	}
	// The driver shares this process with the run's tokens, and marking those would count as the product's latency.
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	runtime.GC()
	if err := r.settle(ctx, d.Pid()); err != nil {
		return err
	}
	return crowd(d, sale)
}

// latencyAt has a sample of the winners poll their orders until they are placed.
func (r *round) latencyAt(ctx context.Context, pace rehearse.Pace) (got rehearse.Outcomes, err error) {
	err = r.quietly(ctx, func(d *deployment, sale rehearse.Sale) (err error) {
		if got, err = d.rush(ctx, sale, pace); err == nil && got.Refused > 0 {
			err = fmt.Errorf("%d purchases were refused with stock left", got.Refused)
		}
		return err
	})
	return got, err
}

// repliesAt sends what the peak was found with: purchases alone, with tokens signed before. It sorts their latencies, in ms.
func (r *round) repliesAt(ctx context.Context, pace rehearse.Pace) ([]float64, error) {
	crowd, err := r.shoppers.from(0, pace.Shoppers)
	if err != nil {
		return nil, err
	}
	latencies, failures := make([]float64, len(crowd)), make([]error, len(crowd))
	err = r.quietly(ctx, func(d *deployment, sale rehearse.Sale) error {
		pace.Drive(ctx, func(i int, due time.Time) {
			_, failures[i] = d.Buy(ctx, sale, crowd[i].token, crowd[i].key)
			latencies[i] = 1000 * time.Since(due).Seconds()
		})
		return cmp.Or(cmp.Or(failures...), d.awaitStragglers(ctx))
	})
	slices.Sort(latencies)
	return latencies, err
}

func (r *round) measureLone(ctx context.Context) error {
	got, err := r.latencyAt(ctx, openLoop(loneRate, r.seconds/2))
	if err != nil {
		return err
	}
	r.record(loneMedian, got.Reply.P50)
	r.record(detail("A lone purchase, p50: order placed", "ms"), got.Placement.P50)
	return nil
}

func (r *round) measureHalfPeak(ctx context.Context) error {
	if _, _, err := r.findPeak(ctx, "peak-for-latency"); err != nil {
		return err
	}
	pace := openLoop(r.ordersRate/2, r.seconds)
	replies, err := r.repliesAt(ctx, pace)
	if err != nil {
		return err
	}
	polled, err := r.latencyAt(ctx, pace)
	if err != nil {
		return err
	}
	r.record(halfPeakReply, replies[len(replies)*99/100])
	r.record(halfPeakPlaced, polled.Placement.P99)
	r.record(detail("At half of peak, p50: reply", "ms"), replies[len(replies)/2])
	r.record(detail("At half of peak, p50: order placed", "ms"), polled.Placement.P50)
	r.record(detail("At half of peak, p99: reply, while winners poll", "ms"), polled.Reply.P99)
	return nil
}
