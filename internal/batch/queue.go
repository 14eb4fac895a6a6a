// Package batch turns many concurrent calls into few large ones.
package batch

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/seckill/seckill/internal/metrics"
)

// ErrOverloaded means that the call was shed and never ran.
var ErrOverloaded = errors.New("too many requests are waiting")

// ErrLate means that the caller stopped waiting.
var ErrLate = errors.New("no answer came in time")

// Limits bound a queue. Zero fields take the defaults.
type Limits struct {
	// Name is the queue's label in the metrics.
	Name string
	// Size is the weight at which a batch takes no more calls.
	Size int
	// Depth is how many batches may wait. Further calls are shed at once.
	Depth int
	// Pace is the least time from the start of one batch to that of the next, unless that has Enough.
	Pace time.Duration
	// Enough is the weight at which a batch is worth its cost, and need not keep the pace. The default is Size.
	Enough int
	// Timeout bounds one run.
	Timeout time.Duration
}

const (
	// A thousand rows keep a statement far below any packet limit, and a lock short.
	defaultSize = 1000
	// Sixteen batches are about a second of the slowest queue's work.
	defaultDepth   = 16
	defaultTimeout = 3 * time.Second
	// A batch that has waited this long is shed: its callers have likely given up.
	maxWait = 2 * time.Second
)

// Run handles one batch. It fills out[i] for in[i], or fails the whole batch.
type Run[In, Out any] func(ctx context.Context, in []In, out []Out) error

// Queue runs one batch at a time. Calls that arrive meanwhile form the next, so a lone
// call leaves at once, and every call is served by a run that began after it arrived.
// An idle queue has no goroutine.
type Queue[In, Out any] struct {
	limits Limits
	run    Run[In, Out]
	meter  metrics.Queue

	mu        sync.Mutex
	waiting   []*group[In, Out]
	running   bool
	lastStart time.Time
	idle      *sync.Cond
	// resting is the timer that ends the pause before the next batch.
	resting *time.Timer
}

type group[In, Out any] struct {
	in     []In
	out    []Out
	err    error
	weight int
	opened time.Time
	done   chan struct{}
}

// New makes a queue.
func New[In, Out any](limits Limits, run Run[In, Out]) *Queue[In, Out] {
	limits.Size = cmp.Or(limits.Size, defaultSize)
	limits.Enough = cmp.Or(limits.Enough, limits.Size)
	limits.Depth = cmp.Or(limits.Depth, defaultDepth)
	limits.Timeout = cmp.Or(limits.Timeout, defaultTimeout)
	q := &Queue[In, Out]{limits: limits, run: run, meter: metrics.NewQueue(cmp.Or(limits.Name, "other"))}
	q.idle = sync.NewCond(&q.mu)
	return q
}

// Do adds a call of the given weight and waits for its batch. It takes no context:
// the wait is bounded, and one caller leaving must not stop a batch that others share.
func (q *Queue[In, Out]) Do(in In, weight int) (out Out, err error) {
	g, i := q.add(in, weight)
	if g == nil {
		return out, ErrOverloaded
	}
	<-g.done
	return g.result(i)
}

// DoWithin is Do for a caller who cannot wait as long as a run may take. After ErrLate the call still runs.
func (q *Queue[In, Out]) DoWithin(patience time.Duration, in In, weight int) (out Out, err error) {
	g, i := q.add(in, weight)
	if g == nil {
		return out, ErrOverloaded
	}
	select {
	case <-g.done:
		return g.result(i)
	case <-time.After(patience):
		return out, ErrLate
	}
}

func (g *group[In, Out]) result(i int) (out Out, err error) {
	if g.err != nil {
		return out, g.err
	}
	return g.out[i], nil
}

// Offer adds a call without waiting. It is for work that something else repeats if it is shed.
func (q *Queue[In, Out]) Offer(in In, weight int) { q.add(in, weight) }

// SetPace replaces the limits' Pace, for a queue whose batches differ in what they gain by waiting.
func (q *Queue[In, Out]) SetPace(pace time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.limits.Pace = pace
}

// Drain waits until nothing is queued or running.
func (q *Queue[In, Out]) Drain() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.running {
		q.idle.Wait()
	}
}

func (q *Queue[In, Out]) add(in In, weight int) (*group[In, Out], int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if n := len(q.waiting); n == 0 || q.waiting[n-1].weight >= q.limits.Size {
		if n == q.limits.Depth {
			q.meter.Shed.Inc()
			return nil, 0
		}
		q.waiting = append(q.waiting, &group[In, Out]{opened: time.Now(), done: make(chan struct{})})
	}
	g := q.waiting[len(q.waiting)-1]
	g.in = append(g.in, in)
	if g.weight += weight; g.weight >= q.limits.Enough && q.resting != nil {
		q.resting.Reset(0)
		q.resting = nil
	}
	if !q.running {
		q.running = true
		go q.work()
	}
	return g, len(g.in) - 1
}

func (q *Queue[In, Out]) work() {
	for g := q.next(); g != nil; g = q.next() {
		g.err = q.serve(g)
		close(g.done)
	}
}

func (q *Queue[In, Out]) next() *group[In, Out] {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) == 0 {
		q.running = false
		q.idle.Broadcast()
		return nil
	}
	if rest := q.limits.Pace - time.Since(q.lastStart); rest > 0 && q.waiting[0].weight < q.limits.Enough {
		timer := time.NewTimer(rest)
		q.resting = timer
		q.mu.Unlock()
		<-timer.C
		q.mu.Lock()
		q.resting = nil
	}
	g := q.waiting[0]
	q.waiting[0] = nil
	q.waiting, q.lastStart = q.waiting[1:], time.Now()
	return g
}

func (q *Queue[In, Out]) serve(g *group[In, Out]) error {
	began := time.Now()
	waited := began.Sub(g.opened)
	q.meter.WaitSeconds.Observe(waited.Seconds())
	if waited > maxWait {
		q.meter.Shed.Add(float64(len(g.in)))
		return ErrOverloaded
	}
	ctx, cancel := context.WithTimeout(context.Background(), q.limits.Timeout)
	defer cancel()
	g.out = make([]Out, len(g.in))
	err := q.run(ctx, g.in, g.out)
	q.meter.Size.Observe(float64(g.weight))
	q.meter.RunSeconds.Observe(time.Since(began).Seconds())
	if err != nil {
		q.meter.Failures.Inc()
	}
	return err
}
