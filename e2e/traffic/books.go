package traffic

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/seckill/seckill/e2e/history"
	"github.com/seckill/seckill/internal/sleep"
)

const (
	// watchPeriod is how long after an expiry a false sold_out can go unnoticed.
	watchPeriod = 100 * time.Millisecond

	// watchShare bounds the looks of hundreds of shops together.
	watchShare = 5 * time.Millisecond
	// availableAge is how old the API's counts may be.
	availableAge = time.Second
)

func selectAll[T any](ctx context.Context, db *sql.DB, query, store string, scan func(*sql.Rows, *T) error) ([]T, error) {
	rows, err := db.QueryContext(ctx, query, store)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		var row T
		if err := scan(rows, &row); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

var watching atomic.Int64

func (s *Shop) watchExpiries(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		watching.Add(1)
		defer watching.Add(-1)
		for sleep.For(ctx, max(watchPeriod, time.Duration(watching.Load())*watchShare)) {
			_ = s.noteCancellations(ctx) // A missed look only loosens a bound.
			s.countCarts(ctx)
		}
	}()
	return func() {
		cancel()
		<-stopped
	}
}

func (s *Shop) noteCancellations(ctx context.Context) error {
	ids, err := selectAll(ctx, s.cluster.DBOf(s.Store), `SELECT order_id FROM finance_orders WHERE store_id = ? AND status = 'cancelled'`,
		s.Store, func(rows *sql.Rows, id *string) error { return rows.Scan(id) })
	seen := time.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range ids {
		if _, known := s.history.SeenCancelled[id]; !known {
			s.history.SeenCancelled[id] = seen
		}
	}
	return err
}

// Orders reads the store's placed orders, without their lines.
func (s *Shop) Orders(ctx context.Context) ([]history.PlacedOrder, error) {
	return selectAll(ctx, s.cluster.DBOf(s.Store), `
		SELECT order_id, sale_id, shopper_id, business_day, order_number, status, currency, total, pay_by
		FROM finance_orders WHERE store_id = ?`,
		s.Store, func(rows *sql.Rows, o *history.PlacedOrder) error {
			return rows.Scan(&o.ID, &o.Sale, &o.Shopper, &o.Day, &o.Number, &o.Status, &o.Currency, &o.Total, &o.PayBy)
		})
}

// readBooks takes several queries, so the store must be at rest.
func (s *Shop) readBooks(ctx context.Context) (history.Books, error) {
	type orderLine struct {
		history.Line
		orderID string
	}
	orders, ordersErr := s.Orders(ctx)
	lines, linesErr := selectAll(ctx, s.cluster.DBOf(s.Store), `SELECT order_id, sku, quantity FROM finance_order_lines WHERE store_id = ?`,
		s.Store, func(rows *sql.Rows, l *orderLine) error { return rows.Scan(&l.orderID, &l.SKU, &l.Quantity) })
	ledger, ledgerErr := selectAll(ctx, s.cluster.DBOf(s.Store), `
		SELECT kind, order_id, payment_id, COALESCE(refund_id, ''), amount, currency FROM finance_ledger WHERE store_id = ?`,
		s.Store, func(rows *sql.Rows, e *history.Entry) error {
			return rows.Scan(&e.Kind, &e.OrderID, &e.Payment, &e.Refund, &e.Amount, &e.Currency)
		})
	shipments, shipmentsErr := s.readShipments(ctx)

	linesOf := map[string][]history.Line{}
	for _, l := range lines {
		linesOf[l.orderID] = append(linesOf[l.orderID], l.Line)
	}
	for i := range orders {
		orders[i].Lines = linesOf[orders[i].ID]
	}
	books := history.Books{ReadAt: time.Now(), Orders: orders, Ledger: ledger, Shipments: shipments}
	return books, errors.Join(ordersErr, linesErr, ledgerErr, shipmentsErr)
}

func (s *Shop) readAvailable(ctx context.Context) (map[history.ItemRef]int64, error) {
	available := map[history.ItemRef]int64{}
	for _, sale := range s.history.Sales {
		var shown struct {
			Items []struct {
				SKU       string `json:"sku"`
				Available int64  `json:"available"`
			} `json:"items"`
		}
		body, err := s.demand(ctx, call{http.MethodGet, s.url("/sales/" + sale.ID), http.Header{}, nil})
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(body, &shown); err != nil {
			return nil, err
		}
		for _, item := range shown.Items {
			available[history.ItemRef{Sale: sale.ID, SKU: item.SKU}] = item.Available
		}
	}
	return available, nil
}
