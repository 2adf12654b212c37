package typed

import (
	"cmp"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"
)

var (
	schemaDuration = regexp.MustCompile(`^(-?)P(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?)?$`)
	durationTerm   = regexp.MustCompile(`^(?:, ?|and | )*(\d{1,18}(?:[.,]\d{1,9})?|an? ) ?([a-z]+)\.?`)
	stopwatch      = regexp.MustCompile(`^(\d+):([0-5]\d):([0-5]\d)$`)
	groupedAmount  = regexp.MustCompile(`^[1-9]\d{0,2},\d{3}$`)
)

// units are in the order of a duration. A fraction of one passes to the next, of which it holds some.
var units = []struct {
	names  []string
	letter string
	holds  int64
}{
	{[]string{"year", "y", "yr"}, "Y", 12},
	{[]string{"month", "mo", "mth"}, "M", 0},
	{[]string{"day", "d"}, "D", 24},
	{[]string{"hour", "h", "hr"}, "H", 60},
	{[]string{"minute", "min"}, "M", 60},
	{[]string{"second", "s", "sec"}, "S", 0},
}

const hours, seconds = 3, 5 // their places in units

func readDuration(text string) (string, error) {
	if upper := strings.ToUpper(text); schemaDuration.MatchString(upper) {
		return upper, nil
	}
	rest, negative := strings.CutPrefix(strings.ToLower(text), "-")
	rest = stopwatch.ReplaceAllString(rest, "${1}h ${2}min ${3}s")
	if rest != "" && strings.Trim(rest, "0123456789.,:") == "" {
		return "", AmbiguousError("Do you mean days, hours or minutes? Enter the unit too, as in 2 hours 30 minutes")
	}
	var amounts [6]big.Rat
	for rest != "" {
		term := durationTerm.FindStringSubmatch(rest)
		if term == nil {
			return text, nil
		}
		rest = rest[len(term[0]):]
		if term[2] == "m" && amounts[hours].Sign() == 0 && !strings.HasSuffix(rest, "s") {
			return "", AmbiguousError("Do you mean minutes or months? Enter the word in full")
		}
		if groupedAmount.MatchString(term[1]) {
			return "", AmbiguousError(fmt.Sprintf("Do you mean %s or %s? Enter the one that you mean",
				strings.Replace(term[1], ",", "", 1), strings.Replace(term[1], ",", ".", 1)))
		}
		if !addTerm(&amounts, term[1], term[2]) {
			return text, nil
		}
	}
	duration, ok := writeDuration(&amounts)
	if !ok || text == "" || text == "-" {
		return text, nil
	}
	if negative {
		duration = "-" + duration
	}
	return duration, nil
}

func addTerm(amounts *[6]big.Rat, number, name string) bool {
	amount, ok := new(big.Rat).SetString(strings.Replace(number, ",", ".", 1))
	if !ok {
		amount = big.NewRat(1, 1) // "a" or "an"
	}
	if name != "s" && name != "ms" {
		name = strings.TrimSuffix(name, "s")
	}
	switch name {
	case "w", "wk", "week":
		name = "day"
		amount.Mul(amount, big.NewRat(7, 1))
	case "m":
		name = "minute"
	}
	for i, unit := range units {
		if slices.Contains(unit.names, name) {
			amounts[i].Add(&amounts[i], amount)
			return true
		}
	}
	return false
}

// writeDuration fails for a fraction of a month, which has no fixed length.
func writeDuration(amounts *[6]big.Rat) (string, bool) {
	var text strings.Builder
	for i, unit := range units {
		amount := &amounts[i]
		if !amount.IsInt() && i != seconds {
			if unit.holds == 0 {
				return "", false
			}
			whole := new(big.Rat).SetInt(new(big.Int).Quo(amount.Num(), amount.Denom()))
			passed := new(big.Rat).Sub(amount, whole)
			amounts[i+1].Add(&amounts[i+1], passed.Mul(passed, big.NewRat(unit.holds, 1)))
			amount = whole
		}
		if i == hours {
			text.WriteString("T")
		}
		if amount.Sign() != 0 {
			places, _ := amount.FloatPrec()
			text.WriteString(amount.FloatString(places) + unit.letter)
		}
	}
	return "P" + cmp.Or(strings.TrimSuffix(text.String(), "T"), "T0S"), true
}

func spellDuration(value string) string {
	parts := schemaDuration.FindStringSubmatch(value)
	if parts == nil || strings.HasSuffix(value, "P") || strings.HasSuffix(value, "T") {
		return value
	}
	var words []string
	for i, unit := range units {
		switch amount := strings.TrimLeft(parts[i+2], "0"); amount {
		case "":
		case "1":
			words = append(words, "1 "+unit.names[0])
		default:
			words = append(words, parts[i+2]+" "+unit.names[0]+"s")
		}
	}
	if words == nil {
		return "0 seconds"
	}
	return parts[1] + strings.Join(words, " ")
}
