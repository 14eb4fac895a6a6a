package catalog

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/seckill/seckill/internal/batch"
	"github.com/seckill/seckill/internal/database"
	"github.com/seckill/seckill/internal/domain"
)

const (
	pollPace = 2 * time.Millisecond
	// Reading every id of a large database takes longer than a poll may.
	fullReadTimeout = 30 * time.Second
	shopperPatience = 3 * time.Second

	// The budget of fresh checks that unknown ids can force: plenty for
	// people and deployments, and nothing that a flood can make MySQL feel.
	checksPerSecond, checksAtOnce = 1, 30
)

var errNoAnswer = errors.New("MySQL does not answer for the catalogue")

// feed follows the changes of one database's stores and sales, with one statement a poll.
type feed struct {
	shards *database.Shards
	db     *database.DB
	forget func(key)

	polls    *batch.Queue[struct{}, struct{}]
	recounts *batch.Queue[*listing, struct{}]
	loads    *semaphore.Weighted
	checks   *rate.Limiter
	// earned counts the free checks that finding changes has earned, so that only junk spends the budget.
	earned atomic.Int64
	// checking is set once a miss has paid for the next poll. Other misses share that poll for nothing.
	checking atomic.Bool

	view                atomic.Pointer[view]
	freshness           freshness
	changedAt, failedAt atomic.Int64
}

// view is what the latest poll found.
type view struct {
	version int64
	// era goes up when nothing remembered can be trusted: the database was restored, or its clock set back.
	// No two feeds have the same, as a store can move between them.
	era int
	// holding is the database's slices as known before the poll. The view may lack stores that came after.
	holding database.Holding
	clock   clock
	known   *known
}

func newFeed(shards *database.Shards, db *database.DB, forget func(key)) *feed {
	f := &feed{shards: shards, db: db, forget: forget, loads: semaphore.NewWeighted(maxLoads), checks: rate.NewLimiter(checksPerSecond, checksAtOnce)}
	f.view.Store(&view{era: db.Index, known: newKnown(nil)})
	f.polls = batch.New(batch.Limits{Name: "catalog_poll", Pace: pollPace}, func(ctx context.Context, _, _ []struct{}) error {
		err := f.poll(ctx)
		if err != nil {
			f.failedAt.Store(int64(now()))
		}
		return err
	})
	f.recounts = batch.New(batch.Limits{Name: "catalog_recount", Pace: recountPace}, f.recount)
	return f
}

// fresh reports whether the view is under a second old, and keeps it so while it is in use.
func (f *feed) fresh() bool {
	at := now()
	usable := f.freshness.usable(at, instant(f.changedAt.Load())) && f.view.Load().holding == f.db.Holding()
	if (usable || f.failedWithin(maxAge)) && f.freshness.due(at) {
		f.polls.Offer(struct{}{}, 0)
	}
	return usable
}

// failedWithin reports whether MySQL has failed to answer so lately, and not answered since.
func (f *feed) failedWithin(age instant) bool {
	failedAt := f.failedAt.Load()
	return now()-instant(failedAt) < age && failedAt > f.freshness.readAt.Load()
}

// admits is false for an id that is certainly unknown: now if the budget
// allows a fresh check, and otherwise less than a second ago.
func (f *feed) admits(exists func(*view) bool) (bool, error) {
	fresh := f.fresh()
	if fresh && exists(f.view.Load()) {
		return true, nil
	}
	if fresh && !f.mayCheck() {
		return false, nil
	}
	err := f.await()
	return exists(f.view.Load()), err
}

// await waits for a poll that begins after the call. Waiters weigh nothing, so any crowd shares one.
// A shopper must hear 503 soon from a stalled database, and at once from one that just failed.
func (f *feed) await() error {
	if f.failedWithin(shopperPatience + time.Second) {
		f.polls.Offer(struct{}{}, 0)
		return errNoAnswer
	}
	_, err := f.polls.DoWithin(shopperPatience, struct{}{}, 0)
	if errors.Is(err, batch.ErrLate) {
		f.failedAt.Store(int64(now()))
		return errNoAnswer
	}
	return err
}

// serves fails unless the store is this database's. Only then is the database the ground for a 404.
func (f *feed) serves(store domain.StoreID) error {
	db, err := f.shards.Owner(store.Slice())
	if err == nil && db != f.db {
		return database.ErrRerouted
	}
	return err
}

// mayCheck reports whether the budget covers the next poll. The caller must then ask for it.
func (f *feed) mayCheck() bool {
	if f.checking.Load() {
		return true
	}
	earned := f.earned.Load()
	allowed := earned > 0 && f.earned.CompareAndSwap(earned, earned-1) || f.checks.Allow()
	if allowed {
		f.checking.Store(true)
	}
	return allowed
}

func (f *feed) poll(ctx context.Context) error {
	f.checking.Store(false)
	began, last, holding := now(), f.view.Load(), f.db.Holding()
	changes, err := f.read(ctx, last.version)
	if err != nil {
		return err
	}
	next := &view{version: changes.Version, era: last.era, holding: holding, known: last.known}
	var setBack bool
	next.clock, setBack = last.clock.adjusted(changes)
	if setBack || changes.Version < last.version {
		next.era += len(f.shards.All())
	}
	if next.known, err = f.learn(ctx, last, changes, next.era != last.era); err != nil {
		return err
	}
	if last.version != 0 {
		f.earned.Store(min(f.earned.Load()+int64(len(changes.Changed)), checksAtOnce))
	}
	for _, ref := range changes.Changed {
		f.forget(key{ref, last.era})
	}
	f.view.Store(next)
	f.freshness.confirm(began)
	return nil
}

// learn adds the changed ids to the filter, or builds a new one if it is full or void.
func (f *feed) learn(ctx context.Context, last *view, changes database.CatalogChanges, void bool) (*known, error) {
	if last.version == 0 {
		return newKnown(changes.Changed), nil
	}
	if last.known.add(changes.Changed); last.known.room >= 0 && !void {
		return last.known, nil
	}
	all, err := f.read(ctx, 0)
	return newKnown(all.Changed), err
}

func (f *feed) read(ctx context.Context, after int64) (database.CatalogChanges, error) {
	if after == 0 {
		var cancel func()
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), fullReadTimeout)
		defer cancel()
	}
	return f.db.ReadCatalogChanges(ctx, after)
}
