package catalog

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/bits-and-blooms/bloom/v3"
	"github.com/maypok86/otter/v2"

	"github.com/seckill/seckill/internal/domain"
)

// A smaller filter would miss its rate of false positives by far.
const minListedSKUs = 64

// Terms are what a sale asks of its shoppers. They are shared, and must not be changed.
type Terms struct {
	// The heading's Gate is set also before the sale opens. Show only its PublishedAt.
	domain.SaleHeading
	Ref domain.SaleRef
	Key domain.SaleKey

	feed      *feed
	era       int
	skus      *bloom.BloomFilter
	itemCount int
	// loadedAt is later than every change that the terms show, and tells two loads apart.
	loadedAt instant
}

// Terms gives a sale's terms as they were at most a second ago, and with no I/O for a sale in use.
// While MySQL is down it gives the last that it knew, or an error that is no refusal.
func (c *Catalog) Terms(ref domain.SaleRef) (*Terms, error) {
	f, err := c.feedOf(ref.Store)
	if err != nil {
		return nil, err
	}
	if ref.Sale == "" {
		return nil, ref.Validate()
	}
	return find(f, c.terms, ref, domain.ErrNoSale, readTerms)
}

// Now is MySQL's clock, the only one that windows are judged on. It lags by up to a round trip.
func (t *Terms) Now() time.Time { return t.feed.view.Load().clock.at(now()) }

// Lists is false only for a SKU that the sale did not have. It is wrongly true for one in 100,000.
func (t *Terms) Lists(sku domain.SKU) bool { return t.skus.TestString(string(sku)) }

func (t *Terms) weight() int {
	if t == nil {
		return entryBytes
	}
	return entryBytes + len(t.Name) + len(t.StoreName) + t.skus.BitSet().BinaryStorageSize()
}

func readTerms(ctx context.Context, f *feed, k key) (*Terms, error) {
	sale, skus, err := f.db.ReadSaleTerms(ctx, k.ref)
	if err != nil {
		return nil, err
	}
	filter := bloom.NewWithEstimates(uint(max(minListedSKUs, len(skus))), falsePositiveRate)
	for _, sku := range skus {
		filter.AddString(string(sku))
	}
	return &Terms{
		SaleHeading: sale, Ref: k.ref, Key: k.ref.Key(),
		feed: f, era: k.era, skus: filter, itemCount: len(skus), loadedAt: now(),
	}, nil
}

// find gets a store or a sale from its cache. An unknown id is stopped by
// the Bloom filter or, if it passes that, by a nil that is left in the cache.
func find[V any](
	f *feed, cache *otter.Cache[key, *V], ref domain.SaleRef, missing error, read func(context.Context, *feed, key) (*V, error),
) (*V, error) {
	fresh := f.fresh()
	last, _ := cache.GetIfPresent(key{ref, f.view.Load().era})
	if last != nil && (fresh || f.failedWithin(maxAge)) {
		return last, nil
	}
	if err := validate(ref); err != nil {
		return nil, err
	}
	id := idOf(ref)
	exists, err := f.admits(func(v *view) bool {
		if !v.known.mayInclude(id) {
			return false
		}
		value, cached := cache.GetIfPresent(key{ref, v.era})
		return value != nil || !cached
	})
	switch {
	case err != nil && last != nil:
		return last, nil
	case err != nil:
		return nil, err
	case !exists:
		return nil, cmp.Or(f.serves(ref.Store), missing)
	}
	k := key{cloned(ref), f.view.Load().era}
	value, err := load(cache, k, func(ctx context.Context) (*V, error) {
		if err := f.loads.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		defer f.loads.Release(1)
		value, err := read(ctx, f, k)
		if _, absent := domain.AsRefusal(err); absent {
			err = nil
		}
		return value, err
	})
	if value == nil {
		return nil, cmp.Or(err, missing)
	}
	return value, err
}

func validate(ref domain.SaleRef) error {
	if ref.Sale == "" {
		return ref.Store.Validate()
	}
	return ref.Validate()
}

// cloned keeps a cache's key from pinning the whole request line that its ids were cut from.
func cloned(ref domain.SaleRef) domain.SaleRef {
	return domain.SaleRef{Store: clone(ref.Store), Sale: clone(ref.Sale)}
}

func clone[T ~string](text T) T { return T(strings.Clone(string(text))) }
