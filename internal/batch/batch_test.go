package batch_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seckill/seckill/internal/batch"
)

// These tests run on synctest's clock, so no real time passes.

func TestCallsThatArriveDuringABatchFormTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var sizes []int
		q := batch.New(batch.Limits{Size: 4, Depth: 2}, func(_ context.Context, in, out []int) error {
			sizes = append(sizes, len(in))
			time.Sleep(time.Millisecond)
			copy(out, in)
			return nil
		})
		var callers sync.WaitGroup
		for i := range 9 {
			callers.Go(func() {
				got, err := q.Do(i, 1)
				assert.NoError(t, err)
				assert.Equal(t, i, got)
			})
			synctest.Wait()
		}

		_, err := q.Do(9, 1)

		require.ErrorIs(t, err, batch.ErrOverloaded)
		callers.Wait()
		require.Equal(t, []int{1, 4, 4}, sizes)
	})
}

func TestHungServerShedsThoseWaitingBehindIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := batch.New(batch.Limits{}, func(ctx context.Context, _, _ []int) error {
			<-ctx.Done()
			return ctx.Err()
		})
		q.Offer(1, 1)
		synctest.Wait()

		_, err := q.Do(2, 1)

		require.ErrorIs(t, err, batch.ErrOverloaded)
	})
}

func TestPaceBoundsRunsWhateverTheCrowd(t *testing.T) {
	for _, crowd := range []int{10, 500} {
		synctest.Test(t, func(t *testing.T) {
			runs := 0
			q := batch.New(batch.Limits{Pace: 10 * time.Millisecond}, func(context.Context, []int, []int) error { runs++; return nil })
			for range 100 {
				for range crowd / 10 {
					q.Offer(0, 1)
				}
				time.Sleep(time.Millisecond)
			}
			q.Drain()

			require.InDelta(t, 11, runs, 1)
		})
	}
}

func TestBatchThatIsLargeEnoughDoesNotKeepThePace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		var began []time.Duration
		q := batch.New(batch.Limits{Pace: time.Second, Enough: 3}, func(context.Context, []int, []int) error {
			began = append(began, time.Since(start))
			return nil
		})
		for range 5 {
			q.Offer(0, 1)
			time.Sleep(time.Millisecond)
		}
		q.Drain()

		require.Equal(t, []time.Duration{0, 3 * time.Millisecond, time.Second + 3*time.Millisecond}, began)
	})
}

func TestCallOutlastsItsImpatientCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		finished := 0
		q := batch.New(batch.Limits{}, func(_ context.Context, in, out []int) error {
			time.Sleep(time.Second)
			finished += copy(out, in)
			return nil
		})

		_, err := q.DoWithin(time.Millisecond, 1, 1)
		require.ErrorIs(t, err, batch.ErrLate)
		got, err := q.DoWithin(time.Minute, 2, 1)

		require.NoError(t, err)
		require.Equal(t, []int{2, 2}, []int{got, finished})
	})
}

func TestIsolateRejectsOnlyTheBadEntries(t *testing.T) {
	errBad, errOutage := errors.New("bad entry"), errors.New("outage")
	isBad := func(err error) bool { return errors.Is(err, errBad) }
	entries := []int{1, -2, 3, 4, 5, -6, 7}
	var done, rejected []int

	err := batch.Isolate(len(entries), func(from, to int) error {
		if slices.Min(entries[from:to]) < 0 {
			return errBad
		}
		done = append(done, entries[from:to]...)
		return nil
	}, isBad, func(i int, _ error) { rejected = append(rejected, entries[i]) })

	require.NoError(t, err)
	require.Equal(t, []int{1, 3, 4, 5, 7}, done)
	require.Equal(t, []int{-2, -6}, rejected)
	require.ErrorIs(t, batch.Isolate(5, func(int, int) error { return errOutage }, isBad, nil), errOutage)
}

func TestSetPaceAppliesToTheNextBatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var starts []time.Time
		q := batch.New(batch.Limits{Pace: time.Second}, func(context.Context, []int, []int) error {
			starts = append(starts, time.Now())
			return nil
		})
		q.Offer(1, 1)
		q.Drain()

		q.SetPace(time.Millisecond)
		q.Offer(2, 1)
		q.Drain()

		require.Equal(t, []time.Time{starts[0], starts[0].Add(time.Millisecond)}, starts)
	})
}
