package catalog_test

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seckill/seckill/internal/domain"
	"github.com/seckill/seckill/internal/saletest"
)

// search follows every page.
func search(sale saletest.Sale, query string) (found []domain.SKU) {
	sale.T.Helper()
	for cursor := new(domain.Cursor); cursor != nil; {
		path := sale.Path() + "/items?q=" + url.QueryEscape(query) + "&cursor=" + string(*cursor)
		page := saletest.Decode[domain.Page[domain.Item]](sale.System, get(sale.System, 0, path))
		for _, item := range page.Data {
			found = append(found, item.SKU)
		}
		cursor = page.Next
	}
	return found
}

func named(sku domain.SKU, name string) domain.ItemSpec {
	item := saletest.Item(sku, 1, 0)
	item.Name = name
	return item
}

func TestSearchMatchesTheStartOfASKUOrAWord(t *testing.T) {
	t.Parallel()
	s := gateways(t, 1)
	sale := s.PutSale("shop", "drop", saletest.Spec(
		named("A-1", "Organic whole milk"), named("a-2", "Buttermilk (Öko)"), named("b-1", "Milk, milk & MILK"), named("milk/9", "Straße 100%"),
	))

	for query, want := range map[string][]domain.SKU{
		"MIL": {"A-1", "b-1", "milk/9"}, "a-": {"A-1", "a-2"}, " whole mi ": {"A-1"}, "organic w": {"A-1"}, "öKO": {"a-2"}, "o\u0308ko": {"a-2"},
		"STRASSE": {"milk/9"}, "100%": {"milk/9"}, "": {"A-1", "a-2", "b-1", "milk/9"}, "ilk": nil, "9": nil, "%": nil, "\x00": nil,
	} {
		assert.Equal(t, want, search(sale, query), "%q", query)
	}
	for _, bad := range []string{"%ff", strings.Repeat("a", 256)} {
		assert.Equal(t, "q", get(s, 0, sale.Path()+"/items?q="+bad).Problem.Field)
	}

	s.PutSale("shop", "drop", saletest.Spec(named("A-1", "Oat drink")))
	require.Equal(t, []domain.SKU{"b-1", "milk/9"}, search(sale, "MIL"))
	s.PutSale("shop", "drop", saletest.Spec(named("0", "Milk")))
	require.Equal(t, []domain.SKU{"0", "b-1", "milk/9"}, search(sale, "MIL"))
}

func TestSearchAndSalesArePaged(t *testing.T) {
	t.Parallel()
	s := gateways(t, 1)
	spec := largeSpec(700)
	var want []domain.SKU
	for i := 0; i < len(spec.Items); i += 3 {
		spec.Items[i].Name, want = "Blue blouse", append(want, sku(i))
	}
	sale := s.PutSale("shop", "drop", spec)
	require.Equal(t, want, search(sale, "bl"))

	for i := range domain.PageSize {
		s.PutSale("shop", domain.SaleID("a"+strconv.Itoa(i)), saletest.Spec())
	}
	first := saletest.Decode[domain.Page[domain.Sale]](s, get(s, 0, sale.StorePath()+"/sales"))
	require.Len(t, first.Data, domain.PageSize)
	last := saletest.Decode[domain.Page[domain.Sale]](s, get(s, 0, sale.StorePath()+"/sales?cursor="+string(*first.Next)))
	require.Equal(t, domain.Page[domain.Sale]{Data: []domain.Sale{document(sale, 0).Sale}}, last)
	require.Contains(t, string(get(s, 0, sale.StorePath()+"/sales/a0").Body), `"items":[]`)
}

func TestItemGoesFromAvailableToHeldToGone(t *testing.T) {
	t.Parallel()
	s := saletest.Start(t)
	s.StartGateway()
	sale := s.OpenSale(1, 0)
	await := func(shipped, available, held int64, state domain.ItemState) {
		t.Helper()
		want := domain.Item{SKU: saletest.SKU, Name: "Item boot", Price: saletest.Price, Stock: 1}
		want.Shipped, want.Available, want.Held, want.State = shipped, available, held, state
		s.Eventually("the item is "+string(state), func() bool { return slices.Equal(document(sale, 1).Items, []domain.Item{want}) })
	}

	await(0, 1, 0, domain.ItemAvailable)
	order := sale.Place("buyer", "key")
	await(0, 0, 1, domain.ItemHeld)
	s.Record(saletest.Payment(order, "payment"))
	await(0, 0, 0, domain.ItemGone)
	require.Less(t, s.Admin(http.MethodPost, sale.Path()+"/shipments", `{"id":"pallet","lines":[{"sku":"boot","quantity":4}]}`).Status, 300)
	await(4, 4, 0, domain.ItemAvailable)
}

// A starved machine can only lengthen the wait, so this cannot fail for want of time.
func TestAnswersAreAtMostASecondOld(t *testing.T) {
	t.Parallel()
	s := gateways(t, 2)
	sale := s.OpenSale(5, 0)
	before := document(sale, 1)

	sale.Accept("buyer", "key")
	time.Sleep(time.Second)
	require.EqualValues(t, 4, document(sale, 1).Items[0].Available)

	spec := saletest.Spec(saletest.Item(saletest.SKU, 5, 0))
	spec.Items[0].Price, spec.Items[0].Description, spec.Items[0].ImageURL = new(int64(7)), "<b>Warm</b>", "https://shop.example/boot.jpg"
	s.PutSale("shop", "drop", spec)
	s.Admin(http.MethodPut, sale.StorePath(), `{"name":"Renamed","currency":"EUR","time_zone":"UTC"}`)
	stored := saletest.Decode[domain.SaleWithItems](s, s.Admin(http.MethodPost, sale.Path()+"/pause", ""))
	require.Equal(t, stored, document(sale, 0))
	time.Sleep(time.Second)
	require.Equal(t, stored, document(sale, 1))
	require.Equal(t, []string{"Shop", "Renamed"}, []string{before.StoreName, stored.StoreName})
	require.Equal(t, domain.ItemDetails{Description: "<b>Warm</b>", ImageURL: "https://shop.example/boot.jpg"}, stored.Items[0].ItemDetails)
}

func TestLateCommitIsNotMissed(t *testing.T) {
	t.Parallel()
	s := gateways(t, 1)
	sale := s.OpenSale(5, 0)
	tx, err := s.SQL.BeginTx(t.Context(), nil)
	require.NoError(t, err)
	_, err = tx.ExecContext(t.Context(), `UPDATE items SET taken = 2`)
	require.NoError(t, err)
	for range 2 {
		require.EqualValues(t, 5, document(sale, 0).Items[0].Available)
		time.Sleep(time.Second)
	}
	require.NoError(t, tx.Commit())
	s.Eventually("the change shows", func() bool { return document(sale, 0).Items[0].Available == 3 })
}

func TestDocumentIsTaggedAndBrieflyShared(t *testing.T) {
	t.Parallel()
	s := gateways(t, 2)
	sale := s.PutSale("shop", "drop", largeSpec(150))

	for _, path := range []string{sale.StorePath() + "/sales", sale.Path(), sale.Path() + "/items"} {
		reply := get(s, 0, path)
		tag := reply.Header.Get("ETag")
		require.Equal(t, "public, max-age=0, s-maxage=1", reply.Header.Get("Cache-Control"))
		require.Equal(t, strconv.Itoa(len(reply.Body)), reply.Header.Get("Content-Length"))
		for _, known := range []string{tag, "W/" + tag, `"other", ` + tag} {
			again := get(s, 1, path, "If-None-Match", known)
			require.Equal(t, http.StatusNotModified, again.Status)
			require.Equal(t, tag, again.Header.Get("ETag"))
			require.Equal(t, reply.Header.Get("Cache-Control"), again.Header.Get("Cache-Control"))
		}
	}

	tag := get(s, 0, sale.Path()).Header.Get("ETag")
	order := sale.Accept("buyer", "key", domain.Line{SKU: sku(99), Quantity: 1})
	s.Eventually("the tag is void", func() bool { return get(s, 0, sale.Path(), "If-None-Match", tag).Status == http.StatusOK })
	for _, path := range []string{sale.OrderPath(order.ID), sale.StorePath() + "/orders", sale.Path() + "/cart", sale.Path() + "x"} {
		require.Equal(t, "no-store", sale.As("buyer", http.MethodGet, path, "").Header.Get("Cache-Control"), path)
	}
}

func TestGateIsPublishedOnlyOnceTheSaleOpens(t *testing.T) {
	t.Parallel()
	s := gateways(t, 1)
	spec := saletest.Spec(saletest.Item(saletest.SKU, 1, 0))
	sale := s.PutSale("shop", "drop", spec)
	require.Empty(t, document(sale, 0).Gate, "the guard is off")

	spec.Guards.Gate, spec.StartsAt = true, time.Now().Add(3*time.Second)
	s.PutSale("shop", "drop", spec)
	var gate string
	require.NoError(t, s.SQL.QueryRowContext(t.Context(), `SELECT gate FROM sales`).Scan(&gate))
	s.Eventually("the gate is published", func() bool {
		asked := time.Now()
		reply := get(s, 0, sale.Path())
		published := strings.Contains(string(reply.Body), gate)
		require.False(t, published && time.Now().Before(spec.StartsAt), "the gate came early")
		if !published && spec.StartsAt.Sub(asked) < time.Second {
			require.Equal(t, "no-cache", reply.Header.Get("Cache-Control"), "a shared copy would hide the opening")
		}
		require.NotContains(t, string(get(s, 0, sale.StorePath()+"/sales").Body)+string(get(s, 0, sale.Path()+"/items").Body), gate)
		return published
	})
	require.Equal(t, gate, document(sale, 0).Gate)
}

func TestHeadGivesTheHeadersOfGet(t *testing.T) {
	t.Parallel()
	s := gateways(t, 1)
	sale := s.OpenSale(5, 0)

	for _, path := range []string{"/v1/stores/shop/sales", sale.Path(), sale.Path() + "/items", sale.Path() + "-unknown"} {
		whole, head := get(s, 0, path), s.Call(http.MethodHead, s.Gateways[0].Public+path, "")

		require.Equal(t, whole.Status, head.Status, path)
		require.Empty(t, head.Body)
		for _, name := range []string{"ETag", "Cache-Control", "Content-Type", "Content-Length"} {
			require.Equal(t, whole.Header.Get(name), head.Header.Get(name), "%s of %s", name, path)
		}
	}
}
