package api_test

import (
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"ketch/web/api"
)

// document is what the tests read of the OpenAPI document.
type document struct {
	OpenAPI    string
	Paths      map[string]map[string]operation
	Components struct{ Schemas map[string]schema }

	operations []operation
}

type operation struct {
	ID          string `json:"operationId"`
	Parameters  []struct{ Name string }
	RequestBody message
	Responses   map[string]message

	method, path string
	calls        *regexp.Regexp // matches the calls of steps
}

type message struct {
	Content map[string]struct{ Schema schema }
}

type schema struct {
	Ref        string `json:"$ref"`
	Type       any    // a name, or a list of them
	Format     string
	Enum       []string
	Required   []string
	Items      *schema
	Properties map[string]schema
}

var pathParameter = regexp.MustCompile(`\{\w+\}`)

func (c *client) document() *document {
	var d document
	c.Must(json.Unmarshal([]byte(c.run(step{as: signedOut, call: "GET /openapi.json"}).body), &d))
	if !strings.HasPrefix(d.OpenAPI, "3.1.") {
		c.t.Fatalf("the document is OpenAPI %s", d.OpenAPI)
	}
	for path, methods := range d.Paths {
		for method, o := range methods {
			o.method, o.path = strings.ToUpper(method), strings.TrimPrefix(path, api.Path)
			o.calls = regexp.MustCompile(`^` + o.method + ` ` + pathParameter.ReplaceAllString(o.path, `[^/?]+`) + `(\?.*)?$`)
			d.operations = append(d.operations, o)
		}
	}
	return &d
}

// faults lists how an answer differs from its description.
func (d *document) faults(call string, answer reply) []string {
	i := slices.IndexFunc(d.operations, func(o operation) bool { return o.calls.MatchString(call) })
	if i < 0 {
		return nil // it is a test of a call that does not exist
	}
	status := fmt.Sprint(answer.status)
	if answer.status >= 400 {
		status = "default"
	}
	response, described := d.operations[i].Responses[status]
	if !described {
		return []string{"the status " + status}
	}
	if content, isJSON := response.Content[answer.header.Get("Content-Type")]; isJSON {
		value, _ := parse(answer.body)
		return d.differences("the answer", value, content.Schema)
	}
	return nil
}

func (d *document) differences(place string, value any, s schema) (found []string) {
	if s.Ref != "" {
		s = d.Components.Schemas[path.Base(s.Ref)]
	}
	kinds := map[string]string{
		"<nil>": "null", "bool": "boolean", "string": "string", "json.Number": "integer|number", "[]interface {}": "array", "map[string]interface {}": "object",
	}
	if !slices.ContainsFunc(strings.Split(kinds[fmt.Sprintf("%T", value)], "|"), func(kind string) bool { return strings.Contains(fmt.Sprint(s.Type), kind) }) ||
		s.Enum != nil && !slices.Contains(s.Enum, fmt.Sprint(value)) {
		return []string{fmt.Sprintf("%s is %v", place, value)}
	}
	list, _ := value.([]any)
	for _, element := range list {
		found = append(found, d.differences(place+"[]", element, *s.Items)...)
	}
	object, _ := value.(map[string]any)
	for _, name := range s.Required {
		if _, present := object[name]; !present {
			found = append(found, place+" lacks "+name)
		}
	}
	for name, member := range object {
		if s.Properties != nil {
			found = append(found, d.differences(place+"."+name, member, s.Properties[name])...)
		}
	}
	return found
}
