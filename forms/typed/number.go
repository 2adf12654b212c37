package typed

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"ketch/internal/xsd"
)

var (
	number = regexp.MustCompile(`^([+-]?) ?([\d.,' ]*\d[.,]?)([eE][+-]?\d+)?$`)
	// Groups of three digits, or of two before the last as in India.
	grouped = regexp.MustCompile(`^[1-9]\d{0,2}(_\d{3})+$|^[1-9]\d?(_\d\d)+_\d{3}$`)
)

func readNumber(t *xsd.Simple, text string) (string, error) {
	parts := number.FindStringSubmatch(text)
	if parts == nil {
		return text, nil
	}
	sign, digits, exponent := parts[1], parts[2], parts[3]
	whole, fraction := digits, ""
	if i := strings.LastIndexAny(digits, ".,"); i >= 0 && strings.Count(digits, digits[i:i+1]) == 1 {
		// A lone mark before three digits may be either kind. A point is what forms
		// show, so it is a decimal point wherever the type has decimals.
		thousands, either := ungroup(digits)
		places, err := strconv.Atoi(t.Facet("fractionDigits"))
		switch {
		case either && t.Is("integer"), either && digits[i] == ',' && err == nil && places < 3:
			return sign + thousands + exponent, nil
		case either && digits[i] == ',':
			return "", AmbiguousError(fmt.Sprintf("Do you mean %s or %s? Enter the one that you mean", sign+thousands, sign+digits[:i]+"."+digits[i+1:]))
		}
		whole, fraction = digits[:i], digits[i+1:]
	}
	if strings.ContainsAny(whole, ".,' ") {
		var ok bool
		if whole, ok = ungroup(whole); !ok {
			return text, nil
		}
	}
	if fraction == "" || t.Is("integer") && whole != "" && strings.Trim(fraction, "0") == "" {
		return sign + whole + exponent, nil
	}
	return sign + whole + "." + fraction + exponent, nil
}

// ungroup removes thousands separators, if they are all of one kind and in their places.
func ungroup(digits string) (string, bool) {
	i := strings.IndexAny(digits, ".,' ")
	marked := strings.ReplaceAll(digits, digits[i:i+1], "_")
	return strings.ReplaceAll(marked, "_", ""), grouped.MatchString(marked)
}
