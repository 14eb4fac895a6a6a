package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/seckill/seckill/bench/internal/proc"
	"github.com/seckill/seckill/internal/sleep"
)

const (
	manyConnections = 10_000
	// memoryHold is how long they all go on buying once the last has connected.
	memoryHold    = 2 * time.Second
	memorySeconds = 30 // The most that connecting and holding may take.
)

// measureMemory reads the peak resident memory of a second gateway, a process of
// its own, with a purchase in flight on every connection.
func (r *round) measureMemory(ctx context.Context) error {
	d, err := r.serve(ctx)
	if err != nil {
		return err
	}
	sale, err := d.openSale(ctx, plenty, noExpiry)
	if err != nil {
		return err
	}
	crowd, err := r.shoppers.from(0, bigCrowd)
	if err != nil {
		return err
	}
	if err := d.start(ctx, "gateway"); err != nil {
		return err
	}
	gateway := d.roles[len(d.roles)-1]
	defer gateway.Stop()

	var open int
	load := purchases(gateway.addr, memorySeconds, crowd, sale)
	load.Connections = manyConnections
	load.During = func(ctx context.Context, stop func()) {
		defer stop()
		for open < manyConnections && sleep.For(ctx, 100*time.Millisecond) {
			open, _ = proc.OpenFiles(gateway.Pid()) // A failure shows as too few.
		}
		sleep.For(ctx, memoryHold)
	}
	got, err := r.wrk.Run(ctx, load)
	peak, peakErr := proc.PeakMemory(gateway.Pid())
	if err := errors.Join(err, peakErr); err != nil {
		return err
	}
	if open < manyConnections || got.SocketErrors > 0 {
		return fmt.Errorf("%d connections were open, with %d socket errors; is `ulimit -Hn` high enough?", open, got.SocketErrors)
	}
	gateway.Stop()
	if err := d.awaitStragglers(ctx); err != nil {
		return err
	}
	r.record(gatewayMemory, float64(peak)/1e6)
	r.record(detail("Replies that were 503 at 10,000 connections", "%"), 100*float64(got.Refused)/float64(max(1, got.Replies)))
	return nil
}
