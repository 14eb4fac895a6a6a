package cluster

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	toxiproxy "github.com/Shopify/toxiproxy/v2"
	"github.com/Shopify/toxiproxy/v2/toxics"
	"github.com/rs/zerolog"
)

var registerValve = sync.OnceFunc(func() { toxics.Register("valve", new(valve)) })

// Link is a toxiproxy between some roles and one server.
type Link struct {
	proxy *toxiproxy.Proxy
	valve *valve
	addr  string
}

// newLink tries further ports, as a child that is being started can hold one for a moment after it was found free.
func newLink(ctx context.Context, upstream string) (*Link, error) {
	const tries = 10
	for try := 1; ; try++ {
		addr, err := freeAddr(ctx)
		if err != nil {
			return nil, err
		}
		if link, err := linkAt(addr, upstream); try == tries || !errors.Is(err, syscall.EADDRINUSE) {
			return link, err
		}
	}
}

func linkAt(addr, upstream string) (*Link, error) {
	registerValve()
	proxy := toxiproxy.NewProxy(toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop()), addr, addr, upstream)
	added, err := proxy.Toxics.AddToxicJson(strings.NewReader(`{"type":"valve","stream":"upstream"}`))
	if err != nil {
		return nil, err
	}
	v, ok := added.Toxic.(*valve)
	if !ok {
		return nil, errors.New("toxiproxy made another toxic than the valve")
	}
	return &Link{proxy: proxy, valve: v, addr: addr}, proxy.Start()
}

// Cut closes every connection and refuses new ones until Mend.
func (l *Link) Cut() { l.proxy.Stop() }

// Mend undoes Cut.
func (l *Link) Mend() error { return l.proxy.Start() }

// Stall holds requests back in silence, as a partition does. They are delivered
// on resume, long after their senders may have given up.
func (l *Link) Stall() (resume func()) {
	l.valve.stall.Lock()
	return l.valve.stall.Unlock
}

// Snag hangs up on every third request that contains word, in upper or lower
// case. Most are delivered first, so that they take effect and only the reply is
// lost.
func (l *Link) Snag(word string) (hangUps func() int64, end func()) {
	s := &snag{word: []byte(strings.ToLower(word))}
	l.valve.snag.Store(s)
	return func() int64 { return s.seen.Load() / snagEvery }, func() { l.valve.snag.Store(nil) }
}

const snagEvery = 3

type snag struct {
	word []byte
	seen atomic.Int64
}

func (s *snag) judge(request []byte) (deliver, hangUp bool) {
	if s == nil || !bytes.Contains(bytes.ToLower(request), s.word) {
		return true, false
	}
	n := s.seen.Add(1)
	return n%(snagEvery*snagEvery) != 0, n%snagEvery == 0
}

// valve is a toxic that stays in place and is switched. Adding or removing a
// toxic waits for every connection, which a frozen role would hold up.
type valve struct {
	stall sync.RWMutex
	snag  atomic.Pointer[snag]
}

// Pipe implements toxics.Toxic.
func (v *valve) Pipe(stub *toxics.ToxicStub) {
	for chunk := range stub.Input {
		if stub.Closed() {
			continue // The stage before must not block.
		}
		v.awaitFlow()
		deliver, hangUp := v.snag.Load().judge(chunk.Data)
		if deliver {
			stub.Output <- chunk
		}
		if hangUp {
			stub.Close()
		}
	}
	stub.Close()
}

func (v *valve) awaitFlow() {
	v.stall.RLock()
	defer v.stall.RUnlock()
}
