package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/seckill/seckill/e2e/history"
	"github.com/seckill/seckill/e2e/traffic"
	"github.com/seckill/seckill/internal/sleep"
)

func TestPaymentsMadeAsTheSiteFallsOverAreFulfilledOrOwed(t *testing.T) {
	t.Parallel()
	const buyers = 60
	s := newStage(t)
	shop := s.openHats(buyers, 2*time.Second)
	won := s.win(shop, buyers)

	paid := make(chan struct{})
	go func() {
		defer close(paid)
		each(won, func(i int, p history.Purchase) {
			sleep.For(s.ctx, time.Duration(i)*10*time.Millisecond)
			shop.Deliver(s.ctx, shop.Payment(p.Order))
		})
	}()
	time.Sleep(300 * time.Millisecond)
	s.MySQL.Kill()
	s.kill(s.Roles()...)
	s.Redis.Kill()
	s.must(s.MySQL.Restart(s.ctx))
	s.must(s.Redis.Restart(s.ctx))
	s.start(s.Roles()...)
	s.rush(shop, buyers) // Rivals for whatever expired in the meantime.
	<-paid

	counts := tally(s.verify(shop))
	require.Equal(t, buyers, counts[history.KindPayment])
	require.Equal(t, buyers, counts[history.Paid]+counts[history.KindRefundDue])
}

func TestPaymentRacingExpiryIsPaidOrOwed(t *testing.T) {
	t.Parallel()
	const buyers = 60
	s := newStage(t)
	shop := s.openHats(buyers, time.Second)

	each(s.win(shop, buyers), func(i int, p history.Purchase) {
		payBy := shop.AwaitPlaced(s.ctx, p.Shopper, p.Order.ID).Order.PayBy
		sleep.For(s.ctx, time.Until(payBy)+time.Duration(i-10)*5*time.Millisecond)
		traffic.Together(func() { s.rush(shop, 1) }, func() { shop.Deliver(s.ctx, shop.Payment(p.Order)) })
	})

	counts := tally(s.verify(shop))
	require.Equal(t, buyers, counts[history.KindPayment])
	require.Equal(t, buyers, counts[history.Paid]+counts[history.KindRefundDue])
}

func TestAbandonedPaymentAttemptDoesNotBlockTheNext(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	shop := s.openHats(1, time.Hour)
	order := s.win(shop, 1)[0].Order
	abandoned := shop.Payment(order)
	abandoned.Type = history.PaymentFailed

	shop.Deliver(s.ctx, abandoned)
	shop.Deliver(s.ctx, shop.Payment(order))
	shop.Deliver(s.ctx, abandoned)

	require.Equal(t, map[string]int{history.Paid: 1, history.KindPayment: 1}, tally(s.verify(shop)))
}

func TestPaymentDeliveredTwiceHasOneEffect(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	shop := s.openHats(30, time.Hour)

	each(s.win(shop, 30), func(_ int, p history.Purchase) {
		shop.AwaitPlaced(s.ctx, p.Shopper, p.Order.ID)
		payment := shop.Payment(p.Order)
		deliver := func() { shop.Deliver(s.ctx, payment) }
		traffic.Together(deliver, deliver)
		deliver()
	})

	require.Equal(t, map[string]int{history.Paid: 30, history.KindPayment: 30}, tally(s.verify(shop)))
}
