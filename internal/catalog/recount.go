package catalog

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/seckill/seckill/internal/database"
	"github.com/seckill/seckill/internal/domain"
)

const (
	// recountPace lets the sales of a busy database share their reads.
	recountPace = 10 * time.Millisecond
	// Changes this young are read twice, in case MySQL's clock goes back by less than maxSetback.
	recountOverlap = 2 * maxSetback
)

// advanced moves a cursor on to a change that was seen, but not past limit. A later commit
// bears a later time than any seen, yet maybe an earlier one than the read itself.
func advanced(cursor, seen, limit time.Time) time.Time {
	if seen.After(limit) {
		seen = limit
	}
	if seen.After(cursor) {
		return seen
	}
	return cursor
}

func (t *Terms) keepFresh(l *listing) (err error) {
	if at := now(); !l.freshness.usable(at, t.loadedAt) {
		_, err = database.Routed(func() (none struct{}, err error) {
			if err := t.feed.serves(t.Ref.Store); err != nil {
				return none, err
			}
			return t.feed.recounts.Do(l, 0)
		})
	} else if l.freshness.due(at) {
		t.feed.recounts.Offer(l, 0)
	}
	return err
}

// recount brings listings up to date. MySQL reads little but the items that have changed.
func (f *feed) recount(ctx context.Context, asked []*listing, _ []struct{}) error {
	began := now()
	limit := f.view.Load().clock.at(began).Add(-recountOverlap)
	// A sale has two listings while requests still hold one that was evicted.
	bySale := map[domain.SaleKey][]*listing{}
	var wanted []database.ItemsSince
	for _, l := range asked {
		if !slices.Contains(bySale[l.sale], l) {
			bySale[l.sale], wanted = append(bySale[l.sale], l), append(wanted, database.ItemsSince{Sale: l.sale, After: l.through})
		}
	}
	latest := map[domain.SaleKey]time.Time{}
	err := f.db.ReadChangedItems(ctx, wanted, func(row *database.ItemRow) {
		latest[row.Sale] = advanced(latest[row.Sale], row.ChangedAt, limit)
		for _, l := range bySale[row.Sale] {
			l.update(row)
		}
	})
	if err != nil {
		return err
	}
	for sale, listings := range bySale {
		for _, l := range listings {
			l.through = advanced(l.through, latest[sale], limit)
			l.freshness.confirm(began)
		}
	}
	return nil
}

func (l *listing) update(row *database.ItemRow) {
	l.mu.Lock()
	defer l.mu.Unlock()
	i, found := slices.BinarySearchFunc(l.items, row.Item.SKU, func(e entry, sku domain.SKU) int { return cmp.Compare(e.SKU, sku) })
	switch {
	case !found || l.items[i].Name != row.Item.Name:
		l.outdated = true
	case l.items[i].Item != row.Item || l.items[i].hasDetails != row.HasDetails:
		l.revision++
		l.items[i] = entry{Item: row.Item, hasDetails: row.HasDetails, revision: l.revision}
	}
}
