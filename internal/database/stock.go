package database

import (
	"slices"

	"github.com/seckill/seckill/internal/domain"
)

// units is how far a transaction moves a counter of each item.
type units map[itemRef]int64

// Directions of units.
const (
	take     = +1
	giveBack = -1
)

func (u units) add(sale domain.SaleKey, lines []domain.OrderLine, direction int64) {
	for _, line := range lines {
		u[itemRef{sale, line.SKU}] += direction * line.Quantity
	}
}

func unitsOf(orders []*domain.Order, direction int64) units {
	u := units{}
	for _, order := range orders {
		u.add(order.ID.Sale(), order.Lines, direction)
	}
	return u
}

// moveStock is the one place where units are taken or given back. The caller holds the sales' locks.
func (s *script) moveStock(moves units) { s.countUnits("taken", moves) }

func (s *script) countUnits(column string, moves units) {
	for amount, all := range byAmount(moves) {
		for items := range slices.Chunk(all, maxListLength) {
			s.add(`UPDATE items FORCE INDEX (PRIMARY) SET `+column+` = `+column+` + ?, changed_at = IF(always_reread, changed_at, NOW(6)) WHERE ?`,
				amount, anyItemOf(items))
		}
	}
}

func (s *script) countInSales(column string, added map[domain.SaleKey]int64) {
	for amount, sales := range byAmount(added) {
		s.add(`UPDATE sales FORCE INDEX (PRIMARY) SET `+column+` = `+column+` + ? WHERE sale_key IN (?)`, amount, list(sales))
	}
}
