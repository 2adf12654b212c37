package xquery

import (
	"math"
	"slices"

	"ketch/internal/dom"
)

type atomicType uint8

const (
	notAtomic atomicType = iota
	xsAnyAtomic
	xsUntyped
	xsString
	xsAnyURI
	xsBoolean
	xsQName
	xsNumeric
	xsDouble
	xsFloat
	xsDecimal
	xsInteger
	xsDuration
	xsYearMonthDuration
	xsDayTimeDuration
	xsDateTime // the last three are in the order of xstime.Form
	xsDate
	xsTime
	xsLong
	xsInt
	xsShort
	xsByte
	xsNonPositiveInteger
	xsNegativeInteger
	xsNonNegativeInteger
	xsPositiveInteger
	xsUnsignedLong
	xsUnsignedInt
	xsUnsignedShort
	xsUnsignedByte
)

type typeDefinition struct {
	name     string
	base     atomicType
	min, max *decimal // nil if there is no bound
}

var atomicTypes = [...]typeDefinition{
	xsAnyAtomic:          {name: "anyAtomicType"},
	xsUntyped:            {name: "untypedAtomic", base: xsAnyAtomic},
	xsString:             {name: "string", base: xsAnyAtomic},
	xsAnyURI:             {name: "anyURI", base: xsAnyAtomic},
	xsBoolean:            {name: "boolean", base: xsAnyAtomic},
	xsQName:              {name: "QName", base: xsAnyAtomic},
	xsNumeric:            {name: "numeric", base: xsAnyAtomic},
	xsDouble:             {name: "double", base: xsNumeric},
	xsFloat:              {name: "float", base: xsNumeric},
	xsDecimal:            {name: "decimal", base: xsNumeric},
	xsInteger:            {name: "integer", base: xsDecimal},
	xsDuration:           {name: "duration", base: xsAnyAtomic},
	xsYearMonthDuration:  {name: "yearMonthDuration", base: xsDuration},
	xsDayTimeDuration:    {name: "dayTimeDuration", base: xsDuration},
	xsDateTime:           {name: "dateTime", base: xsAnyAtomic},
	xsDate:               {name: "date", base: xsAnyAtomic},
	xsTime:               {name: "time", base: xsAnyAtomic},
	xsLong:               {"long", xsInteger, integer(math.MinInt64), integer(math.MaxInt64)},
	xsInt:                {"int", xsLong, integer(math.MinInt32), integer(math.MaxInt32)},
	xsShort:              {"short", xsInt, integer(math.MinInt16), integer(math.MaxInt16)},
	xsByte:               {"byte", xsShort, integer(math.MinInt8), integer(math.MaxInt8)},
	xsNonPositiveInteger: {"nonPositiveInteger", xsInteger, nil, integer(0)},
	xsNegativeInteger:    {"negativeInteger", xsNonPositiveInteger, nil, integer(-1)},
	xsNonNegativeInteger: {"nonNegativeInteger", xsInteger, integer(0), nil},
	xsPositiveInteger:    {"positiveInteger", xsNonNegativeInteger, integer(1), nil},
	xsUnsignedLong:       {"unsignedLong", xsNonNegativeInteger, integer(0), parseDecimal("18446744073709551615", xsInteger)},
	xsUnsignedInt:        {"unsignedInt", xsUnsignedLong, integer(0), integer(math.MaxUint32)},
	xsUnsignedShort:      {"unsignedShort", xsUnsignedInt, integer(0), integer(math.MaxUint16)},
	xsUnsignedByte:       {"unsignedByte", xsUnsignedShort, integer(0), integer(math.MaxUint8)},
}

var unsupportedTypes = []string{
	"gYear", "gYearMonth", "gMonth", "gMonthDay", "gDay", "dateTimeStamp", "hexBinary", "base64Binary", "NOTATION", "error",
	"normalizedString", "token", "language", "Name", "NCName", "NMTOKEN", "NMTOKENS", "ID", "IDREF", "IDREFS", "ENTITY", "ENTITIES",
}

// typeNamed returns notAtomic for a name that is not in the table.
func typeNamed(name dom.Name) atomicType {
	if name.Space != xsNamespace {
		return notAtomic
	}
	return atomicType(max(0, slices.IndexFunc(atomicTypes[:], func(t typeDefinition) bool { return t.name == name.Local })))
}

func (t atomicType) String() string { return "xs:" + atomicTypes[t].name }

// is reports whether t is base or is derived from it.
func (t atomicType) is(base atomicType) bool {
	for t != notAtomic && t != base {
		t = atomicTypes[t].base
	}
	return t == base
}

var kindNames = [...]string{
	dom.Document: "document-node", dom.Element: "element", dom.Attribute: "attribute",
	dom.Text: "text", dom.Comment: "comment", dom.Instruction: "processing-instruction",
}

// nodeTest selects nodes by kind and name. The zero value selects all.
type nodeTest struct {
	byKind, bySpace, byLocal bool
	kind                     dom.Kind
	name                     dom.Name
}

func (t *nodeTest) matches(n *dom.Node) bool {
	return (!t.byKind || n.Kind == t.kind) &&
		(!t.byLocal || n.Name.Local == t.name.Local) &&
		(!t.bySpace || n.Name.Space == t.name.Space)
}

// sequenceType is a kind of item and how many of them. With neither an atomic
// type nor a node test, any item will do.
type sequenceType struct {
	atomic   atomicType
	node     *nodeTest
	min, max int
}

func one(t atomicType) sequenceType   { return sequenceType{atomic: t, min: 1, max: 1} }
func maybe(t atomicType) sequenceType { return sequenceType{atomic: t, max: 1} }
func many(t atomicType) sequenceType  { return sequenceType{atomic: t, max: math.MaxInt} }

func (t sequenceType) matches(items Sequence) bool {
	return t.min <= len(items) && len(items) <= t.max && (t.atomic == notAtomic && t.node == nil ||
		!slices.ContainsFunc(items, func(item Item) bool { return !t.admits(item) }))
}

func (t sequenceType) admits(item Item) bool {
	if t.node == nil {
		return item.kind().is(t.atomic)
	}
	n, ok := item.(node)
	return ok && t.node.matches(n.Node)
}

func (t sequenceType) String() string {
	name := "item()"
	switch {
	case t.max == 0:
		return "empty-sequence()"
	case t.atomic != notAtomic:
		name = t.atomic.String()
	case t.node != nil && t.node.byKind:
		name = kindNames[t.node.kind] + "(" + t.node.name.Local + ")"
	case t.node != nil:
		name = "node()"
	}
	return [2][2]string{{"at most one ", "any number of "}, {"one ", "one or more "}}[t.min][min(t.max-1, 1)] + name
}
