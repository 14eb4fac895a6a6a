package checker

import (
	"testing"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/require"
)

func TestOnlyRefusalsThatAnotherImpliesAreDropped(t *testing.T) {
	model := shelf{wants: []want{{"a", 2}, {"b", 2}, {"c", 1}, {"d", 2}}}
	during := func(call, ret int64, intent int, what move) porcupine.Operation {
		return porcupine.Operation{Input: request{intent, what}, Call: call, Return: ret}
	}
	kept := []porcupine.Operation{
		during(4, 6, 0, refuseSoldOut),
		during(5, 9, 1, refuseSoldOut), // It only overlaps.
		during(1, 9, 2, refuseSoldOut), // It asks for less.
		during(4, 6, 0, refuseOverLimit),
		during(1, 9, 1, refuseOverLimit), // It is another shopper's.
		during(1, 9, 3, refuseSoldOut),   // It must also come before its own grant.
		during(1, 9, 3, grant),
	}
	implied := []porcupine.Operation{during(1, 9, 1, refuseSoldOut), during(1, 9, 0, refuseOverLimit)}

	require.Equal(t, kept, model.withoutImplied(append(implied, kept...)))
}
