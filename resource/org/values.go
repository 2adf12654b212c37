package org

import (
	"cmp"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"ketch/internal/fault"
)

// FormatRate writes cents as "42.50", and 0 as nothing.
func FormatRate(cents int64) string {
	if cents == 0 {
		return ""
	}
	return fmt.Sprintf("%d.%02d", cents/100, cents%100)
}

// ratePattern has one or two decimals, so a mark before three digits can only group thousands.
var ratePattern = regexp.MustCompile(`^(\d{0,12}|[1-9]\d{0,2}(?:([.,'’])\d{3}){1,3})(?:([.,])(\d{1,2}))?$`)

var scientific = regexp.MustCompile(`^\d(\.\d{1,15})?[eE]\+?\d{1,2}$`)

// plainNumber undoes full-width digits and a spreadsheet's scientific format.
func plainNumber(text string) string {
	text = strings.TrimSpace(width.Narrow.String(text))
	if !scientific.MatchString(text) {
		return text
	}
	value, _ := new(big.Rat).SetString(text)
	decimals, _ := value.FloatPrec()
	return value.FloatString(decimals)
}

// ParseRate reads an amount as people write it, such as "42.5", "€ 42,50" or "1,200.00", in cents.
func ParseRate(text string) (int64, error) {
	parts := ratePattern.FindStringSubmatch(strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Sc, r) {
			return -1
		}
		return r
	}, plainNumber(text)))
	if parts == nil || parts[2] != "" && parts[2] == parts[3] {
		return 0, invalid("HourlyRate", "the hourly rate must be an amount such as 42.50, not %q", text)
	}
	whole, grouping, decimalMark, decimals := parts[1], parts[2], parts[3], parts[4]
	if decimalMark == "" && strings.ContainsAny(grouping, ".,") && strings.Count(whole, grouping) == 1 {
		return 0, invalid("HourlyRate", "the hourly rate %q could be read in two ways; write it with two decimals or without a mark", text)
	}
	return strconv.ParseInt(strings.ReplaceAll(whole, grouping, "")+(decimals + "00")[:2], 10, 64)
}

// parseInto leaves the field as it is if the text is empty.
func parseInto[T any](field *T, parse func(string) (T, error), text string) (err error) {
	if text != "" {
		*field, err = parse(text)
	}
	return err
}

func parseYesNo(text string) (bool, error) {
	switch Key(text) {
	case "true", "yes", "y", "1", "x", "wahr", "ja", "vrai", "oui", "verdadero", "sí", "waar":
		return true, nil
	case "false", "no", "n", "0", "-", "falsch", "nein", "faux", "non", "falso", "onwaar", "nee":
		return false, nil
	}
	return false, fault.Invalid("%q is neither yes nor no", text)
}

// ParseWorkLimit reads a whole number, also as a spreadsheet writes one ("5.0"). Empty is 0.
func ParseWorkLimit(text string) (int, error) {
	whole := plainNumber(text)
	if i := strings.IndexAny(whole, ".,"); i > 0 && (whole[i+1:] == "0" || whole[i+1:] == "00") {
		whole = whole[:i]
	}
	limit, err := strconv.Atoi(cmp.Or(whole, "0"))
	if err != nil {
		return 0, invalid("WorkLimit", "the work limit must be a whole number, not %q", text)
	}
	return limit, nil
}
