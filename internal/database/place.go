package database

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/seckill/seckill/internal/domain"
)

// Reserved are reservations, in id order, and their sales' payment windows.
type Reserved struct {
	Orders  []*domain.Order
	windows map[domain.SaleKey]time.Duration
}

// Part is some of the reservations.
func (r Reserved) Part(from, to int) Reserved {
	return Reserved{Orders: r.Orders[from:to], windows: r.windows}
}

// ReadReserved reads the runs' reservations as queued orders, though some may be placed by now.
// Orders are made from these rows alone, so a stray or altered message can do no harm.
func (db *DB) ReadReserved(ctx context.Context, runs []domain.Run) (Reserved, error) {
	reserved := Reserved{windows: map[domain.SaleKey]time.Duration{}}
	models := map[domain.SaleKey]domain.Order{}
	sales := make([]domain.SaleKey, len(runs))
	for i, run := range runs {
		sales[i] = run.First.Sale()
	}
	var s script
	s.read(func(rows *sql.Rows) error {
		var key string
		var window int64
		o := domain.Order{Status: domain.Queued}
		err := rows.Scan(&key, (*string)(&o.Store), (*string)(&o.Sale), &o.Currency, &window)
		models[domain.SaleKey(key)], reserved.windows[domain.SaleKey(key)] = o, time.Duration(window)*time.Millisecond
		return err
	}, `SELECT sale_key, store_id, id, currency, pay_window_ms FROM sales FORCE INDEX (PRIMARY) WHERE sale_key IN (?)`, list(sales))
	var lines linesDecoder
	s.read(func(rows *sql.Rows) error {
		var id, shopper, encoded sql.RawBytes
		var total int64
		if err := rows.Scan(&id, &shopper, &encoded, &total); err != nil {
			return err
		}
		o := models[domain.OrderID(id).Sale()]
		o.ID, o.Shopper, o.Lines, o.Total = domain.OrderID(id), domain.ShopperID(shopper), lines.decode(encoded), total
		reserved.Orders = append(reserved.Orders, &o)
		return nil
	}, `SELECT r.id, r.shopper_id, r.order_lines, r.total FROM reservations r FORCE INDEX (PRIMARY) WHERE ? ORDER BY r.id`, inRuns(runs))
	err := s.query(ctx, db.about(of(sales...)))
	return reserved, err
}

// linesDecoder decodes again only when the text changes, as a crowd buys the same thing.
type linesDecoder struct {
	encoded []byte
	lines   []domain.OrderLine
}

// decode gives no lines for text that cannot be read, so that one such row fails no other.
func (d *linesDecoder) decode(encoded []byte) []domain.OrderLine {
	if !bytes.Equal(encoded, d.encoded) {
		d.encoded, d.lines = append(d.encoded[:0], encoded...), nil
		if decodeLines(encoded, &d.lines) != nil {
			d.lines = nil
		}
	}
	return d.lines
}

// Place makes orders of the reservations, in one transaction, and returns those it placed.
// One that is placed or abandoned already stays as it is.
//
// That is rare, so it writes first and lets the dedup key stop it. Only then does it look up which are still queued.
func (db *DB) Place(ctx context.Context, reserved Reserved) ([]*domain.Order, error) {
	for len(reserved.Orders) > 0 {
		err := db.transact(ctx, ofEach(reserved.Orders, idOf), func(tx *sql.Tx) error { return place(ctx, tx, reserved) })
		if !isServerError(err, errDuplicateKey) {
			if err != nil {
				return nil, err
			}
			break
		}
		queued, lookupErr := db.stillQueued(ctx, reserved.Orders)
		if lookupErr != nil || len(queued) == len(reserved.Orders) {
			return nil, cmp.Or(lookupErr, err)
		}
		reserved.Orders = queued
	}
	return reserved.Orders, nil
}

func idOf(o *domain.Order) domain.OrderID { return o.ID }

func (db *DB) stillQueued(ctx context.Context, orders []*domain.Order) ([]*domain.Order, error) {
	queued, err := collect(ctx, db.about(ofEach(orders, idOf)), only[domain.OrderID],
		`SELECT r.id FROM reservations r FORCE INDEX (PRIMARY) WHERE (?) AND `+isQueued+` ORDER BY r.id`, inRuns(domain.RunsOf(orders)))
	return slices.DeleteFunc(slices.Clone(orders), func(o *domain.Order) bool {
		_, found := slices.BinarySearch(queued, o.ID)
		return !found
	}), err
}

func place(ctx context.Context, tx *sql.Tx, reserved Reserved) error {
	orders, storeIDs := reserved.Orders, map[domain.StoreID]bool{}
	for _, order := range orders {
		storeIDs[order.Store] = true
	}
	var read script
	stores := read.lockStores(slices.Collect(maps.Keys(storeIDs)))
	if err := read.query(ctx, tx); err != nil {
		return err
	}

	events := make([]domain.Event, len(orders))
	for i, order := range orders {
		store := stores.byID[order.Store]
		if store == nil || len(order.Lines) == 0 {
			return fmt.Errorf("%w: the reservation has no store, or its lines cannot be read", errBadRow)
		}
		order.Version = 0
		events[i] = store.numbering.Place(order, stores.today(order.Store), stores.now.Add(reserved.windows[order.ID.Sale()]))
	}

	var write script
	runs := domain.RunsOf(orders)
	write.savePlaced(runs, events, stores.now)
	write.queueEvents(events, stores.now)
	write.saveNumbering(stores)
	write.closeRuns(runs)
	return write.commit(ctx, tx)
}

// From this length MySQL copies a run's rows from its reservations faster than it parses them.
const longRun = 32

const insertOrders = `INSERT INTO orders (id, shopper_id, total, order_number, store_id, sale_id, currency, business_day, pay_by, placed_at) `

// savePlaced writes the orders of the runs, whose events are in id order. Dedup rows go first, so that a copy costs little.
func (s *script) savePlaced(runs []domain.Run, events []domain.Event, now time.Time) {
	var few []domain.Event
	for _, run := range runs {
		if run.Length() >= longRun {
			s.copyPlaced(run, events[0].Order, now)
		} else {
			few = append(few, events[:run.Length()]...)
		}
		events = events[run.Length():]
	}
	if len(few) > 0 {
		s.logEvents(few, now)
		s.add(insertOrders+`VALUES ?`, repeat(few, "(?,?,?,?,?,?,?,?,?,"+literal(now)+")", ",", func(args []any, e domain.Event) []any {
			o := e.Order
			return append(args, string(o.ID), string(o.Shopper), o.Total, o.Number,
				string(o.Store), string(o.Sale), o.Currency, string(o.BusinessDay), o.PayBy)
		}))
	}
}

// The orders of a run differ from its first only in what their reservations say, and in numbers that follow each other.
func (s *script) copyPlaced(run domain.Run, first *domain.Order, now time.Time) {
	const ofRun = ` FROM reservations FORCE INDEX (PRIMARY) WHERE id BETWEEN ? AND ?`
	s.add(`INSERT INTO order_events (order_id, sequence, type, occurred_at) SELECT id, 1, 'placed', TIMESTAMP `+literal(now)+ofRun, run.First, run.Last)
	s.add(insertOrders+`SELECT id, shopper_id, total, ? + ROW_NUMBER() OVER (ORDER BY id), ?, ?, ?, ?, ?, ?`+ofRun,
		first.Number-1, first.Store, first.Sale, first.Currency, first.BusinessDay, first.PayBy, now, run.First, run.Last)
}
