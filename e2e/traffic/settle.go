package traffic

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/seckill/seckill/e2e/cluster"
	"github.com/seckill/seckill/e2e/history"
	"github.com/seckill/seckill/internal/sleep"
)

// farOff is a deadline that no run waits for.
const farOff = 10 * time.Minute

// Settle waits until no cart is left, no order is queued and none is about to expire.
func (s *Shop) Settle(ctx context.Context, limit time.Duration) error {
	return cluster.Await(ctx, limit, s.Store+" to come to rest", func() (bool, error) {
		// In this order, an order that moves from one count to the other is not missed.
		if carts, err := s.storedCarts(ctx); err != nil || len(carts) > 0 {
			return false, errors.Join(err, fmt.Errorf("%d carts hold units", len(carts)))
		}
		queued, err := s.cluster.Queued(ctx, s.Store)
		if err != nil || queued > 0 {
			return false, errors.Join(err, fmt.Errorf("%d orders are queued", queued))
		}
		var due int
		err = s.cluster.DBOf(s.Store).QueryRowContext(ctx, `SELECT COUNT(*) FROM finance_orders WHERE store_id = ? AND status = 'unpaid' AND pay_by < ?`,
			s.Store, time.Now().Add(farOff)).Scan(&due)
		if err != nil || due > 0 {
			return false, errors.Join(err, fmt.Errorf("%d orders should have expired", due))
		}
		record(s, &s.history.Rests, time.Now())
		return true, s.noteCancellations(ctx)
	})
}

// SellOut asks a settled store for every unit left of its scarce items, and then
// for one more. Nothing else is going on, so the checker has no doubt to give: a
// unit that a fault stranded shows as a false sold_out. The orders are paid, so
// that the store comes to rest again at once.
func (s *Shop) SellOut(ctx context.Context) error {
	books, err := s.readBooks(ctx)
	if err != nil {
		return err
	}
	taken := map[history.ItemRef]int64{}
	for _, order := range books.Orders {
		for _, line := range order.Lines {
			if order.Status != history.Cancelled {
				taken[history.ItemRef{Sale: order.Sale, SKU: line.SKU}] += line.Quantity
			}
		}
	}
	for _, shipment := range books.Shipments {
		for _, line := range shipment.Lines {
			taken[history.ItemRef{Sale: shipment.Sale, SKU: line.SKU}] -= line.Quantity
		}
	}
	var rushes []func()
	for _, sale := range s.history.Sales {
		for _, item := range sale.Items {
			left := item.Stock - taken[history.ItemRef{Sale: sale.ID, SKU: item.SKU}]
			if item.SKU != Plenty {
				rushes = append(rushes, func() { s.buyUp(ctx, sale.ID, item, left) })
			}
		}
	}
	Together(rushes...)
	return nil
}

func (s *Shop) buyUp(ctx context.Context, sale string, item history.Item, left int64) {
	each := max(1, item.Limit)
	won := Winners(s.Rush(ctx, sale, int(max(0, left)/each), history.Line{SKU: item.SKU, Quantity: each}))
	won = append(won, Winners(s.Rush(ctx, sale, int(max(0, left)%each)+1, history.Line{SKU: item.SKU, Quantity: 1}))...)
	var payments []func()
	for _, p := range won {
		payments = append(payments, func() { s.Deliver(ctx, s.Payment(p.Order)) })
	}
	Together(payments...)
}

// History is a copy of what has been recorded so far.
func (s *Shop) History() history.History {
	s.mu.Lock()
	defer s.mu.Unlock()
	h := s.history
	h.Purchases, h.Lookups = slices.Clip(h.Purchases), slices.Clip(h.Lookups)
	h.Cancels, h.Callbacks = slices.Clip(h.Cancels), slices.Clip(h.Callbacks)
	h.CartRequests, h.CartCounts = slices.Clip(h.CartRequests), slices.Clip(h.CartCounts)
	h.Deliveries, h.Rests = slices.Clip(h.Deliveries), slices.Clip(h.Rests)
	h.SeenCancelled = maps.Clone(h.SeenCancelled)
	return h
}

// Books reads the views and the counts of a settled store.
func (s *Shop) Books(ctx context.Context) (history.Books, error) {
	sleep.For(ctx, availableAge)
	books, err := s.readBooks(ctx)
	if err != nil {
		return books, err
	}
	books.Available, err = s.readAvailable(ctx)
	return books, err
}
