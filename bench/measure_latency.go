package main

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"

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

func (r *round) latencyAt(ctx context.Context, pace rehearse.Pace) (got rehearse.Outcomes, err error) {
	d, err := r.serve(ctx)
	if err != nil {
		return got, err
	}
	defer d.Close()
	sale, err := d.openSale(ctx, plenty, noExpiry)
	if err != nil {
		return got, err
	}
	// The driver shares this process with the run's tokens, and marking those would count as the product's latency.
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	runtime.GC()
	if err := r.settle(ctx, d.Pid()); err != nil {
		return got, err
	}
	if got, err = d.rush(ctx, sale, pace); err == nil && got.Refused > 0 {
		err = fmt.Errorf("%d purchases were refused with stock left", got.Refused)
	}
	return got, err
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
	got, err := r.latencyAt(ctx, openLoop(r.ordersRate/2, r.seconds))
	if err != nil {
		return err
	}
	r.record(halfPeakReply, got.Reply.P99)
	r.record(halfPeakPlaced, got.Placement.P99)
	r.record(detail("At half of peak, p50: reply", "ms"), got.Reply.P50)
	r.record(detail("At half of peak, p50: order placed", "ms"), got.Placement.P50)
	return nil
}
