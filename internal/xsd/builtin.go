package xsd

// builtins holds XSD's simple types: the type that each derives from, which is
// empty for a primitive one, and what a value of it is, in plain words.
var builtins = map[string]struct{ base, plain string }{
	"anySimpleType":      {"", "text"},
	"string":             {"", "text"},
	"normalizedString":   {"string", "text on one line"},
	"token":              {"normalizedString", "text on one line"},
	"language":           {"token", "a language code, such as en or pt-BR"},
	"NMTOKEN":            {"token", "one word of letters, digits, hyphens or full stops"},
	"NMTOKENS":           {"token", "words separated by spaces"},
	"Name":               {"token", "a name that starts with a letter and has no spaces"},
	"NCName":             {"Name", "a name that starts with a letter and has no spaces or colons"},
	"ID":                 {"NCName", "a unique name that starts with a letter and has no spaces"},
	"IDREF":              {"NCName", "a name that starts with a letter and has no spaces"},
	"IDREFS":             {"token", "names separated by spaces"},
	"ENTITY":             {"NCName", "the name of an entity"},
	"ENTITIES":           {"token", "names of entities"},
	"QName":              {"", "a name that starts with a letter and has no spaces"},
	"NOTATION":           {"", "the name of a notation"},
	"anyURI":             {"", "an address, such as https://example.org/page"},
	"boolean":            {"", "true or false"},
	"decimal":            {"", "a number, such as 12.5"},
	"float":              {"", "a number, such as 12.5"},
	"double":             {"", "a number, such as 12.5"},
	"integer":            {"decimal", "a whole number"},
	"long":               {"integer", "a whole number of at most 18 digits"},
	"int":                {"long", "a whole number from -2147483648 to 2147483647"},
	"short":              {"int", "a whole number from -32768 to 32767"},
	"byte":               {"short", "a whole number from -128 to 127"},
	"nonNegativeInteger": {"integer", "a whole number, 0 or more"},
	"positiveInteger":    {"nonNegativeInteger", "a whole number, 1 or more"},
	"nonPositiveInteger": {"integer", "a whole number, 0 or less"},
	"negativeInteger":    {"nonPositiveInteger", "a whole number, -1 or less"},
	"unsignedLong":       {"nonNegativeInteger", "a whole number, 0 or more, of at most 19 digits"},
	"unsignedInt":        {"unsignedLong", "a whole number from 0 to 4294967295"},
	"unsignedShort":      {"unsignedInt", "a whole number from 0 to 65535"},
	"unsignedByte":       {"unsignedShort", "a whole number from 0 to 255"},
	"date":               {"", "a real date, such as 2027-03-31"},
	"time":               {"", "a time, such as 14:30:00"},
	"dateTime":           {"", "a real date and time, such as 2027-03-31T14:30:00"},
	"duration":           {"", "a duration, such as PT10S or P2DT4H"},
	"gYear":              {"", "a year, such as 2027"},
	"gYearMonth":         {"", "a year and month, such as 2027-03"},
	"gMonth":             {"", "a month, such as --03"},
	"gMonthDay":          {"", "a month and day, such as --03-31"},
	"gDay":               {"", "a day of the month, such as ---31"},
	"hexBinary":          {"", "pairs of hexadecimal digits, such as 0FB7"},
	"base64Binary":       {"", "Base64 text"},
}

// IsBuiltin reports whether a local name is that of one of XSD's simple types.
func IsBuiltin(typeName string) bool {
	_, ok := builtins[typeName]
	return ok
}

// Describe says in plain words what a value of a type is, as in "a whole number".
func Describe(typeName string) string {
	if builtin, ok := builtins[typeName]; ok {
		return builtin.plain
	}
	if typeName == "" {
		return "a value of its type"
	}
	return "a valid " + typeName
}
