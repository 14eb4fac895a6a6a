//go:build soak

package e2e

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/seckill/seckill/e2e/traffic"
	"github.com/seckill/seckill/internal/sleep"
)

// These tests measure time, so each runs alone.

// trickle has a newcomer try for a hat every 10 ms, until stop.
func (s *stage) trickle(shop *traffic.Shop) (stop func()) {
	ctx, cancel := context.WithCancel(s.ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for sleep.For(ctx, 10*time.Millisecond) {
			shop.Buy(s.ctx, shop.Newcomer(drop), oneHat)
		}
	}()
	return func() {
		cancel()
		<-stopped
	}
}

// timeToSell is how long after an event every gateway has sold a hat again.
func (s *stage) timeToSell(shop *traffic.Shop, event time.Time) time.Duration {
	defer shop.Route(nil)
	for _, gateway := range s.Gateways {
		shop.Route(gateway)
		s.win(shop, 1)
	}
	return time.Since(event)
}

func TestSoakSellingResumesSoonAfterARedisFlush(t *testing.T) {
	s := newStage(t)
	shop := s.openHats(100_000, time.Hour)
	stop := s.trickle(shop)
	defer stop()
	var took []time.Duration
	for range 5 {
		s.win(shop, 100)
		s.must(s.RedisClient.FlushAll(s.ctx).Err())
		took = append(took, s.timeToSell(shop, time.Now()))
	}
	stop()

	t.Logf("both gateways sold again after %v", took)
	require.Less(t, slices.Max(took), 2*time.Second)
	s.verify(shop)
}

func TestSoakSellingResumesSoonAfterMySQLReturns(t *testing.T) {
	s := newStage(t)
	shop := s.openHats(100_000, time.Hour)
	stop := s.trickle(shop)
	defer stop()
	var took []time.Duration
	// The longer outage lets any backoff grow.
	for _, down := range []time.Duration{0, 15 * time.Second} {
		s.win(shop, 100)
		s.MySQL.Kill()
		time.Sleep(down)
		s.must(s.MySQL.Restart(s.ctx))
		took = append(took, s.timeToSell(shop, time.Now()))
	}
	stop()

	t.Logf("both gateways sold again after %v", took)
	require.Less(t, slices.Max(took), 5*time.Second)
	s.verify(shop)
}

// Each worker dies in turn. With this many stores, both own the partition of some.
func TestSoakOrdersFlowSoonAfterAWorkersDeath(t *testing.T) {
	s := newStage(t)
	shops := make([]*traffic.Shop, 12)
	for i := range shops {
		shops[i] = s.openHats(100, time.Hour)
	}
	var took []time.Duration
	for _, worker := range s.Workers {
		s.must(s.Broker.AwaitMembers(s.ctx, s.WorkerGroup(), len(s.Workers)))

		s.kill(worker)
		died := time.Now()
		for _, shop := range shops {
			s.win(shop, 5)
		}
		for _, shop := range shops {
			s.settle(shop)
		}

		took = append(took, time.Since(died))
		s.start(worker)
	}

	t.Logf("every store's orders were placed after %v", took)
	require.Less(t, slices.Max(took), 15*time.Second)
	for _, shop := range shops {
		require.Len(t, s.verify(shop).Orders, 5*len(s.Workers))
	}
}
