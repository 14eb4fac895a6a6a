package database

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/seckill/seckill/internal/domain"
)

// Application is a purchase on its way to the admission transaction.
type Application struct {
	Purchase *domain.Purchase
	Sale     domain.SaleKey
	Memory   Memory
}

// Verdict is the answer to an application: an outcome or an error.
type Verdict struct {
	domain.Outcome
	Err error
	// Granted is false for a repeat, which changed nothing.
	Granted bool
	// CartBefore is what a granted purchase found in the cart.
	CartBefore domain.Cart
}

// Reserved reports whether the verdict made a new order.
func (v *Verdict) Reserved() bool { return v.Granted && v.Order != nil }

// BeganCart reports whether the verdict made a new cart.
func (v *Verdict) BeganCart() bool { return v.Granted && v.CartBefore.Empty() && !v.Cart.Empty() }

// Admit is the admission transaction. Under the sales' locks it grants, in order, the purchases that fit,
// and commits their carts, their reservations and an outbox row for each sale. It fills verdicts and returns
// the shelves as it left them. After an error the verdicts mean nothing.
func (db *DB) Admit(ctx context.Context, applications []Application, verdicts []Verdict) (shelves Shelves, err error) {
	var wanted Wanted
	for _, a := range applications {
		wanted.Add(a.Sale, a.Purchase.Lines)
	}
	err = db.transact(ctx, wanted.slices, func(tx *sql.Tx) (err error) {
		if shelves, err = lockShelves(ctx, tx, wanted); err != nil {
			return err
		}
		held, err := lockedHoldings(ctx, tx, shelves, historyNeeded(applications, shelves))
		if err != nil {
			return err
		}
		for i, a := range applications {
			verdicts[i] = judge(a, shelves[a.Sale], held.of(domain.Buyer{Sale: a.Sale, Shopper: a.Purchase.Shopper.ID}))
		}
		var s script
		s.saveGrants(applications, verdicts, held, lockedAt(shelves))
		return s.commit(ctx, tx)
	})
	return shelves, err
}

func historyNeeded(applications []Application, shelves Shelves) (queries []HistoryQuery) {
	for _, a := range applications {
		if shelf := shelves[a.Sale]; shelf != nil {
			if query, needed := HistoryFor(a.Purchase, shelf, a.Memory); needed {
				queries = append(queries, query)
			}
		}
	}
	return queries
}

func judge(a Application, shelf *domain.Shelf, held *domain.Holdings) Verdict {
	if shelf == nil {
		return Verdict{Err: domain.ErrNoSale}
	}
	if repeat, err := shelf.Judge(a.Purchase, *held); repeat != nil || err != nil {
		return Verdict{Outcome: *cmp.Or(repeat, &domain.Outcome{}), Err: err}
	}
	before := held.Cart
	return Verdict{Outcome: shelf.Grant(a.Purchase, held), Granted: true, CartBefore: before}
}

func (s *script) saveGrants(applications []Application, verdicts []Verdict, held holdings, now time.Time) {
	reserved := make([]*domain.Order, 0, len(verdicts))
	reservations, carts := map[domain.SaleKey]int64{}, map[domain.SaleKey]int64{}
	for i, a := range applications {
		if verdict := &verdicts[i]; verdict.Reserved() {
			reserved = append(reserved, verdict.Order)
			reservations[a.Sale]++
		} else if verdict.BeganCart() {
			carts[a.Sale]++
		}
	}
	moves := unitsOf(reserved, take)
	s.saveCarts(held, moves)
	s.moveStock(moves)
	s.countInSales("seq", reservations)
	s.countInSales("cart_seq", carts)
	s.saveReservations(reserved, now)
}

func (s *script) saveReservations(orders []*domain.Order, now time.Time) {
	if len(orders) == 0 {
		return
	}
	// A crowd buys the same thing, so lines are encoded again only when they change.
	var lines []domain.OrderLine
	var encoded []byte
	s.add(`INSERT INTO reservations (id, sale_key, shopper_id, idempotency_key, order_lines, total, from_cart, accepted_at) VALUES ?`,
		repeat(orders, "(?,?,?,?,?,?,?,"+literal(now)+")", ",", func(args []any, o *domain.Order) []any {
			if !slices.Equal(lines, o.Lines) {
				lines, encoded = o.Lines, encodeLines(o.Lines)
			}
			return append(args, string(o.ID), string(o.ID.Sale()), string(o.Shopper), o.IdempotencyKey, encoded, o.Total, o.FromCart)
		}))
	s.add(`INSERT INTO outbox (first_id, last_id, sent_at) VALUES ?`, repeat(domain.RunsOf(orders), "(?,?,"+literal(now)+")", ",", bindRun))
}
