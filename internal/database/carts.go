package database

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"github.com/seckill/seckill/internal/domain"
)

func (s *script) readCarts(holders []domain.Buyer, keep func(domain.Buyer, domain.Cart)) {
	scan := func(rows *sql.Rows) error {
		var buyer domain.Buyer
		var seq int64
		var encoded sql.RawBytes
		var expiresAt time.Time
		if err := rows.Scan((*string)(&buyer.Sale), (*string)(&buyer.Shopper), &seq, &encoded, &expiresAt); err != nil {
			return err
		}
		var lines []domain.OrderLine
		if err := decodeLines(encoded, &lines); err != nil {
			return fmt.Errorf("cart %d of sale %s: %w", seq, buyer.Sale, err)
		}
		keep(buyer, domain.NewCart(seq, lines, expiresAt))
		return nil
	}
	for holders := range slices.Chunk(holders, maxListLength) {
		s.read(scan, `SELECT sale_key, shopper_id, seq, cart_lines, expires_at FROM carts FORCE INDEX (PRIMARY) WHERE ?`,
			anyCartOf(holders))
	}
}

func anyCartOf(holders []domain.Buyer) fragment {
	return anyPairOf("shopper_id", holders, func(b domain.Buyer) (domain.SaleKey, string) { return b.Sale, string(b.Shopper) })
}

// holdings are buyers' holdings under their sales' locks, and their carts as they are stored.
type holdings struct {
	now    History
	stored map[domain.Buyer]domain.Cart
}

// lockedHoldings reads what the queries ask for, and empties the carts whose time is up.
func lockedHoldings(ctx context.Context, tx *sql.Tx, shelves Shelves, queries []HistoryQuery) (holdings, error) {
	history, err := readHistory(ctx, tx, queries)
	h := holdings{now: history, stored: map[domain.Buyer]domain.Cart{}}
	for buyer, held := range history {
		if !held.Cart.Empty() {
			h.stored[buyer] = held.Cart
			shelves[buyer.Sale].ExpireCart(held)
		}
	}
	return h, err
}

func (h holdings) of(buyer domain.Buyer) *domain.Holdings {
	held := h.now[buyer]
	if held == nil {
		held = &domain.Holdings{}
		h.now[buyer] = held
	}
	return held
}

// saveCarts stores the carts that have changed, and adds the difference that they make to moves.
func (s *script) saveCarts(h holdings, moves units) {
	var ended, begun, edited []domain.Buyer
	for buyer, held := range h.now {
		before, after := h.stored[buyer], held.Cart
		moves.add(buyer.Sale, before.Lines, giveBack)
		moves.add(buyer.Sale, after.Lines, take)
		if before.Seq == after.Seq {
			if !slices.Equal(before.Lines, after.Lines) {
				edited = append(edited, buyer)
			}
			continue
		}
		if !before.Empty() {
			ended = append(ended, buyer)
		}
		if !after.Empty() {
			begun = append(begun, buyer)
		}
	}
	if len(ended) > 0 {
		s.add(`DELETE carts FROM carts FORCE INDEX (PRIMARY) WHERE ?`, anyCartOf(ended))
	}
	// A new cart is a plain insert, so its key guards against losing one that was not read.
	s.putCarts(begun, h.now, "")
	s.putCarts(edited, h.now, ` ON DUPLICATE KEY UPDATE cart_lines = VALUES(cart_lines)`)
}

func (s *script) putCarts(holders []domain.Buyer, history History, onDuplicate string) {
	if len(holders) == 0 {
		return
	}
	s.add(`INSERT INTO carts (sale_key, shopper_id, seq, cart_lines, expires_at) VALUES ?`+onDuplicate,
		repeat(holders, "(?,?,?,?,?)", ",", func(args []any, buyer domain.Buyer) []any {
			cart := history[buyer].Cart
			return append(bindBuyer(args, buyer), cart.Seq, encodeLines(cart.Lines), *cart.ExpiresAt)
		}))
}

// CartRef names a shopper's cart.
type CartRef struct {
	Sale  domain.SaleRef
	Buyer domain.Buyer
}

// OverdueCarts lists carts whose deadline passed at least grace ago, oldest first.
func (db *DB) OverdueCarts(ctx context.Context, grace time.Duration, limit int) ([]CartRef, error) {
	return collect(ctx, db.pool, func(c *CartRef) []any { return []any{&c.Sale.Store, &c.Sale.Sale, &c.Buyer.Sale, &c.Buyer.Shopper} }, `
		SELECT STRAIGHT_JOIN s.store_id, s.id, c.sale_key, c.shopper_id
		FROM carts c FORCE INDEX (carts_by_deadline) JOIN sales s ON s.sale_key = c.sale_key
		WHERE c.expires_at <= NOW(6) - INTERVAL ? MICROSECOND AND ? ORDER BY c.expires_at LIMIT ?`,
		grace.Microseconds(), db.staying(saleIn("c.sale_key")), limit)
}

// ExpireCarts empties those of the carts that are still overdue under their sales' locks, and returns what they held.
func (db *DB) ExpireCarts(ctx context.Context, carts []CartRef) (map[CartRef][]domain.OrderLine, error) {
	var wanted Wanted
	queries := make([]HistoryQuery, len(carts))
	for i, cart := range carts {
		wanted.Add(cart.Buyer.Sale, nil)
		queries[i] = HistoryQuery{Buyer: cart.Buyer, Cart: true}
	}
	var held holdings
	err := db.transact(ctx, wanted.slices, func(tx *sql.Tx) error {
		shelves, err := lockShelves(ctx, tx, wanted)
		if err != nil {
			return err
		}
		if held, err = lockedHoldings(ctx, tx, shelves, queries); err != nil {
			return err
		}
		var s script
		moves := units{}
		s.saveCarts(held, moves)
		s.moveStock(moves)
		return s.commit(ctx, tx)
	})
	if err != nil {
		return nil, err
	}
	emptied := map[CartRef][]domain.OrderLine{}
	for _, cart := range carts {
		if before := held.stored[cart.Buyer]; before.Seq != held.now[cart.Buyer].Cart.Seq {
			emptied[cart] = before.Lines
		}
	}
	return emptied, nil
}
