// Package fault breaks a cluster in many ways, and mends it again.
package fault

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/seckill/seckill/e2e/cluster"
	"github.com/seckill/seckill/internal/sleep"
)

// Fault is one way to break a cluster that is serving a crowd.
type Fault struct {
	Name string

	// claims are the parts that it controls. Faults that share none may overlap.
	claims parts

	// Strike leaves the cluster whole again, though perhaps still recovering.
	// It returns false if it was armed and nothing set it off.
	Strike func(context.Context, Scene) (fired bool, err error)
}

// Scene is what a fault acts on.
type Scene struct {
	*cluster.Cluster
	Rng  *rand.Rand
	Hold time.Duration // How long the fault lasts, if it lasts.

	// SkewedBinary builds cluster.BuildSkewed's binary on first use.
	SkewedBinary func() (string, error)
}

func (s Scene) hold(ctx context.Context) { sleep.For(ctx, s.Hold) }

// tripTimeout allows for another fault holding up the work that sets one off.
const tripTimeout = 45 * time.Second

// awaitTrip says whether a sign of the fault's effect showed in time.
func awaitTrip(ctx context.Context, sign func() (bool, error)) bool {
	return cluster.Await(ctx, tripTimeout, "the fault to fire", sign) == nil
}

type parts uint

const (
	gateways parts = 1 << iota
	workers
	reconcilers
	cancellers
	redisServer
	kafkaServer
	mysqlServer
)

// All lists every fault, in a fixed order.
func All() []Fault {
	return slices.Concat(roleFaults(), failpointFaults(), redisFaults(), kafkaFaults(), mysqlFaults())
}

// Step is a fault and its timing.
type Step struct {
	Fault
	After, Hold time.Duration
	Seed        uint64
}

func (s Step) String() string { return fmt.Sprintf("%s after %v for %v", s.Name, s.After, s.Hold) }

// Draw picks one to three faults that may overlap. The first goes by the seed
// in turn, so any len(All()) seeds in a row have every fault.
func Draw(seed uint64, rng *rand.Rand) []Fault {
	all := All()
	drawn := []Fault{all[seed%uint64(len(all))]}
	claimed := drawn[0].claims
	for want := 1 + rng.IntN(3); len(drawn) < want; {
		all = slices.DeleteFunc(all, func(f Fault) bool { return f.claims&claimed != 0 })
		if len(all) == 0 {
			break
		}
		next := all[rng.IntN(len(all))]
		drawn, claimed = append(drawn, next), claimed|next.claims
	}
	return drawn
}

// Named finds faults that may overlap.
func Named(names ...string) (found []Fault, err error) {
	all := All()
	var claimed parts
	for _, name := range names {
		i := slices.IndexFunc(all, func(f Fault) bool { return f.Name == name })
		if i < 0 || all[i].claims&claimed != 0 {
			return nil, fmt.Errorf("fault %q is unknown, or cannot overlap the others of %q", name, names)
		}
		found, claimed = append(found, all[i]), claimed|all[i].claims
	}
	return found, nil
}

// Schedule times the faults to begin in the rush. One in five outlasts both a
// consumer's session and MySQL's patience with an idle transaction.
func Schedule(rng *rand.Rand, faults []Fault) []Step {
	between := func(low, high int) time.Duration { return time.Duration(low+rng.IntN(high-low)) * time.Millisecond }
	steps := make([]Step, len(faults))
	for i, f := range faults {
		steps[i] = Step{Fault: f, After: between(100, 2000), Hold: between(300, 2500), Seed: rng.Uint64()}
		if rng.IntN(5) == 0 {
			steps[i].Hold = between(6500, 8000)
		}
	}
	return steps
}
