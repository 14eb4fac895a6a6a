package traffic

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/seckill/seckill/e2e/history"
	"github.com/seckill/seckill/internal/sleep"
)

// until repeats a request, ever more slowly, until a reply will do or the context ends.
func until(ctx context.Context, willDo func(history.Reply) bool, request func() history.Reply) history.Reply {
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		if reply := request(); willDo(reply) || !sleep.For(ctx, pause) {
			return reply
		}
	}
}

// Insist repeats a request until its outcome is known.
func Insist(ctx context.Context, request func() history.Reply) history.Reply {
	return until(ctx, func(r history.Reply) bool { return !r.Unknown() }, request)
}

// AwaitPlaced reads an order until it is no longer queued.
func (s *Shop) AwaitPlaced(ctx context.Context, shopper, orderID string) history.Reply {
	placed := func(r history.Reply) bool { return !r.Unknown() && r.Order.Status != history.Queued }
	return until(ctx, placed, func() history.Reply { return s.Look(ctx, shopper, orderID) })
}

// Deliver repeats a notice until it is answered, as a provider does.
func (s *Shop) Deliver(ctx context.Context, notice history.Notice) history.Reply {
	return Insist(ctx, func() history.Reply { return s.Notify(ctx, notice) })
}

// Payment is a new payment of the order's total.
func (s *Shop) Payment(order history.Order) history.Notice {
	return history.Notice{
		Type: history.PaymentSucceeded, Store: s.Store, OrderID: order.ID,
		Payment: s.newID("pay"), Amount: order.Total, Currency: order.Currency,
	}
}

// Newcomer is the first intent of a shopper not seen before.
func (s *Shop) Newcomer(sale string) history.Intent {
	return history.Intent{Sale: sale, Shopper: s.newID("shopper"), Key: "first"}
}

func (s *Shop) newID(kind string) string { return fmt.Sprint(kind, "-", s.Store, "-", s.serial.Add(1)) }

// Together starts the actions at once and waits for them all.
func Together(actions ...func()) {
	var group sync.WaitGroup
	for _, action := range actions {
		group.Go(action)
	}
	group.Wait()
}

// Rush has n newcomers insist on the same lines, 64 at a time, and returns each one's last attempt.
func (s *Shop) Rush(ctx context.Context, sale string, n int, lines ...history.Line) []history.Purchase {
	purchases, slots := make([]history.Purchase, n), make(chan struct{}, 64)
	var group sync.WaitGroup
	for i := range purchases {
		slots <- struct{}{}
		group.Go(func() {
			defer func() { <-slots }()
			intent := s.Newcomer(sale)
			reply := Insist(ctx, func() history.Reply { return s.Buy(ctx, intent, lines...) })
			purchases[i] = history.Purchase{Intent: intent, Lines: lines, Reply: reply}
		})
	}
	group.Wait()
	return purchases
}

// Winners are the purchases that were accepted.
func Winners(purchases []history.Purchase) (won []history.Purchase) {
	for _, p := range purchases {
		if p.OK() {
			won = append(won, p)
		}
	}
	return won
}
