// Package totals is the projection that keeps each sale's daily totals.
package totals

import (
	"cmp"
	"context"
	"time"

	"github.com/seckill/seckill/internal/backend"
	"github.com/seckill/seckill/internal/broker"
	"github.com/seckill/seckill/internal/database"
	"github.com/seckill/seckill/internal/domain"
	"github.com/seckill/seckill/internal/events"
)

// Group is the consumer group's name after the namespace.
const Group = broker.TotalsGroup

// Project keeps the totals up to date until ctx ends.
func Project(ctx context.Context, b *backend.Backend) {
	events.Project(ctx, b, Group, func(ctx context.Context, db *database.DB, batch []domain.PublicEvent) error {
		return db.CountEvents(ctx, batch)
	})
}

// Read lists a store's totals by day and sale; both days are included.
func Read(ctx context.Context, shards *database.Shards, store domain.StoreID, from, to domain.Day) (page domain.Page[domain.DailyTotals], err error) {
	if err := cmp.Or(from.Validate("from"), to.Validate("to")); err != nil {
		return page, err
	}
	if to < from {
		return page, domain.Invalid("to", "must not be before from")
	}
	db, err := shards.OfExisting(ctx, store)
	if err == nil {
		page.Data, err = db.ReadTotals(ctx, store, from, to)
	}
	return page, err
}

// Rebuilt says how much of the log was read.
type Rebuilt struct {
	Events int `json:"events"`
}

// Rebuild drops a store's totals and counts them again from the log. The sale can go on meanwhile:
// what the scan misses was committed after the drop, so the topic brings it.
func Rebuild(ctx context.Context, shards *database.Shards, by domain.Operator, store domain.StoreID) (rebuilt Rebuilt, err error) {
	db, err := shards.OfExisting(ctx, store)
	if err != nil {
		return rebuilt, err
	}
	if err := db.DropTotals(ctx, by, store); err != nil {
		return rebuilt, err
	}
	err = db.ScanEvents(ctx, store, time.Time{}, func(page []domain.PublicEvent) error {
		rebuilt.Events += len(page)
		return db.CountEvents(ctx, page)
	})
	return rebuilt, err
}
