package yawl

import (
	"cmp"
	"errors"
	"slices"

	"ketch/engine/model"
	"ketch/internal/dom"
	"ketch/internal/xsd"
)

// specificationReader holds what the nets of one specification share.
type specificationReader struct {
	level    level
	types    *xsd.Library
	elements map[string]*dom.Node // the decompositions, by id
	nets     map[string]*model.Net
	works    map[string]*model.Work
	compiled map[string]model.Expression
	records  map[xsd.Declaration]*xsd.Record
}

func readSpecification(element, drawing *dom.Node, level level, at place) *model.Process {
	process := describe(element, level)
	var err error
	if process.Types, err = xsd.NewLibrary(element.Child("schema")); err != nil {
		line, reason := element.Line, err.Error()
		if broken, ok := errors.AsType[*xsd.CompileError](err); ok {
			line, reason = cmp.Or(broken.Line, line), broken.Reason
		}
		at.refuse(line, "the data types do not compile: %s", reason)
		return process
	}
	r := &specificationReader{
		level: level, types: process.Types,
		elements: map[string]*dom.Node{}, nets: map[string]*model.Net{}, works: map[string]*model.Work{},
		compiled: map[string]model.Expression{}, records: map[xsd.Declaration]*xsd.Record{},
	}
	// Tasks refer to decompositions anywhere in the file, so all are declared before any net is read.
	readers := r.declare(element, at)
	drawings := indexByID(drawing.All("net"))
	for _, reader := range readers {
		reader.read(drawings[reader.net.ID])
		process.Nets = append(process.Nets, reader.net)
	}
	if r.chooseRoot(process, element, at); process.Root != nil {
		r.verifyUse(process, at)
	}
	process.Source = source(element, drawing)
	process.Link()
	return process
}

func (r *specificationReader) declare(specification *dom.Node, at place) []*netReader {
	var readers []*netReader
	for element := range specification.Elements() {
		if name := element.Name.Local; name != "decomposition" && name != "rootNet" {
			continue
		}
		id := idOf(element)
		if earlier := r.elements[id]; earlier != nil {
			at.refuse(element.Line, "the decomposition %q is already defined on line %d", id, earlier.Line)
			continue
		}
		r.elements[id] = element
		if isNet(element) {
			readers = append(readers, r.declareNet(element, at.inNet(id)))
		} else {
			r.works[id] = r.readWork(element, at)
		}
	}
	return readers
}

func (r *specificationReader) readWork(element *dom.Node, at place) *model.Work {
	return &model.Work{
		ID:                   idOf(element),
		Name:                 cmp.Or(textOf(element, "name"), idOf(element)),
		Signature:            r.readSignature(element, at),
		Service:              idOf(element.Child("yawlService")),
		Automated:            textOf(element, "externalInteraction") == "automated",
		Codelet:              textOf(element, "codelet"),
		SkipsInputValidation: isTrue(element.Attr("skipOutboundSchemaValidation")),
	}
}

// chooseRoot puts the root net first. Of several the last one counts, as in YAWL.
func (r *specificationReader) chooseRoot(process *model.Process, specification *dom.Node, at place) {
	for _, net := range process.Nets {
		if element := r.elements[net.ID]; element.Name.Local == "rootNet" || isTrue(element.Attr("isRootNet")) {
			if process.Root != nil {
				at.inNet(net.ID).warn(net.Line, "%q is marked as the root net too; cases start in this one", process.Root.ID)
			}
			process.Root = net
		}
	}
	if process.Root == nil {
		at.refuse(specification.Line, "the specification has no root net, so a case has nowhere to start")
		return
	}
	position := slices.Index(process.Nets, process.Root)
	process.Nets = slices.Insert(slices.Delete(process.Nets, position, position+1), 0, process.Root)
}

// verifyUse warns of what no case can reach, and looks for endless loops.
func (r *specificationReader) verifyUse(process *model.Process, at place) {
	usedWorks := map[*model.Work]bool{}
	usedNets := reach([]*model.Net{process.Root}, func(net *model.Net) (subnets []*model.Net) {
		for _, task := range net.Tasks {
			if usedWorks[task.Work] = true; task.Subnet != nil {
				subnets = append(subnets, task.Subnet)
			}
		}
		return subnets
	})
	for element := range r.elements[process.Root.ID].Parent.All("decomposition") {
		switch id := idOf(element); {
		case r.nets[id] != nil && !usedNets[r.nets[id]]:
			at.inNet(id).warn(element.Line, "the net is never used")
		case r.works[id] != nil && !usedWorks[r.works[id]]:
			at.warn(element.Line, "the decomposition %q is never used", id)
		}
	}
	verifyLoops(process.Nets, usedNets, at)
}
