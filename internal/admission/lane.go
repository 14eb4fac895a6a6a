package admission

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/seckill/seckill/internal/batch"
	"github.com/seckill/seckill/internal/broker"
	"github.com/seckill/seckill/internal/database"
	"github.com/seckill/seckill/internal/domain"
	"github.com/seckill/seckill/internal/failpoint"
	"github.com/seckill/seckill/internal/milestone"
)

const (
	// readPace keeps MySQL's work for refusals the same whatever the size of the crowd.
	readPace = 1500 * time.Microsecond
	// admitPace keeps a moderate crowd from spending every core on transactions of a few orders.
	admitPace, admitEnough = 7 * time.Millisecond, 100
	// A read costs by its distinct items, and a crowd wants the same few.
	readBatchLines = 10_000
	readDepth      = 4
)

type request struct {
	purchase *domain.Purchase
	sale     *sale
}

// lane is one database's queues. Its stores share each read and each transaction.
type lane struct {
	db     *database.DB
	broker *broker.Broker

	reads      *batch.Queue[request, *domain.Shelf]
	lookups    *batch.Queue[database.HistoryQuery, lookup]
	admissions *batch.Queue[request, database.Verdict]
}

type lookup struct {
	held domain.Holdings
	err  error
}

func newLane(db *database.DB, b *broker.Broker) *lane {
	l := &lane{db: db, broker: b}
	l.reads = batch.New(batch.Limits{Name: "shelf_read", Size: readBatchLines, Depth: readDepth, Pace: readPace}, l.read)
	l.lookups = batch.New(batch.Limits{Name: "history_read"}, l.lookUp)
	l.admissions = batch.New(batch.Limits{Name: "admit", Pace: admitPace, Enough: admitEnough}, l.admit)
	return l
}

// look reads a purchase's shelf and holdings without locks, in reads that began after the call. The shelf's
// sequence numbers cover its free counts, so a shopper who took any of those units is always looked up.
func (l *lane) look(r request) (*domain.Shelf, domain.Holdings, error) {
	var found lookup
	shelf, err := l.reads.Do(r, max(1, len(r.purchase.Lines)))
	if err != nil || shelf == nil {
		return nil, found.held, cmp.Or[error](err, domain.ErrNoSale)
	}
	if query, needed := database.HistoryFor(r.purchase, shelf, r.sale); needed {
		found, err = l.lookups.Do(query, 1)
	}
	if found.held.Cart.Overdue(shelf.Now) {
		found.held.Cart = domain.Cart{}
	}
	return shelf, found.held, cmp.Or(err, found.err)
}

func (l *lane) read(ctx context.Context, requests []request, out []*domain.Shelf) error {
	var wanted database.Wanted
	for _, r := range requests {
		wanted.Add(r.sale.key, r.purchase.Lines)
	}
	shelves, err := l.db.ReadShelves(ctx, wanted)
	if err != nil {
		return err
	}
	// An admission that began in time may still be committing, and its repeat must not hear "ended".
	if sales := justEnded(requests, shelves); len(sales) > 0 {
		if err := l.db.AwaitWriters(ctx, sales); err != nil {
			return err
		}
		if shelves, err = l.db.ReadShelves(ctx, wanted); err != nil {
			return err
		}
	}
	for i, r := range requests {
		out[i] = shelves[r.sale.key]
	}
	return l.catchUp(ctx, remember(requests, shelves), shelves)
}

func justEnded(requests []request, shelves database.Shelves) (sales []domain.SaleKey) {
	for _, r := range requests {
		if shelf := shelves[r.sale.key]; shelf != nil && shelf.HasEnded() && !r.sale.knownToHaveEnded() {
			sales = append(sales, shelf.Key)
		}
	}
	slices.Sort(sales)
	return slices.Compact(sales)
}

// remember hands each of the requests' sales its shelf, and returns the sales that have one.
func remember(requests []request, shelves database.Shelves) map[domain.SaleKey]*sale {
	sales := make(map[domain.SaleKey]*sale, len(shelves))
	for _, r := range requests {
		if shelf := shelves[r.sale.key]; shelf != nil && sales[r.sale.key] == nil {
			sales[r.sale.key] = r.sale
			r.sale.remember(shelf)
		}
	}
	return sales
}

func (l *lane) lookUp(ctx context.Context, queries []database.HistoryQuery, out []lookup) error {
	return batch.Isolate(len(queries), func(from, to int) error {
		history, err := l.db.ReadHistory(ctx, queries[from:to])
		for i := from; i < to; i++ {
			out[i].held = *history[queries[i].Buyer]
		}
		return err
	}, database.RowCanCause, func(i int, err error) { out[i].err = err })
}

func (l *lane) admit(ctx context.Context, requests []request, verdicts []database.Verdict) error {
	applications := make([]database.Application, len(requests))
	for i, r := range requests {
		applications[i] = database.Application{Purchase: r.purchase, Sale: r.sale.key, Memory: r.sale}
	}
	return batch.Isolate(len(requests), func(from, to int) error {
		shelves, err := l.db.Admit(ctx, applications[from:to], verdicts[from:to])
		if err == nil {
			failpoint.Pass(failpoint.AfterAdmitCommit)
			l.announce(requests[from:to], verdicts[from:to])
			remember(requests[from:to], shelves)
		}
		return err
	}, database.RowCanCause, func(i int, err error) { verdicts[i] = database.Verdict{Err: err} })
}

// announce emits the new orders, and alarms for the new carts. The reply does not wait
// for Kafka: the outbox row and the sweep are the guarantees.
func (l *lane) announce(requests []request, verdicts []database.Verdict) {
	reserved := make([]*domain.Order, 0, len(verdicts))
	alarms := map[time.Time]domain.StoreID{}
	for i, r := range requests {
		if verdict := &verdicts[i]; verdict.Reserved() {
			r.sale.buyers.add(r.purchase.Shopper.ID, verdict.Order.ID.Seq())
			reserved = append(reserved, verdict.Order)
		} else if verdict.BeganCart() {
			r.sale.cartHolders.add(r.purchase.Shopper.ID, verdict.Cart.Seq)
			alarms[*verdict.Cart.ExpiresAt] = r.purchase.SaleRef.Store
		}
	}
	milestone.Accepted.Passed(reserved)
	l.broker.EmitOrders(reserved)
	l.broker.EmitAlarms(alarms)
}
