package orders

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/seckill/seckill/internal/batch"
	"github.com/seckill/seckill/internal/database"
	"github.com/seckill/seckill/internal/domain"
)

// Get reads the shopper's order as it is now.
func (s *Service) Get(ref Ref) (*domain.Order, error) {
	if !ref.Order.MayBeOf(ref.Store) {
		return nil, domain.ErrNoOrder
	}
	got, err := inLane(s, ref.Store, func(l *lane) (result, error) { return l.reads.Do(ref.Order, 1) })
	if err = cmp.Or(err, got.err); err != nil || !ref.owns(got.order) {
		return nil, cmp.Or[error](err, domain.ErrNoOrder)
	}
	// The projection's copy is shared.
	return new(*got.order), nil
}

// List reads a page of the shopper's orders in a store, newest first.
func (s *Service) List(ctx context.Context, store domain.StoreID, shopper domain.ShopperID, cursor domain.Cursor) (page domain.Page[*domain.Order], err error) {
	db, err := s.backend.Shards.Of(store)
	if err != nil {
		return page, err
	}
	return db.ListOrders(ctx, store, shopper, cursor)
}

const (
	// statusPace keeps a trickle of polls from costing MySQL a read each.
	statusPace, statusEnough = 6 * time.Millisecond, 64
	// The projection holds orders of this many lines in all: some 70 MB.
	maxRememberedLines = 150_000
	maxFollowedSales   = 20_000
	// Beyond this many changes, forgetting a sale's orders is cheaper than following them.
	maxChangesBehind = 200
)

// statuses is the projection that shoppers poll: the placed orders that were asked for lately.
//
// Before it answers a batch it asks MySQL which orders have changed, and forgets those. So a
// status is never stale and never goes backwards, whichever gateway answers, while MySQL works
// once per change and not once per poll. A copy kept in Redis could promise neither after a failover.
// Its queue runs one batch at a time, so it needs no lock.
type statuses struct {
	db     *database.DB
	orders *otter.Cache[domain.OrderID, remembered]
	sales  *otter.Cache[domain.SaleKey, *followed]
}

// followed is an unbroken reading of a sale's changes. Orders remembered under another are void.
type followed struct{ through int64 }

type remembered struct {
	order *domain.Order
	under *followed
}

func newStatusReads(db *database.DB) *batch.Queue[domain.OrderID, result] {
	s := &statuses{
		db:    db,
		sales: otter.Must(&otter.Options[domain.SaleKey, *followed]{MaximumSize: maxFollowedSales}),
		orders: otter.Must(&otter.Options[domain.OrderID, remembered]{
			MaximumWeight: maxRememberedLines,
			Weigher:       func(_ domain.OrderID, r remembered) uint32 { return uint32(len(r.order.Lines)) },
		}),
	}
	return batch.New(batch.Limits{Name: "status_read", Pace: statusPace, Enough: statusEnough}, s.read)
}

func (s *statuses) read(ctx context.Context, ids []domain.OrderID, out []result) error {
	sales := map[domain.SaleKey]*followed{}
	for _, id := range ids {
		sales[id.Sale()] = nil
	}
	if err := s.catchUp(ctx, sales); err != nil {
		return err
	}
	var missing []domain.OrderID
	var askers []int
	for i, id := range ids {
		if known, found := s.orders.GetIfPresent(id); found && known.under == sales[id.Sale()] {
			out[i].order = known.order
		} else if sales[id.Sale()] != nil {
			missing, askers = append(missing, id), append(askers, i)
		}
	}
	return batch.Isolate(len(missing), func(from, to int) error {
		orders, err := s.db.ReadOrders(ctx, missing[from:to])
		for id, order := range orders {
			// Placing an order takes no sale's lock, so it is not among the changes.
			if order.Status != domain.Queued {
				s.orders.Set(id, remembered{order: order, under: sales[id.Sale()]})
			}
		}
		for i := from; i < to; i++ {
			out[askers[i]].order = orders[missing[i]]
		}
		return err
	}, database.RowCanCause, func(i int, err error) { out[askers[i]].err = err })
}

// catchUp forgets the sales' changed orders, and fills in sales for those that exist.
func (s *statuses) catchUp(ctx context.Context, sales map[domain.SaleKey]*followed) error {
	counts, err := s.db.CountChanges(ctx, slices.Collect(maps.Keys(sales)))
	if err != nil {
		return err
	}
	var behind []database.SeqRange
	for key, count := range counts {
		known, _ := s.sales.GetIfPresent(key)
		if sales[key] = known; known != nil && count > known.through && count-known.through <= maxChangesBehind {
			behind = append(behind, database.SeqRange{Sale: key, After: known.through, Through: count})
		}
	}
	changes, err := s.db.ReadChanges(ctx, behind)
	if err != nil {
		return err
	}
	for _, change := range changes {
		for id := range strings.FieldsSeq(change.Orders) {
			s.orders.Invalidate(domain.OrderID(id))
		}
		sales[change.Sale].through++
	}
	for key, count := range counts {
		if sales[key] == nil || sales[key].through != count {
			sales[key] = &followed{through: count}
			s.sales.Set(key, sales[key])
		}
	}
	return nil
}
