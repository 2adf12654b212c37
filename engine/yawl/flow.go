package yawl

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"ketch/engine/model"
	"ketch/internal/dom"
)

// arrow is a flow as the file writes it.
type arrow struct {
	element   *dom.Node
	to        string
	predicate *dom.Node // nil if there is none
	ordering  int
	isOrdered bool
	isDefault bool
}

// arrowsFrom reads the flows out of a node. Of two to the same node the later one counts, as in YAWL.
func (r *netReader) arrowsFrom(node *dom.Node, at place) []arrow {
	var arrows []arrow
	positions := map[string]int{}
	for element := range node.All("flowsInto") {
		next := readArrow(element, at)
		position, again := positions[next.to]
		switch {
		case !r.hasNode(next.to):
			at.refuse(element.Line, "a flow from %q leads to %q, which is not in this net", idOf(node), next.to)
		case slices.Contains(r.net.Starts, r.conditions[next.to]):
			at.refuse(element.Line, "a flow from %q leads back into the input condition", idOf(node))
		case again:
			at.warn(element.Line, "there are two flows from %q to %q; only this one counts", idOf(node), next.to)
			arrows[position] = next
		default:
			positions[next.to] = len(arrows)
			arrows = append(arrows, next)
		}
	}
	return arrows
}

func readArrow(element *dom.Node, at place) arrow {
	read := arrow{
		element:   element,
		to:        idOf(element.Child("nextElementRef")),
		predicate: element.Child("predicate"),
		isDefault: element.Child("isDefaultFlow") != nil,
		ordering:  math.MaxInt,
	}
	if read.predicate != nil && read.predicate.Text() == "" {
		at.refuse(read.predicate.Line, "the predicate of the flow to %q is empty", read.to)
	}
	if text, given := read.predicate.LookupAttr(dom.Name{Local: "ordering"}); given {
		var err error
		if read.ordering, err = strconv.Atoi(strings.TrimSpace(text)); err != nil {
			at.refuse(read.predicate.Line, "the ordering %q of the flow to %q is not a whole number", brief(text), read.to)
		}
		read.isOrdered = true
	}
	return read
}

func (r *netReader) readConditionFlows(condition *model.Condition, element *dom.Node) {
	report, isStart := r.at.refuse, element.Name.Local == "inputCondition"
	if isStart {
		report = r.at.warn // YAWL does not verify these flows, so files that load there have such faults
	}
	for _, arrow := range r.arrowsFrom(element, r.at) {
		if arrow.predicate != nil || arrow.isDefault {
			report(arrow.element.Line, "the flow from the condition %q to %q has a predicate or is a default flow; only a task's split can choose", condition.ID, arrow.to)
		}
		if task := r.tasks[arrow.to]; task != nil {
			feed(condition, task)
			continue
		}
		report(arrow.element.Line, "a flow joins the conditions %q and %q, so no token can follow it; put a task between them", condition.ID, arrow.to)
		if isStart {
			r.shortcuts = append(r.shortcuts, r.conditions[arrow.to])
		}
	}
}

func feed(condition *model.Condition, task *model.Task) {
	condition.To = append(condition.To, task)
	task.In = append(task.In, condition)
}

func (r *netReader) readTaskFlows(task *model.Task, element *dom.Node, at place) {
	arrows := r.arrowsFrom(element, at)
	slices.SortStableFunc(arrows, func(a, b arrow) int { return cmp.Compare(a.ordering, b.ordering) })
	verifySplit(task, arrows, at)
	for _, arrow := range arrows {
		flow := &model.Flow{To: r.conditions[arrow.to], Label: textOf(arrow.element, "documentation"), Line: arrow.element.Line, Default: arrow.isDefault}
		if flow.To == nil {
			flow.To = r.addImplicit(task, r.tasks[arrow.to], flow.Line)
		}
		if arrow.predicate != nil {
			r.readPredicate(flow, arrow, at)
		}
		flow.To.From = append(flow.To.From, task)
		task.Out = append(task.Out, flow)
	}
}

func (r *netReader) addImplicit(from, to *model.Task, line int) *model.Condition {
	id := fmt.Sprintf("c{%s_%s}", from.ID, to.ID)
	for r.hasNode(id) { // "a_b" to "c" and "a" to "b_c" give the same name
		id += "'"
	}
	condition := r.addCondition(&model.Condition{ID: id, Line: line, Implicit: true})
	r.implicit[model.Edge{From: from.ID, To: to.ID}] = condition
	feed(condition, to)
	return condition
}
