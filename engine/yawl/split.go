package yawl

import (
	"strings"

	"ketch/engine/model"
)

// verifySplit checks that the flows out of a task, sorted by ordering, suit its split.
func verifySplit(task *model.Task, arrows []arrow, at place) {
	split := strings.ToUpper(string(task.Split))
	defaults := 0
	for i, arrow := range arrows {
		if fault := arrowFault(task.Split, arrow); fault != "" {
			at.refuse(arrow.element.Line, "the flow to %q leaves an %s-split, so it %s", arrow.to, split, fault)
		} else if i > 0 && arrow.isOrdered && arrow.ordering == arrows[i-1].ordering {
			at.refuse(arrow.element.Line, "the flows to %q and %q both have the ordering %d", arrows[i-1].to, arrow.to, arrow.ordering)
		}
		if arrow.isDefault {
			defaults++
		}
	}
	if task.Split != model.And && len(arrows) > 0 && defaults != 1 {
		at.refuse(task.Line, "an %s-split needs exactly one default flow, and this one has %d", split, defaults)
	}
}

func arrowFault(split model.Gate, flow arrow) string {
	tests := flow.predicate != nil
	switch {
	case split == model.And && tests:
		return "cannot have a predicate"
	case split == model.And && flow.isDefault:
		return "cannot be a default flow"
	case split == model.Or && !tests:
		return "needs a predicate"
	case split == model.Or && flow.isOrdered:
		return "cannot have an ordering"
	case split == model.Xor && tests && flow.isDefault:
		return "cannot both have a predicate and be the default flow"
	case split == model.Xor && !tests && !flow.isDefault:
		return "needs a predicate, unless it is the default flow"
	case split == model.Xor && tests && !flow.isOrdered:
		return "needs an ordering for its predicate"
	}
	return ""
}
