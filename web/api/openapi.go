package api

import (
	"reflect"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"ketch/engine"
)

const (
	fileType     = "application/octet-stream"
	schemaPrefix = "#/components/schemas/"
)

// description is the OpenAPI document, with its operations in the order in which they were added.
type description struct {
	*huma.OpenAPI
	operations []*huma.Operation
}

// describe builds the OpenAPI document from the types that the endpoints decode and encode.
func (s *server) describe() description {
	schemas := huma.NewMapRegistry(schemaPrefix, huma.DefaultSchemaNamer)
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
	operations := each(s.endpoints, func(e *endpoint) *huma.Operation { return e.describe(schemas) })
	for i, e := range s.endpoints {
		if !slices.ContainsFunc(document.Tags, func(tag *huma.Tag) bool { return tag.Name == e.topic }) {
			document.Tags = append(document.Tags, &huma.Tag{Name: e.topic})
		}
		document.AddOperation(operations[i])
	}
	completeSchemas(schemas)
	return description{document, operations}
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
	body := objectOf(schemas, e.input.members)
	body.AdditionalProperties = false
	return &huma.RequestBody{Required: body.Required != nil, Content: content("application/json", body)}
}

func objectOf(schemas huma.Registry, members []field) *huma.Schema {
	object := &huma.Schema{Type: huma.TypeObject, Properties: map[string]*huma.Schema{}}
	for _, member := range members {
		property := huma.SchemaFromField(schemas, member.StructField, "")
		// A list is never null, and a pointer only where it is not left out instead.
		property.Nullable = member.required && member.Type.Kind() == reflect.Pointer
		if object.Properties[member.name] = property; member.required {
			object.Required = append(object.Required, member.name)
		}
	}
	return object
}

// completeSchemas describes each named type as JSON writes it. Huma passes over an embedded struct that is not exported.
func completeSchemas(schemas huma.Registry) {
	for known := 0; known < len(schemas.Map()); { // members can bring further types
		known = len(schemas.Map())
		for name, schema := range schemas.Map() {
			*schema = *objectOf(schemas, inputOf(schemas.TypeFromRef(schemaPrefix+name)).members)
		}
	}
}

func fileSchema() *huma.Schema { return &huma.Schema{Type: huma.TypeString, Format: "binary"} }

func content(mediaType string, schema *huma.Schema) map[string]*huma.MediaType {
	return map[string]*huma.MediaType{mediaType: {Schema: schema}}
}
