package rehearse

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/seckill/seckill/internal/sleep"
)

const (
	tickEvery  = time.Second
	countEvery = 50 * time.Millisecond
)

// Tick is a rehearsal's state at one moment. The counts are running totals.
type Tick struct {
	Seconds    float64 `json:"seconds"`
	Accepted   int     `json:"accepted"`
	Placed     int     `json:"placed"`
	Refused    int     `json:"refused"`
	Unanswered int     `json:"unanswered"`
	Paid       int     `json:"paid"`
	// Reply covers only the replies since the tick before.
	Reply Latency `json:"reply_latency"`
}

// watcher writes a report's timeline and its count of placed orders.
type watcher struct {
	report   *Report
	tally    *tally
	books    books
	progress func(Tick)
	placed   atomic.Int64
}

// start watches until stop, which takes a last count and returns its error.
// Counting and ticking are apart, so that progress goes on while MySQL hangs.
func (w *watcher) start(ctx context.Context) (stop func() error) {
	watching, cancel := context.WithCancel(ctx)
	var loops sync.WaitGroup
	loops.Go(func() {
		for sleep.For(watching, countEvery) {
			_ = w.count(watching) // The count just falls behind until one succeeds.
		}
	})
	loops.Go(func() {
		for next := w.report.StartedAt.Add(tickEvery); sleep.For(watching, time.Until(next)); next = next.Add(tickEvery) {
			w.tick()
		}
	})
	return func() error {
		cancel()
		loops.Wait()
		defer w.tick()
		return w.count(ctx)
	}
}

func (w *watcher) count(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, RequestTimeout)
	defer cancel()
	placed, err := w.books.placed(ctx)
	if err == nil && placed != w.report.Placed {
		w.report.Placed, w.report.PlacingSeconds = placed, w.report.elapsed()
		w.placed.Store(int64(placed))
	}
	return err
}

// awaitPlaced returns once that many orders are placed, or ctx ends.
func (w *watcher) awaitPlaced(ctx context.Context, orders int) {
	for int(w.placed.Load()) < orders {
		if !sleep.For(ctx, countEvery) {
			return
		}
	}
}

func (w *watcher) tick() {
	sofar := w.tally.total()
	tick := Tick{
		Seconds: w.report.elapsed(), Accepted: sofar.Accepted, Placed: int(w.placed.Load()),
		Refused: sofar.Refused, Unanswered: sofar.Unanswered, Paid: sofar.Paid, Reply: w.tally.takeRecent(),
	}
	w.report.Timeline = append(w.report.Timeline, tick)
	w.progress(tick)
}
