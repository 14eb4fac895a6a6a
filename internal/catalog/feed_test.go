package catalog_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/seckill/seckill/internal/catalog"
	"github.com/seckill/seckill/internal/database"
	"github.com/seckill/seckill/internal/domain"
	"github.com/seckill/seckill/internal/localserver"
	"github.com/seckill/seckill/internal/saletest"
)

func TestTermsInUseAreNotReloadedAndAllocateNothing(t *testing.T) {
	s := gateways(t, 1)
	sale, c := s.OpenSale(1, 0), newCatalog(s)
	first, err := c.Terms(sale.Ref)
	require.NoError(t, err)

	s.PutSale("shop", "other", saletest.Spec())
	sale.Accept("buyer", "key")
	time.Sleep(time.Second)
	before := time.Now()
	again, err := c.Terms(sale.Ref)
	require.NoError(t, err)
	require.Same(t, first, again)
	// MySQL runs on this machine's clock.
	require.WithinRange(t, again.Now(), before.Add(-time.Minute), time.Now())
	require.Zero(t, testing.AllocsPerRun(10_000, func() {
		terms, _ := c.Terms(sale.Ref)
		_, _ = terms.Now(), terms.Lists(saletest.SKU)
	}))
}

func TestAvailabilityCostsMySQLOnlyTheItemsThatChanged(t *testing.T) {
	const items = 10_000
	s := gateways(t, 1)
	sale := s.PutSale("shop", "drop", largeSpec(items))
	document(sale, 0)
	time.Sleep(time.Second)
	document(sale, 0)

	before := counter(s, "Handler_read_next")
	sale.Accept("buyer", "key", domain.Line{SKU: sku(items - 1), Quantity: 1})
	s.Eventually("the purchase shows", func() bool {
		return strings.Contains(string(get(s, 0, sale.Path()+"/items?q="+string(sku(items-1))).Body), `"available":4`)
	})
	require.Len(t, search(sale, ""), items)
	require.Less(t, counter(s, "Handler_read_next")-before, items/20)
}

func TestPurchasesShowAsASmallSaleGrowsLarge(t *testing.T) {
	t.Parallel()
	s := gateways(t, 1)
	for round, items := range []int{2, 50} {
		sale := s.PutSale("shop", "drop", largeSpec(items))
		require.Len(t, document(sale, 0).Items, items)

		for _, i := range []int{0, items - 1} {
			before := document(sale, 0).Items[i].Available
			sale.Accept("buyer", fmt.Sprint(round, "-", i), domain.Line{SKU: sku(i), Quantity: 1})
			s.Eventually("the purchase shows", func() bool { return document(sale, 0).Items[i].Available == before-1 })
		}
	}
	require.Equal(t, 2, s.Count(`SELECT COUNT(*) FROM items WHERE always_reread`))
}

func TestConcurrentChangesAllReachAnotherGateway(t *testing.T) {
	t.Parallel()
	s := gateways(t, 1)
	c := newCatalog(s)
	const stores = 60
	id := func(i int) domain.StoreID { return domain.StoreID(fmt.Sprint("shop-", i)) }
	for _, reply := range saletest.Rush(stores, func(i int) saletest.Reply {
		_ = c.ScreenStore(id(i))
		return s.Admin(http.MethodPut, "/v1/stores/"+string(id(i)), `{"name":"Shop","currency":"EUR","time_zone":"UTC"}`)
	}) {
		require.Equal(t, http.StatusOK, reply.Status, "%s", reply.Body)
	}
	time.Sleep(time.Second)
	for i := range stores {
		require.NoError(t, c.ScreenStore(id(i)))
	}
}

func TestFilterGrowsWithTheCatalog(t *testing.T) {
	s := gateways(t, 1)
	sale, c := s.OpenSale(1, 0), newCatalog(s)
	require.NoError(t, c.ScreenStore("shop"))
	rows := make([]string, 30_000)
	for i := range rows {
		rows[i] = fmt.Sprintf("('shop-%d', '', 100)", i)
	}
	s.Exec(`INSERT INTO catalog_changes VALUES ` + strings.Join(rows, ",") + `; UPDATE catalog_version SET version = 100`)
	time.Sleep(time.Second)
	_, err := c.Terms(sale.Ref)
	require.NoError(t, err)

	count := logStatements(s)
	for i := range 1000 {
		require.ErrorIs(t, c.ScreenStore(domain.StoreID(fmt.Sprint("guess-", i))), domain.ErrNoStore)
	}
	require.Less(t, count("FROM stores WHERE"), 3)
}

func TestRestoredDatabaseIsReadAfresh(t *testing.T) {
	t.Parallel()
	s := gateways(t, 1)
	sale := s.OpenSale(5, 0)
	document(sale, 0)

	s.Exec(`UPDATE items SET price = 1, changed_at = '2020-01-01'; UPDATE sales SET name = 'Earlier';
		UPDATE catalog_changes SET version = 1; UPDATE catalog_version SET version = 1`)
	s.Eventually("the backup shows", func() bool {
		got := document(sale, 0)
		return got.Name == "Earlier" && got.Items[0].Price == 1
	})
}

func TestWithMySQLDownNothingIsCalledUnknown(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	server, err := localserver.StartMySQL(ctx, t.TempDir(), localserver.MySQLOptions{})
	require.NoError(t, err)
	t.Cleanup(server.Kill)
	dsn, err := server.CreateDatabase(ctx, "down")
	require.NoError(t, err)
	shards, err := database.Open(dsn, nil)
	require.NoError(t, err)
	defer func() { require.NoError(t, shards.Close()) }()
	require.NoError(t, shards.Migrate(ctx))
	c := catalog.New(shards)
	defer c.Close()
	store := domain.Store{ID: "shop", StoreSpec: domain.StoreSpec{Name: "Shop", Currency: "EUR", TimeZone: "UTC"}}
	require.NoError(t, c.PutStore(ctx, "operator", store))
	warm, cold := domain.SaleRef{Store: "shop", Sale: "warm"}, domain.SaleRef{Store: "shop", Sale: "cold"}
	for _, ref := range []domain.SaleRef{cold, warm} {
		_, err = c.PutSale(ctx, "operator", ref, saletest.Spec())
		require.NoError(t, err)
	}
	_, err = c.Sale(warm)
	require.NoError(t, err)

	server.Kill()
	time.Sleep(time.Second)

	_, err = c.Terms(warm)
	require.NoError(t, err)
	_, coldErr := c.Terms(cold)
	_, unknownErr := c.Terms(domain.SaleRef{Store: "shop", Sale: "unknown"})
	_, countsErr := c.Sale(warm)
	for _, err := range []error{coldErr, unknownErr, countsErr, c.ScreenStore("unknown"), c.ScreenOrder("shop", domain.SaleRef{}.Key().NewOrderID(1))} {
		_, refused := domain.AsRefusal(err)
		require.Error(t, err)
		require.False(t, refused, "%v", err)
	}
}
