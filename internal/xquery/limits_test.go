package xquery

import (
	"errors"
	"strings"
	"testing"

	"ketch/internal/fault"
)

// doubled binds $v to first, and then so many times to next.
func doubled(first, next string, times int, result string) string {
	return "let $v := " + first + strings.Repeat(" let $v := "+next, times) + " return " + result
}

var runaways = map[string]string{
	"long source":     strings.Repeat("1,", maxSource) + "1",
	"deep brackets":   strings.Repeat("(", 10_000),
	"deep elements":   strings.Repeat("<a>", 10_000),
	"range":           `1 to 99999999999999999999`,
	"loops":           `count(for $a in 1 to 9999, $b in 1 to 9999, $c in 1 to 9999 where false() return 1)`,
	"comparison":      `(1 to 99999) = (100000 to 199999)`,
	"sequence":        doubled("1", "($v, $v)", 60, "$v"),
	"string":          doubled("'ab'", "$v || $v", 60, "$v"),
	"tree":            doubled("<a/>", "<a>{$v, $v}</a>", 60, "$v"),
	"deep result":     doubled("<a/>", "<a>{$v}</a>", 250, "$v"),
	"repeated result": doubled("'ab'", "$v || $v", 18, "let $a := <a>{$v}</a> return (1 to 9999) ! $a"),
	"string value":    doubled("'ab'", "$v || $v", 18, "let $a := <a>{$v}</a> return string(<b>{(1 to 9999) ! $a}</b>)"),
	"separator":       doubled("'ab'", "$v || $v", 18, "string-join(1 to 99999, $v)"),
	"replacement":     doubled("'ab'", "$v || $v", 16, "replace($v, 'a', $v)"),
	"rescanning":      doubled("'aa'", "$v || $v", 16, "replace($v, 'a*b|a', '')"),
	"large pattern":   `matches('a', '(` + strings.Repeat("a?", 500) + `){1000}')`,
	"many patterns":   `count((1 to 99999)[matches('a', '[\w-[\p{Lu}]]' || .)])`,
	"castable":        `let $all := 1 to 9999 for $a in $all, $b in $all return 'x' castable as xs:date`,
	"division":        doubled("99999999", "$v * $v", 6, "let $all := 1 to 9999 for $a in $all return $all[$v div $a = .]"),
	"rounding":        `let $all := 1 to 9999 for $a in $all return $all[round(1e-300, $a) = round(., -999)]`,
	"dates":           `let $all := 1 to 9999 for $a in $all, $b in $all where xs:date('2030-01-01') + xs:dayTimeDuration('P1D') * $b = () return 1`,
}

func TestRunawaysAreRefused(t *testing.T) {
	for name, source := range runaways {
		t.Run(name, func(t *testing.T) {
			if _, err := evaluate(source, nil); !errors.Is(err, fault.ErrLimit) || errors.Is(err, fault.ErrInvalid) {
				t.Errorf("got %v, want a limit", err)
			}
		})
	}
}

func TestAJoinOfAThousandByAThousandIsWithinTheLimit(t *testing.T) {
	const join = `count(for $a in //item return /Net/order/item[name = $a/name])`
	if got := mustEval(t, join, orderOf(t, 1000)).Text(); got != "1000" {
		t.Errorf("got %s pairs", got)
	}
}

func TestANumberCannotGrowWithoutBound(t *testing.T) {
	for _, first := range []string{"99", "0.07"} {
		if _, err := evaluate(doubled(first, "$v * $v", 60, "$v"), nil); !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("squaring %s: got %v", first, err)
		}
	}
}
