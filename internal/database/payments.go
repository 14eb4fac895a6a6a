package database

import (
	"context"
	"database/sql"

	"github.com/seckill/seckill/internal/domain"
	"github.com/seckill/seckill/internal/milestone"
)

// RecordNotices decides payment notices in one transaction, and fills results with
// each one's refusal or nil. After an error the results mean nothing.
//
// The stores' locks put all notices of one payment in a row, whichever orders they name.
func (db *DB) RecordNotices(ctx context.Context, notices []*domain.Notice, results []error) error {
	var settled *domain.Books
	err := db.transact(ctx, ofEach(notices, func(n *domain.Notice) domain.StoreID { return n.Data.Store }), func(tx *sql.Tx) error {
		books, stores, err := openBooks(ctx, tx, notices)
		if err != nil {
			return err
		}
		for i, notice := range notices {
			results[i] = books.Record(notice)
		}
		settled = books
		var s script
		s.appendEntries(books.NewEntries, stores)
		s.listRefundsOwed(books, stores.now)
		s.changeOrders(books.Events, stores.now)
		s.moveStock(unitsOf(books.Revived, take))
		return s.commit(ctx, tx)
	})
	if err == nil {
		milestone.Settled(settled)
	}
	return err
}

func openBooks(ctx context.Context, tx *sql.Tx, notices []*domain.Notice) (*domain.Books, *lockedStores, error) {
	books := &domain.Books{Ledger: map[domain.PaymentRef][]domain.Entry{}}
	var storeIDs []domain.StoreID
	var orderIDs []domain.OrderID
	name := func(order domain.OrderID) {
		if order.Valid() {
			orderIDs = append(orderIDs, order)
		}
	}
	for _, notice := range notices {
		storeIDs = append(storeIDs, notice.Data.Store)
		name(notice.Data.Order)
	}

	var s script
	stores := s.lockStores(storeIDs)
	s.read(func(rows *sql.Rows) error {
		var e domain.Entry
		err := rows.Scan(&e.Payment.Store, &e.Payment.ID, &e.Kind, &e.Refund, &e.Order, &e.Amount, &e.Currency)
		books.Ledger[e.Payment] = append(books.Ledger[e.Payment], e)
		name(e.Order)
		return err
	}, `SELECT store_id, payment_id, kind, refund_id, order_id, amount, currency FROM ledger FORCE INDEX (PRIMARY)
		WHERE (store_id, payment_id) IN (?)`,
		repeat(notices, "(?,?)", ",", func(args []any, n *domain.Notice) []any {
			return append(args, string(n.Data.Store), []byte(n.Data.Payment))
		}))
	err := s.query(ctx, tx)
	if err != nil {
		return nil, nil, err
	}
	if books.Orders, _, err = lockOrders(ctx, tx, orderIDs); err != nil {
		return nil, nil, err
	}
	return books, stores, readForRevival(ctx, tx, books)
}

// readForRevival adds what decides whether a late payment can still have its units.
func readForRevival(ctx context.Context, tx *sql.Tx, books *domain.Books) (err error) {
	var wanted Wanted
	var buyers []HistoryQuery
	for _, order := range books.Orders {
		if order.Expired {
			wanted.Add(order.ID.Sale(), domain.Units(order.Lines))
			buyers = append(buyers, HistoryQuery{Buyer: order.Buyer(), Orders: true, Cart: true})
		}
	}
	if books.Shelves, err = lockShelves(ctx, tx, wanted); err != nil {
		return err
	}
	books.History, err = readHistory(ctx, tx, buyers)
	return err
}

func (s *script) appendEntries(entries []domain.Entry, stores *lockedStores) {
	if len(entries) == 0 {
		return
	}
	s.add(`
		INSERT INTO ledger (store_id, payment_id, kind, refund_id, order_id, amount, currency, reason, business_day, recorded_at)
		VALUES ?`, repeat(entries, "(?,?,?,?,?,?,?,?,?,?)", ",", func(args []any, e domain.Entry) []any {
		return append(args, string(e.Payment.Store), e.Payment.ID, string(e.Kind), e.Refund, string(e.Order),
			e.Amount, e.Currency, string(e.Reason), string(stores.today(e.Payment.Store)), stores.now)
	}))
}
