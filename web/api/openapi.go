package api

import (
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"ketch/engine"
)

const fileType = "application/octet-stream"

// describe builds the OpenAPI document from the types that the endpoints decode and encode.
func (s *server) describe() *huma.OpenAPI {
	schemas := huma.NewMapRegistry("#/components/schemas/", huma.DefaultSchemaNamer)
	for _, id := range []reflect.Type{reflect.TypeFor[engine.Key](), reflect.TypeFor[engine.CaseID](), reflect.TypeFor[engine.SpecID]()} {
		schemas.RegisterTypeAlias(id, reflect.TypeFor[string]())
	}
	document := &huma.OpenAPI{
		OpenAPI:  "3.1.0",
		Info:     &huma.Info{Title: "Ketch", Version: "1", Description: "The JSON API of the Ketch workflow server."},
		Servers:  []*huma.Server{{URL: s.base + "/"}},
		Security: []map[string][]string{{"token": {}}, {"password": {}}},
		Components: &huma.Components{Schemas: schemas, SecuritySchemes: map[string]*huma.SecurityScheme{
			"token":    {Type: "http", Scheme: "bearer"},
			"password": {Type: "http", Scheme: "basic"},
		}},
	}
	for _, e := range s.endpoints {
		if !slices.ContainsFunc(document.Tags, func(tag *huma.Tag) bool { return tag.Name == e.topic }) {
			document.Tags = append(document.Tags, &huma.Tag{Name: e.topic})
		}
		document.AddOperation(e.describe(schemas))
	}
	for _, schema := range schemas.Map() {
		schema.AdditionalProperties = nil // so that a later version may add to an answer
		for _, property := range schema.Properties {
			property.Nullable = property.Nullable && property.Type != huma.TypeArray // lists are never null
		}
	}
	return document
}

func (e *endpoint) describe(schemas huma.Registry) *huma.Operation {
	operation := &huma.Operation{
		Method: e.method, Path: Path + e.path, OperationID: e.id, Summary: e.summary, Tags: []string{e.topic},
		RequestBody: e.describeBody(schemas),
		Responses: map[string]*huma.Response{
			"default": {Description: "A refusal or a failure", Content: content(problemType, schemas.Schema(reflect.TypeFor[problem](), true, ""))},
		},
	}
	for _, p := range e.input.parameters {
		schema := huma.SchemaFromField(schemas, p.StructField, "")
		if p.in == "path" && schema.Type == huma.TypeInteger { // an id, which answers give as text
			schema = &huma.Schema{Type: huma.TypeString}
		}
		parameter := &huma.Param{Name: p.name, In: p.in, Required: p.required, Description: schema.Description, Schema: schema}
		schema.Description, operation.Parameters = "", append(operation.Parameters, parameter)
	}
	switch e.output {
	case reflect.TypeFor[none]():
		operation.Responses["204"] = &huma.Response{Description: "Done"}
	case reflect.TypeFor[download]():
		operation.Responses["200"] = &huma.Response{Description: "The file", Content: content("*/*", fileSchema())}
	default:
		operation.Responses["200"] = &huma.Response{Description: "Done", Content: content("application/json", schemas.Schema(e.output, true, ""))}
	}
	return operation
}

func (e *endpoint) describeBody(schemas huma.Registry) *huma.RequestBody {
	switch {
	case e.input.upload != nil:
		return &huma.RequestBody{Required: true, Content: content(fileType, fileSchema())}
	case e.input.members == nil:
		return nil
	}
	body := &huma.Schema{Type: huma.TypeObject, Properties: map[string]*huma.Schema{}, AdditionalProperties: false}
	for _, member := range e.input.members {
		property := huma.SchemaFromField(schemas, member.StructField, strings.ToUpper(e.id[:1])+e.id[1:]+member.Name)
		property.Nullable, body.Properties[member.name] = false, property
		if member.required {
			body.Required = append(body.Required, member.name)
		}
	}
	return &huma.RequestBody{Required: body.Required != nil, Content: content("application/json", body)}
}

func fileSchema() *huma.Schema { return &huma.Schema{Type: huma.TypeString, Format: "binary"} }

func content(mediaType string, schema *huma.Schema) map[string]*huma.MediaType {
	return map[string]*huma.MediaType{mediaType: {Schema: schema}}
}
