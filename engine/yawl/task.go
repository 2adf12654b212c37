package yawl

import (
	"ketch/engine/model"
	"ketch/internal/dom"
)

func (r *netReader) readTask(task *model.Task, element *dom.Node) {
	at := r.at.inTask(task.ID)
	task.Join, task.Split = model.Gate(codeOf(element.Child("join"))), model.Gate(codeOf(element.Child("split")))
	task.Resourcing = element.Child("resourcing").Clone() // a copy lets go of the rest of the file
	task.CustomForm = textOf(element, "customForm")
	r.readTaskFlows(task, element, at)
	r.bind(task, element.Child("decomposesTo"), at)
	r.readMappings(task, element, at)
	if timer := element.Child("timer"); timer != nil {
		r.readTimer(task, timer, at)
	}
}

// bind says what a task does, and so what kind it is.
func (r *netReader) bind(task *model.Task, target *dom.Node, at place) {
	switch id := idOf(target); {
	case target == nil:
	case r.elements[id] != nil && isNet(r.elements[id]):
		task.Kind, task.Subnet = model.Composite, r.nets[id]
	case r.works[id] != nil:
		task.Kind, task.Work = model.Atomic, r.works[id]
	case r.level == beta2:
		at.refuse(target.Line, "the task decomposes to %q, which is not in this specification", id)
	default:
		at.warn(target.Line, "the task decomposes to %q, which is not in this specification; it runs as an empty task", id)
	}
}

// signatureOf returns what goes into and comes out of a task, or nil for an empty one.
func signatureOf(task *model.Task) *model.Signature {
	switch task.Kind {
	case model.Atomic:
		return &task.Work.Signature
	case model.Composite:
		return &task.Subnet.Signature
	default:
		return nil
	}
}
