package tokens

import (
	"context"
	"crypto/tls"
	_ "embed"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/go-redis/redis_rate/v10"
	"github.com/redis/go-redis/v9"
)

var (
	//go:embed resize.lua
	resizeSource string
	//go:embed take.lua
	takeSource string
	//go:embed give.lua
	giveSource string

	takeScript = redis.NewScript(resizeSource + takeSource)
	giveScript = redis.NewScript(resizeSource + giveSource)
)

type redisServer struct {
	client    redis.UniversalClient
	namespace string
}

func openRedis(url, namespace string, secure *tls.Config) (server, error) {
	client, err := newClient(url, secure)
	return &redisServer{client: client, namespace: namespace}, err
}

func (r *redisServer) close() error { return r.client.Close() }

func (r *redisServer) ping(ctx context.Context) error {
	cluster, ok := r.client.(*redis.ClusterClient)
	if !ok {
		return r.client.Ping(ctx).Err()
	}
	// A PING would leave out the primaries that have failed.
	info, err := cluster.ClusterInfo(ctx).Result()
	if err == nil && !strings.Contains(info, "cluster_slots_ok:16384") {
		return errors.New("some of the cluster's slots have no working primary")
	}
	return err
}

// expired keeps the client from fetching a map of slots that it lacks. The next call does that.
var expired = func() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}()

func (r *redisServer) primaryOf(tag string) string {
	if cluster, ok := r.client.(*redis.ClusterClient); ok {
		if primary, err := cluster.MasterForKey(expired, tag); err == nil {
			return primary.Options().Addr
		}
	}
	return ""
}

func (r *redisServer) take(ctx context.Context, cs calls) error {
	return r.run(ctx, takeScript, cs, levelEvery.Milliseconds(), "tokens", "levelling")
}

func (r *redisServer) give(ctx context.Context, cs calls) error {
	return r.run(ctx, giveScript, cs, maxTokens, "tokens")
}

func (r *redisServer) turn(ctx context.Context, budget string, n int, period time.Duration) (bool, error) {
	// A burst of two absorbs the jitter between Redis's clock and the caller's.
	turn, err := redis_rate.NewLimiter(r.client).Allow(ctx, r.tagged(budget), redis_rate.Limit{Rate: n, Period: period, Burst: 2})
	return err == nil && turn.Allowed > 0, err
}

// tagged starts a key that belongs to no store.
func (r *redisServer) tagged(tag string) string { return r.namespace + ":{" + tag + "}:" }

// key builds every item's keys. The store is the hash tag, so one store's keys share a cluster slot.
func (r *redisServer) key(kind string, it item) string {
	return r.namespace + ":{" + string(it.sale.Store) + "}:" + kind + ":" + string(it.sale.Sale) + ":" + string(it.sku)
}

// run sends the calls in one pipeline and fills in their replies. Both scripts take
// keys for each item, one setting, an amount for each item, and then any demands.
func (r *redisServer) run(ctx context.Context, script *redis.Script, cs calls, setting int64, keyKinds ...string) error {
	replies := make(map[*call]*redis.Cmd, len(cs.byStore))
	send := func(eval evalFunc) {
		for _, c := range cs.byStore {
			keys := make([]string, 0, len(c.items)*len(keyKinds))
			args := []any{setting}
			for i, it := range c.items {
				for _, kind := range keyKinds {
					keys = append(keys, r.key(kind, it))
				}
				args = append(args, c.amounts[i])
			}
			for _, d := range c.demands {
				args = append(args, len(d.requests), len(d.lines)/2)
				for _, number := range d.lines {
					args = append(args, number)
				}
			}
			replies[c] = eval(keys, args)
		}
	}
	err := r.pipeline(ctx, script, send)
	for c, reply := range replies {
		c.reply, _ = reply.Text() // The pipeline has returned the first error.
	}
	return err
}

// evalFunc adds a call of a script to a pipeline.
type evalFunc func(keys []string, args []any) *redis.Cmd

// pipeline sends calls of one script, and again with its source if a node lacked it.
// Loading it instead would need every node of a cluster to be up.
func (r *redisServer) pipeline(ctx context.Context, script *redis.Script, send func(evalFunc)) error {
	pipe := r.client.Pipeline()
	send(func(keys []string, args []any) *redis.Cmd { return script.EvalSha(ctx, pipe, keys, args...) })
	replies, err := pipe.Exec(ctx)
	if err != nil && slices.ContainsFunc(replies, lackedScript) {
		send(func(keys []string, args []any) *redis.Cmd { return script.Eval(ctx, pipe, keys, args...) })
		_, err = pipe.Exec(ctx)
	}
	return err
}

func lackedScript(reply redis.Cmder) bool { return redis.HasErrorPrefix(reply.Err(), "NOSCRIPT") }

type debugLog struct{}

func (debugLog) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, "redis client", "message", fmt.Sprintf(format, args...))
}

// The client would print each failed dial; Lists reports an outage once a second.
func init() { redis.SetLogger(debugLog{}) }
