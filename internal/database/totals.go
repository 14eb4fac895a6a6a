package database

import (
	"context"
	"database/sql"
	"maps"
	"slices"

	"github.com/seckill/seckill/internal/domain"
)

// CountEvents adds events to the daily totals. Each counts once, however often and by however many it is given.
func (db *DB) CountEvents(ctx context.Context, events []domain.PublicEvent) (err error) {
	byBlock := map[domain.BlockRef][]*domain.PublicEvent{}
	for i := range events {
		if ref, counts := events[i].Block(); counts {
			byBlock[ref] = append(byBlock[ref], &events[i])
		}
	}
	for refs := range slices.Chunk(slices.Collect(maps.Keys(byBlock)), maxListLength) {
		for range maxTransactionTries {
			// A block that is not there yet cannot be locked, so its key decides who adds it.
			if err = db.transact(ctx, ofEach(events, storeOfEvent), func(tx *sql.Tx) error { return countInto(ctx, tx, refs, byBlock) }); !isServerError(err, errDuplicateKey) {
				break
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func storeOfEvent(e domain.PublicEvent) domain.StoreID { return e.Data.Store }

func countInto(ctx context.Context, tx *sql.Tx, refs []domain.BlockRef, events map[domain.BlockRef][]*domain.PublicEvent) error {
	blocks, err := lockBlocks(ctx, tx, refs)
	if err != nil {
		return err
	}
	var stored, fresh []domain.BlockRef
	for _, ref := range refs {
		if blocks[ref] != nil {
			stored = append(stored, ref)
		} else {
			blocks[ref], fresh = &domain.Block{}, append(fresh, ref)
		}
		for _, event := range events[ref] {
			blocks[ref].Count(event)
		}
	}
	var s script
	s.saveBlocks(fresh, blocks, "")
	s.saveBlocks(stored, blocks, `
		ON DUPLICATE KEY UPDATE seen = VALUES(seen), placed = VALUES(placed), cancelled = VALUES(cancelled), paid = VALUES(paid),
			refunded = VALUES(refunded), paid_amount = VALUES(paid_amount), refunded_amount = VALUES(refunded_amount)`)
	return s.commit(ctx, tx)
}

const totalsColumns = `placed, cancelled, paid, refunded, paid_amount, refunded_amount`

func totalsFields(t *domain.Totals) []any {
	return []any{&t.Placed, &t.Cancelled, &t.Paid, &t.Refunded, &t.PaidAmount, &t.RefundedAmount}
}

func bindBlockRef(args []any, ref domain.BlockRef) []any {
	return append(args, string(ref.Sale.Store), string(ref.Day), string(ref.Sale.Sale), ref.Block)
}

func lockBlocks(ctx context.Context, tx *sql.Tx, refs []domain.BlockRef) (map[domain.BlockRef]*domain.Block, error) {
	blocks := make(map[domain.BlockRef]*domain.Block, len(refs))
	var s script
	s.read(func(rows *sql.Rows) error {
		var ref domain.BlockRef
		var block domain.Block
		var seen sql.RawBytes
		err := rows.Scan(append([]any{&ref.Sale.Store, &ref.Day, &ref.Sale.Sale, &ref.Block, &seen}, totalsFields(&block.Totals)...)...)
		copy(block.Seen[:], seen)
		blocks[ref] = &block
		return err
	}, `SELECT store_id, CAST(business_day AS CHAR), sale_id, block, seen, `+totalsColumns+`
		FROM total_blocks FORCE INDEX (PRIMARY) WHERE (store_id, business_day, sale_id, block) IN (?) FOR UPDATE`,
		repeat(refs, "(?,?,?,?)", ",", bindBlockRef))
	return blocks, s.query(ctx, tx)
}

func (s *script) saveBlocks(refs []domain.BlockRef, blocks map[domain.BlockRef]*domain.Block, onDuplicate string) {
	if len(refs) == 0 {
		return
	}
	s.add(`INSERT INTO total_blocks (store_id, business_day, sale_id, block, seen, `+totalsColumns+`) VALUES ?`+onDuplicate,
		repeat(refs, "(?,?,?,?,?,?,?,?,?,?,?)", ",", func(args []any, ref domain.BlockRef) []any {
			b := blocks[ref]
			return append(bindBlockRef(args, ref), b.Seen[:], b.Placed, b.Cancelled, b.Paid, b.Refunded, b.PaidAmount, b.RefundedAmount)
		}))
}

// DropTotals deletes a store's totals, so that they can be rebuilt.
func (db *DB) DropTotals(ctx context.Context, by domain.Operator, store domain.StoreID) error {
	return db.act(ctx, of(store), domain.Action{By: by, Name: "totals.rebuild", Target: string(store)}, func(tx *sql.Tx) error {
		_, err := execute(ctx, tx, `DELETE FROM total_blocks WHERE store_id = ?`, store)
		return err
	})
}

// ReadTotals reads a store's totals for each day and sale; both days are included.
func (db *DB) ReadTotals(ctx context.Context, store domain.StoreID, from, to domain.Day) ([]domain.DailyTotals, error) {
	return collect(ctx, db.about(of(store)), func(t *domain.DailyTotals) []any {
		return append([]any{&t.Day, &t.Sale, &t.Currency}, totalsFields(&t.Totals)...)
	}, `
		SELECT CAST(business_day AS CHAR), sale_id, currency,
		       SUM(placed), SUM(cancelled), SUM(paid), SUM(refunded), SUM(paid_amount), SUM(refunded_amount)
		FROM total_blocks JOIN stores ON stores.id = store_id
		WHERE store_id = ? AND business_day BETWEEN ? AND ?
		GROUP BY business_day, sale_id, currency ORDER BY business_day, sale_id`, store, from, to)
}
