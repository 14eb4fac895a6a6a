package main

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/seckill/seckill/bench/internal/report"
	"github.com/seckill/seckill/bench/internal/wrk"
	"github.com/seckill/seckill/internal/rehearse"
)

const (
	// bigCrowd is the shoppers who go round and round in a trial that sells nothing.
	bigCrowd   = 100_000
	manyStores = 1000
)

// sold is a trial's sale and the shoppers who may have bought from it.
type sold struct {
	sale  rehearse.Sale
	crowd []shopper
}

// measureGin sends the very same requests to a handler that does nothing.
func (r *round) measureGin(ctx context.Context) error {
	crowd, err := r.shoppers.from(0, bigCrowd)
	if err != nil {
		return err
	}
	load := purchases(r.gin.addr, r.seconds, crowd, rehearse.Sale{Store: hotStore, ID: "sale"})
	got, err := r.runTrial(ctx, trial{name: "gin", load: load, pid: r.gin.Pid()})
	if err != nil {
		return err
	}
	if got.Refused > 0 {
		return fmt.Errorf("%d requests failed", got.Refused)
	}
	r.ginRate = got.Rate()
	r.record(detail("Bare gin, replies /s", ""), r.ginRate)
	return nil
}

// enough is more shoppers than can buy in that time, since nothing outruns bare gin.
func (r *round) enough(seconds int) int { return int(r.ginRate)*seconds + 2*connections }

// sell has shoppers whom the deployment has never met buy from the sales.
func (r *round) sell(ctx context.Context, d *deployment, name string, sales ...rehearse.Sale) (outcome, []shopper, error) {
	return r.sellBy(ctx, d, name, func(crowd []shopper) wrk.Load { return purchases(d.addr, r.seconds, crowd, sales...) })
}

// sellBy is sell with any load of purchases.
func (r *round) sellBy(ctx context.Context, d *deployment, name string, load func([]shopper) wrk.Load) (outcome, []shopper, error) {
	crowd, err := r.shoppers.from(d.seen, r.enough(r.seconds))
	if err != nil {
		return outcome{}, nil, err
	}
	got, err := r.runTrial(ctx, trial{
		name: name, load: load(crowd), pid: d.Pid(), product: d, placed: d.placed,
	})
	if err != nil {
		return got, nil, fmt.Errorf("%w\n%s", err, d.LogTail())
	}
	met := got.Replies + connections + 1 // wrk takes one request to check the script.
	d.seen += met
	return got, crowd[:met], d.awaitStragglers(ctx)
}

// findPeak sells one hot item. The machine drifts, so a trial that is compared with that rate calls it just before.
func (r *round) findPeak(ctx context.Context, name string) (got outcome, hot sold, err error) {
	d, err := r.serve(ctx)
	if err != nil {
		return got, hot, err
	}
	if hot.sale, err = d.openSale(ctx, plenty, noExpiry); err != nil {
		return got, hot, err
	}
	if got, hot.crowd, err = r.sell(ctx, d, name, hot.sale); err == nil {
		r.ordersRate = got.ordersRate()
	}
	return got, hot, err
}

func (r *round) measureOrders(ctx context.Context) error {
	got, hot, err := r.findPeak(ctx, "orders")
	if err != nil {
		return err
	}
	r.hot = hot
	r.record(ordersToGin, r.ordersRate/r.ginRate)
	r.record(report.Figure{Section: report.Designs, Title: "seckill", Ours: true}, r.ordersRate)
	r.record(detail("Accepted /s, one hot item", ""), got.Rate())
	r.record(detail("Orders still queued when that load ended", ""), float64(got.backlog))
	r.record(detail("Rows in event_outbox when that load ended", ""), float64(got.unsent))
	return nil
}

func (r *round) measureStores(ctx context.Context) error {
	d, err := r.serve(ctx)
	if err != nil {
		return err
	}
	sales, err := openStores(ctx, d)
	if err != nil {
		return err
	}
	if _, _, err := r.findPeak(ctx, "peak-for-stores"); err != nil {
		return err
	}
	got, _, err := r.sell(ctx, d, "stores", sales...)
	if err != nil {
		return err
	}
	r.record(storesToHot, got.ordersRate()/r.ordersRate)
	r.record(detail("Orders /s over 1,000 stores", ""), got.ordersRate())
	r.record(detail("Orders still queued when the 1,000 stores' load ended", ""), float64(got.backlog))
	r.record(detail("Rows in event_outbox when the 1,000 stores' load ended", ""), float64(got.unsent))
	return nil
}

// openStores makes a first sale in each store, so that the trial finds them warm.
func openStores(ctx context.Context, d *deployment) ([]rehearse.Sale, error) {
	before, err := d.placed(ctx)
	first, crowdErr := d.lab.shoppers.from(0, manyStores)
	if err := errors.Join(err, crowdErr); err != nil {
		return nil, err
	}
	sales := make([]rehearse.Sale, manyStores)
	opening, openingCtx := errgroup.WithContext(ctx)
	opening.SetLimit(16)
	for i := range sales {
		sales[i] = rehearse.Sale{Store: fmt.Sprint(hotStore, i), ID: "sale", Stock: plenty / manyStores, PayWindow: noExpiry}
		opening.Go(func() error {
			if err := d.open(openingCtx, sales[i]); err != nil {
				return err
			}
			_, err := d.Buy(openingCtx, sales[i], first[i].token, "first")
			return err
		})
	}
	if err := opening.Wait(); err != nil {
		return nil, err
	}
	_, _, err = drain(ctx, d.placed, before+manyStores, 0)
	return sales, err
}
