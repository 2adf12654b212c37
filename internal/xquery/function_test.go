package xquery

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"ketch/internal/dom"
)

// awkward values lie at the edges of each type.
var awkward = map[atomicType][]string{
	notAtomic: {`()`, `(/)`, `/Net/limit`, `/Net/empty`, `/Net/due`, `//price`, `//@id`, `<p:a xmlns:p="u"><!--c--></p:a>`, `(1, 'a')`, `true()`},
	xsString:  {`''`, `'a'`, `' a  b '`, `'é😀b'`, `'12'`, `'(a|b)+'`, `'[^a-c]'`, `'$1'`, `'i'`, `'#,##0.0#'`, `'.#%'`, `'[D01]/[MNn]/[Y]'`, `'[h]:[m].[f001] [Z]'`},
	xsInteger: {`0`, `1`, `2`, `(-1)`, `97`, `1234567`, `99999999999999999999`, `xs:byte(-128)`, `(1, 2, 2)`},
	xsDecimal: {`0.0`, `0.5`, `(-2.5)`, `1.005`, `0.000000007`, `1234.5678`},
	xsDouble:  {`0e0`, `(-0e0)`, `2.5e0`, `(-0.4e0)`, `1e300`, `5e-324`, `number('NaN')`, `xs:double('-INF')`, `xs:float(1.1)`},
	xsQName:   {`xs:QName('a')`, `QName('u', 'p:a')`},
	xsDate:    {`xs:date('2028-02-29')`, `xs:date('1999-12-31-14:00')`, `xs:date('999999999-12-31')`},
	xsTime:    {`xs:time('00:00:00')`, `xs:time('23:59:59.999+05:30')`},

	xsDateTime:          {`xs:dateTime('2030-01-31T12:00:00')`, `xs:dateTime('1969-12-31T23:59:59.5Z')`},
	xsDuration:          {`xs:duration('-P1Y2M3DT4.5S')`},
	xsDayTimeDuration:   {`xs:dayTimeDuration('PT0S')`, `xs:dayTimeDuration('-PT5H30M')`, `xs:dayTimeDuration('P400DT0.25S')`},
	xsYearMonthDuration: {`xs:yearMonthDuration('P1M')`, `xs:yearMonthDuration('-P1Y1M')`},
}

// awkwardQueries tries every function, operator and cast on awkward values.
func awkwardQueries(rounds int) []string {
	random := rand.New(rand.NewPCG(3, 4))
	types := slices.Sorted(maps.Keys(awkward))
	value := func(want atomicType) string {
		t := types[random.IntN(len(types))]
		for !t.is(want) && random.IntN(50) > 0 {
			t = types[random.IntN(len(types))]
		}
		return awkward[t][random.IntN(len(awkward[t]))]
	}
	names := slices.SortedFunc(maps.Keys(library), func(a, b dom.Name) int { return cmp.Compare(a.Local, b.Local) })
	var queries []string
	for range rounds {
		for _, name := range names {
			f := library[name]
			var args []string
			for _, param := range f.params[:len(f.params)-random.IntN(f.optional+1)] {
				args = append(args, value(param.atomic))
			}
			queries = append(queries, fmt.Sprintf("Q{%s}%s(%s)", name.Space, name.Local, strings.Join(args, ", ")))
		}
		for _, l := range levels {
			for _, op := range l.operators {
				queries = append(queries, value(notAtomic)+" "+op+" "+value(notAtomic), value(xsNumeric)+" "+op+" "+value(xsNumeric))
			}
		}
		for t := xsUntyped; int(t) < len(atomicTypes); t++ {
			queries = append(queries, fmt.Sprintf("(%s) cast as %s?", value(notAtomic), t))
		}
	}
	return queries
}

func TestAwkwardValuesGiveAResultOrAnError(t *testing.T) {
	context, results := document(t, netData), 0
	queries := awkwardQueries(100)
	for _, source := range queries {
		_, err := evaluate(source, context)
		if _, ok := errors.AsType[*Error](err); err == nil {
			results++
		} else if !ok {
			t.Errorf("%s: %v", source, err)
		}
	}
	if results < len(queries)/3 {
		t.Errorf("only %d of %d queries gave a result", results, len(queries))
	}
}
