// This program takes a support ticket to its end, with nothing but a client that is generated beside it.
package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
)

var ctx = context.Background()

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	server, password, file := os.Args[1], os.Args[2], os.Args[3]
	as := func(user string) *ClientWithResponses {
		return must(NewClientWithResponses(server, WithRequestEditorFn(func(_ context.Context, request *http.Request) error {
			request.SetBasicAuth(user, password)
			return nil
		})))
	}
	admin, sam := as("admin"), as("sam")

	loaded := must(admin.UploadSpecificationWithBodyWithResponse(ctx, "application/octet-stream", must(os.Open(file)))).JSON200
	launched := must(admin.LaunchCaseWithResponse(ctx, &LaunchCaseParams{IdempotencyKey: new("first")}, LaunchCaseJSONRequestBody{
		Process: loaded.Processes[0].Id, Data: &map[string]any{"subject": "The printer is silent"},
	})).JSON200

	outputs := map[string]map[string]any{"triage": {"priority": "Urgent"}, "resolve": {"answer": "Turn it off and on"}, "confirm": {"solved": true}}
	var last string
	for range len(outputs) {
		item := must(sam.ListQueueWithResponse(ctx, "offered", nil)).JSON200.Items[0]
		last = must(sam.StartItemWithResponse(ctx, item.Id)).JSON200.Id
		must(sam.CompleteItemWithResponse(ctx, last, nil, CompleteItemJSONRequestBody{Data: new(outputs[item.Task])}))
		fmt.Println(item.Task)
	}

	ended := must(admin.GetCaseWithResponse(ctx, launched.Id, nil)).JSON200
	fmt.Printf("%s: %s\n", ended.Status, ended.Data["answer"])
	refused := must(sam.CompleteItemWithResponse(ctx, last, nil, CompleteItemJSONRequestBody{}))
	fmt.Println("lost to", *refused.ApplicationproblemJSONDefault.Won)
}
