package api

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// row is a parameter or a member, as the docs page shows it.
type row struct {
	name, place string
	required    bool
	schema      *huma.Schema
	description string
}

func memberRows(object *huma.Schema, place string) (rows []row) {
	for _, name := range slices.Sorted(maps.Keys(object.Properties)) {
		member := object.Properties[name]
		rows = append(rows, row{name, place, slices.Contains(object.Required, name), member, member.Description})
	}
	return rows
}

func inputRows(operation *huma.Operation) (rows []row) {
	for _, p := range operation.Parameters {
		rows = append(rows, row{p.Name, p.In, p.Required, p.Schema, p.Description})
	}
	if operation.RequestBody == nil {
		return rows
	}
	if file := operation.RequestBody.Content[fileType]; file != nil {
		return append(rows, row{"(the file)", "body", true, file.Schema, "Its bytes, whatever the Content-Type"})
	}
	return append(rows, memberRows(operation.RequestBody.Content["application/json"].Schema, "body")...)
}

// answerSchema returns nil for an answer that has no content.
func answerSchema(operation *huma.Operation) *huma.Schema {
	if response := operation.Responses["200"]; response != nil {
		return cmp.Or(response.Content["application/json"], response.Content["*/*"]).Schema
	}
	return nil
}

func schemaName(schema *huma.Schema) string { return path.Base(schema.Ref) }

func typeName(schema *huma.Schema) string {
	name := cmp.Or(schema.Format, schema.Type)
	switch {
	case schema.Enum != nil:
		name = strings.Join(each(schema.Enum, func(value any) string { return value.(string) }), " | ")
	case schema.Type == huma.TypeInteger || schema.Type == huma.TypeNumber:
		name = schema.Type
	}
	if schema.Nullable {
		name += " or null"
	}
	return name
}

func anchor(title string) string { return strings.ToLower(strings.ReplaceAll(title, " ", "-")) }
