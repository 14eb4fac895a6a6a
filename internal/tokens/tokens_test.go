package tokens_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/seckill/seckill/internal/domain"
	"github.com/seckill/seckill/internal/localserver"
	"github.com/seckill/seckill/internal/tokens"
)

func TestListsPopAllLinesOrNoneAndStayBounded(t *testing.T) {
	server, err := localserver.StartRedis(t.Context(), t.TempDir(), localserver.RedisOptions{})
	require.NoError(t, err)
	defer server.Kill()
	options, err := redis.ParseURL(server.URL())
	require.NoError(t, err)
	client := redis.NewClient(options)
	defer client.Close()
	lengths := func() []int64 {
		return []int64{client.LLen(t.Context(), "ns:{shop}:tokens:drop:few").Val(), client.LLen(t.Context(), "ns:{shop}:tokens:drop:many").Val()}
	}
	lists, err := tokens.Open(server.URL(), "ns", nil)
	require.NoError(t, err)
	sale := domain.SaleRef{Store: "shop", Sale: "drop"}
	request := tokens.Request{Sale: sale, Lines: []domain.Line{{SKU: "few", Quantity: 2}, {SKU: "many", Quantity: 1}}}

	require.False(t, lists.Take(request), "empty lists, and nothing to level them to")
	levelled := request
	levelled.Items = map[domain.SKU]domain.Stock{"few": {Free: 3}, "many": {Free: domain.MaxUnits}}
	require.True(t, lists.Take(levelled))
	require.Equal(t, []int64{1, 63}, lengths(), "filled in step with the demand")

	require.NoError(t, client.ScriptFlush(t.Context()).Err())
	require.False(t, lists.Take(request))
	require.Equal(t, []int64{1, 63}, lengths())

	require.NoError(t, lists.Warm(t.Context(), []tokens.Level{{Sale: sale, SKU: "many", Free: domain.MaxUnits}}))
	lists.Give(sale, request.Lines)
	lists.Give(sale, request.Lines)
	require.NoError(t, lists.Close())
	require.Equal(t, []int64{5, 4096}, lengths())
}

func TestCrowdOfLikeAndUnlikeRequestsGetsExactlyTheTokens(t *testing.T) {
	server, err := localserver.StartRedis(t.Context(), t.TempDir(), localserver.RedisOptions{})
	require.NoError(t, err)
	defer server.Kill()
	lists, err := tokens.Open(server.URL(), "ns", nil)
	require.NoError(t, err)
	defer lists.Close()
	sale := domain.SaleRef{Store: "shop", Sale: "drop"}
	require.NoError(t, lists.Warm(t.Context(), []tokens.Level{{Sale: sale, SKU: "pairs", Free: 101}, {Sale: sale, SKU: "singles", Free: 7}}))
	wants := []domain.Line{{SKU: "pairs", Quantity: 2}, {SKU: "singles", Quantity: 1}}

	var served [2]atomic.Int64
	var crowd sync.WaitGroup
	for i := range 400 {
		kind := i / 9 % 2
		crowd.Go(func() {
			if lists.Take(tokens.Request{Sale: sale, Lines: wants[kind : kind+1]}) {
				served[kind].Add(1)
			}
		})
	}
	crowd.Wait()

	require.Equal(t, []int64{50, 7}, []int64{served[0].Load(), served[1].Load()})
}

func TestProcessesShareEachBudget(t *testing.T) {
	server, err := localserver.StartRedis(t.Context(), t.TempDir(), localserver.RedisOptions{})
	require.NoError(t, err)
	defer server.Kill()
	turn := func(budget string) bool {
		process, err := tokens.Open(server.URL(), "ns", nil)
		require.NoError(t, err)
		defer process.Close()
		return process.Turn(t.Context(), budget, 1, time.Hour)
	}

	require.Equal(t, []bool{true, true, false, true}, []bool{turn("a"), turn("a"), turn("a"), turn("b")})
	server.Kill()
	require.True(t, turn("a"))
}
