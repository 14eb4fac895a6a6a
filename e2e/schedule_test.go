package e2e

import (
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seckill/seckill/e2e/fault"
	"github.com/seckill/seckill/e2e/history"
	"github.com/seckill/seckill/e2e/traffic"
	"github.com/seckill/seckill/internal/sleep"
)

// storesPerSchedule share the database, the topics and the roles' batches.
const storesPerSchedule = 2

// outcome is what one schedule did.
type outcome struct {
	fired     map[string]bool
	histories []history.History
	books     []history.Books
}

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

// play has faults strike while at least so many shoppers come, and verifies every store.
func play(t *testing.T, rng *rand.Rand, faults []fault.Fault, shoppers int) outcome {
	t.Helper()
	steps := fault.Schedule(rng, faults)
	t.Log(steps)
	s := newStage(t)

	var (
		shops          []*traffic.Shop
		crowds, blows  sync.WaitGroup
		mended         = make(chan struct{})
		fired, strikes = make([]bool, len(steps)), make([]error, len(steps))
	)
	for range storesPerSchedule {
		shops = append(shops, s.open(traffic.Catalogue(rng)...))
	}
	for _, shop := range shops {
		crowdRng := seeded(rng.Uint64())
		crowds.Go(func() { shop.Crowd(s.ctx, crowdRng, shoppers/len(shops), mended) })
	}
	for i, step := range steps {
		blows.Go(func() {
			sleep.For(s.ctx, step.After)
			scene := fault.Scene{Cluster: s.Cluster, Rng: seeded(step.Seed), Hold: step.Hold, SkewedBinary: skewed}
			fired[i], strikes[i] = step.Strike(s.ctx, scene)
		})
	}
	blows.Wait()
	close(mended)
	defer crowds.Wait()
	defer s.cancel() // After a failure, shoppers may be insisting in vain.

	result := outcome{fired: map[string]bool{}}
	for i, step := range steps {
		result.fired[step.Name] = fired[i]
		require.NoError(t, strikes[i], step.Name)
	}
	s.await(&crowds)
	for _, shop := range shops {
		s.settle(shop)
		crowds.Go(func() { assert.NoError(t, shop.SellOut(s.ctx)) })
	}
	s.await(&crowds)
	for _, shop := range shops {
		result.books = append(result.books, s.verify(shop))
		result.histories = append(result.histories, shop.History())
	}
	return result
}

// await fails if the shoppers are still waiting for answers long after the faults.
func (s *stage) await(shoppers *sync.WaitGroup) {
	s.t.Helper()
	giveUp := time.AfterFunc(settleTimeout, s.cancel)
	shoppers.Wait()
	require.True(s.t, giveUp.Stop(), "shoppers had no answer, or no placed order, after %v", settleTimeout)
}

// These sample each family of faults but the skewed clock, whose build is slow.
func TestPromisesHoldUnderCombinedFaults(t *testing.T) {
	t.Parallel()
	for i, names := range [][]string{
		{"gateway-killed-after-admit-commit", "worker-killed-before-offset-commit", "redis-flushed", "messages-repeated"},
		{"gateway-frozen-after-pop", "canceller-killed-before-token-return", "mysql-cut-during-commit", "redis-old-snapshot"},
		{"gateway-killed-after-produce", "order-topic-deleted", "mysql-deadlocks", "reconciler-killed"},
		{"mysql-read-only", "redis-out-of-memory", "rebalances", "messages-unreadable"},
		{"worker-frozen", "redis-cut-from-a-gateway", "reconciler-killed-before-token-return", "poison-rows"},
	} {
		t.Run(strings.Join(names, "+"), func(t *testing.T) {
			t.Parallel()
			faults, err := fault.Named(names...)
			require.NoError(t, err)

			result := play(t, seeded(uint64(i)), faults, 2000)

			for _, name := range names {
				assert.True(t, result.fired[name], "%s never fired", name)
			}
		})
	}
}
