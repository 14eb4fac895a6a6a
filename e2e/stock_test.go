package e2e

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/seckill/seckill/e2e/checker"
	"github.com/seckill/seckill/e2e/cluster"
	"github.com/seckill/seckill/e2e/fault"
	"github.com/seckill/seckill/e2e/history"
	"github.com/seckill/seckill/e2e/traffic"
	"github.com/seckill/seckill/internal/sleep"
)

func TestExcessSimultaneousBuyersAreRefused(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	shop := s.openHats(5, time.Hour)

	require.Len(t, s.rush(shop, 190), 5)

	require.Len(t, s.verify(shop).Orders, 5)
}

func TestUnitsPoppedByADeadGatewayAreSoldToOthers(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	shop := s.openHats(100, time.Hour)
	s.win(shop, 10)
	doomed := s.Gateways[1]
	s.must(doomed.Restart(s.ctx, fault.Failpoint("after-pop", "kill", 1)))
	shop.Route(doomed)
	each(make([]history.Purchase, 50), func(int, history.Purchase) { shop.Buy(s.ctx, shop.Newcomer(drop), oneHat) })
	s.must(cluster.Await(s.ctx, settleTimeout, "the gateway's death", func() (bool, error) { return !doomed.Running(), nil }))

	shop.Route(s.Gateways[0])
	require.Len(t, s.rush(shop, 150), 90)

	require.Len(t, s.verify(shop).Orders, 100)
}

func TestSaleGoesOnAndLimitsHoldAfterRedisRestartsEmpty(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	shop := s.openHats(100, time.Hour)
	earlier := s.win(shop, 40)

	s.must(fault.RestartRedisEmpty(s.ctx, s.Cluster))

	for _, p := range earlier {
		again := history.Intent{Sale: drop, Shopper: p.Shopper, Key: "second"}
		reply := traffic.Insist(s.ctx, func() history.Reply { return shop.Buy(s.ctx, again, oneHat) })
		require.Equal(t, history.LimitReached, reply.Code)
	}
	require.Len(t, s.rush(shop, 100), 60)
	require.Len(t, s.verify(shop).Orders, 100)
}

func TestRedisRefilledFromALaggingCountSellsExactlyTheStock(t *testing.T) {
	t.Parallel()
	books, findings := sellFromAStaleSnapshot(t, productBinary(t))

	requireNone(t, findings)
	require.Len(t, books.Orders, 2000)
}

// sellFromAStaleSnapshot brings back the tokens of units that are sold.
func sellFromAStaleSnapshot(t *testing.T, binary string) (history.Books, []checker.Finding) {
	t.Helper()
	s := emptyStage(t, binary)
	s.start(s.Roles()...)
	shop := s.openHats(2000, time.Hour)
	s.win(shop, 1)
	s.must(s.RedisClient.Save(s.ctx).Err())
	s.win(shop, 1900)
	s.Redis.Kill()
	s.must(s.Redis.Restart(s.ctx))

	s.rush(shop, 3420)

	s.settle(shop)
	return s.judge(shop)
}

func TestLostRedisRepliesNeitherLoseNorDoubleAUnit(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	shop := s.openHats(300, time.Hour)
	lostReplies, end := s.RedisLinks[0].Snag("eval")
	defer end()

	var won []history.Purchase
	for range 20 {
		won = append(won, s.rush(shop, 20)...)
	}

	require.Positive(t, lostReplies())
	require.Len(t, won, 300)
	require.Len(t, s.verify(shop).Orders, 300)
}

func TestExpiredOrdersReturnTheirStock(t *testing.T) {
	t.Parallel()
	for name, absent := range map[string]func(*stage) []*cluster.Role{
		"by the alarm": func(s *stage) []*cluster.Role { return s.Reconcilers },
		"by the sweep": func(s *stage) []*cluster.Role { return s.Cancellers },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := emptyStage(t, productBinary(t))
			s.start(slices.DeleteFunc(s.Roles(), func(r *cluster.Role) bool { return slices.Contains(absent(s), r) })...)
			shop := s.openHats(20, time.Second)
			s.win(shop, 20)
			s.settle(shop)

			s.win(shop, 20)

			require.Equal(t, map[string]int{history.Cancelled: 40}, tally(s.verify(shop)))
		})
	}
}

func TestCancellationReachedByTwoPathsReturnsStockOnce(t *testing.T) {
	t.Parallel()
	books, findings := cancelByEveryPath(t, productBinary(t))

	requireNone(t, findings)
	require.Equal(t, 60, tally(books)[history.Paid], "the whole stock, and no more")
}

// cancelByEveryPath has shoppers cancel twice just as their orders expire. The
// paid orders leave room to return too much without going above the stock.
func cancelByEveryPath(t *testing.T, binary string) (history.Books, []checker.Finding) {
	t.Helper()
	s := emptyStage(t, binary)
	s.start(s.Roles()...)
	shop := s.openHats(60, 2*time.Second)
	each(s.win(shop, 50), func(_ int, p history.Purchase) { shop.Deliver(s.ctx, shop.Payment(p.Order)) })

	each(s.win(shop, 10), func(i int, p history.Purchase) {
		payBy := shop.AwaitPlaced(s.ctx, p.Shopper, p.Order.ID).Order.PayBy
		sleep.For(s.ctx, time.Until(payBy)+time.Duration(i-5)*10*time.Millisecond)
		cancel := func() {
			traffic.Insist(s.ctx, func() history.Reply { return shop.Cancel(s.ctx, p.Shopper, p.Order.ID) })
		}
		traffic.Together(cancel, cancel)
	})

	s.settle(shop)
	s.must(shop.SellOut(s.ctx))
	s.settle(shop)
	return s.judge(shop)
}
