package xpdl

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"ketch/engine/model"
	"ketch/internal/dom"
)

// JaWE's sizes, for files that give only positions.
const (
	activityWidth, activityHeight = 90, 55
	routeSize                     = 40
	smallestLane, laneMargin      = 150, 10
	stepDistance                  = 130
)

// drawn is where an editor put an activity. JaWE counts from the corner of its lane.
type drawn struct {
	model.Box
	lane string
}

// layout returns nil unless the file places every activity.
func (b *netBuilder) layout() *model.Layout {
	boxes := make([]drawn, len(b.activities))
	for i, a := range b.activities {
		var placed bool
		if boxes[i], placed = a.drawn(); !placed {
			return nil
		}
	}
	if len(boxes) == 0 {
		return nil
	}
	b.stackLanes(boxes)
	layout := &model.Layout{Nodes: map[string]model.Box{}, Bends: map[model.Edge][]model.Point{}}
	for i, a := range b.activities {
		layout.Nodes[a.first().ID] = boxes[i].Box
		for _, t := range a.outgoing {
			if bends := t.bends(); len(bends) > 0 {
				layout.Bends[model.Edge{From: a.last().ID, To: t.to.first().ID}] = bends
			}
		}
	}
	for _, a := range b.activities {
		for i, step := range a.steps[1:] {
			insertAfter(layout, a.steps[i].ID, step.ID)
		}
	}
	return layout
}

func (a *activity) drawn() (result drawn, ok bool) {
	result.Width, result.Height = activityWidth, activityHeight
	if a.element.Child("Route") != nil {
		result.Width, result.Height = routeSize, routeSize
	}
	if graphics := a.element.Child("NodeGraphicsInfos").Child("NodeGraphicsInfo"); graphics.Child("Coordinates") != nil {
		if size, ok := point(graphics.Attr("Width"), graphics.Attr("Height")); ok && size.X > 0 && size.Y > 0 {
			result.Width, result.Height = size.X, size.Y
		}
		if graphics.Attr("ToolId") == "JaWE" {
			result.lane = graphics.Attr("LaneId")
		}
		result.Point, ok = coordinates(graphics.Child("Coordinates"))
		return result, ok
	}
	read := func(names ...string) string { return attributeValue(attributeNamed(a.element, names...)) }
	x, y, _ := strings.Cut(read("JaWE_GRAPH_OFFSET"), ",")
	result.lane = read("JaWE_GRAPH_PARTICIPANT_ID", "ParticipantID")
	result.Point, ok = point(cmp.Or(x, read("XOffset")), cmp.Or(y, read("YOffset")))
	return result, ok
}

func coordinates(element *dom.Node) (model.Point, bool) {
	return point(element.Attr("XCoordinate"), element.Attr("YCoordinate"))
}

func point(x, y string) (model.Point, bool) {
	const farthest = 1e6
	px, errX := strconv.ParseFloat(strings.TrimSpace(x), 64)
	py, errY := strconv.ParseFloat(strings.TrimSpace(y), 64)
	return model.Point{X: px, Y: py}, errX == nil && errY == nil && math.Abs(px) < farthest && math.Abs(py) < farthest
}

// lanes lists the lanes from the top, or from the left if they stand upright.
func (b *netBuilder) lanes() (order []string, upright bool) {
	for pool := range members(b.pkg.Root, "Pools", "Pool") {
		if pool.Attr("Process") == b.container.Attr("Id") {
			for lane := range members(pool, "Lanes", "Lane") {
				if lane.Child("NestedLane") == nil {
					order = append(order, lane.Attr("Id"))
				}
			}
			return order, pool.Attr("Orientation") == "VERTICAL"
		}
	}
	listed := attributeValue(attributeNamed(b.container, "JaWE_GRAPH_WORKFLOW_PARTICIPANT_ORDER", "ParticipantVisualOrder"))
	orientation := attributeValue(attributeNamed(b.container, "JaWE_GRAPH_WORKFLOW_PARTICIPANT_ORIENTATION"))
	return strings.FieldsFunc(listed, func(r rune) bool { return r == ';' }), orientation == "VERTICAL"
}

// stackLanes makes positions absolute. Each lane is as large as its content needs.
func (b *netBuilder) stackLanes(boxes []drawn) {
	order, upright := b.lanes()
	across := func(box *drawn) (*float64, float64) {
		if upright {
			return &box.X, box.Width
		}
		return &box.Y, box.Height
	}
	sizes := map[string]float64{}
	for i := range boxes {
		position, size := across(&boxes[i])
		sizes[boxes[i].lane] = max(sizes[boxes[i].lane], *position+size+laneMargin)
		order = append(order, boxes[i].lane)
	}
	starts, next := map[string]float64{"": 0}, 0.0
	for _, lane := range order {
		if _, stacked := starts[lane]; !stacked {
			starts[lane], next = next, next+max(smallestLane, sizes[lane])
		}
	}
	for i := range boxes {
		position, _ := across(&boxes[i])
		*position += starts[boxes[i].lane]
	}
}

func (t *transition) bends() []model.Point {
	var points []model.Point
	add := func(p model.Point, ok bool) {
		if ok {
			points = append(points, p)
		}
	}
	connector := t.element.Child("ConnectorGraphicsInfos").Child("ConnectorGraphicsInfo")
	for element := range connector.All("Coordinates") {
		add(coordinates(element))
	}
	if len(points) > 1 && connector.Attr("ToolId") != "JaWE" { // other editors list the two ends as well
		return points[1 : len(points)-1]
	}
	for pair := range strings.SplitSeq(attributeValue(attributeNamed(t.element, "JaWE_GRAPH_BREAK_POINTS")), "-") {
		x, y, _ := strings.Cut(pair, ",")
		add(point(x, y))
	}
	for _, attribute := range attributesNamed(t.element, "BreakPoint") {
		if parts := strings.Split(attributeValue(attribute), ";"); len(parts) > 1 {
			add(point(parts[0], parts[1]))
		}
	}
	return slices.Clip(points)
}

// insertAfter makes room for a step that the file does not draw.
func insertAfter(layout *model.Layout, before, id string) {
	box := layout.Nodes[before]
	for other, moved := range layout.Nodes {
		if moved.X > box.X {
			moved.X += stepDistance
			layout.Nodes[other] = moved
		}
	}
	for _, bends := range layout.Bends {
		for i := range bends {
			if bends[i].X > box.X+box.Width {
				bends[i].X += stepDistance
			}
		}
	}
	box.X += stepDistance
	layout.Nodes[id] = box
}
