package kernel

import (
	"ketch/engine/model"
	"ketch/internal/dom"
)

// Tidy returns a document from YAWL as the kernel would have it: without indentation, or hints for forms.
func Tidy(given *dom.Node, signature *model.Signature) *dom.Node {
	document, _ := acceptDocument(site{}, given, signature) // what is wrong with it is for validation to say
	return document
}

// CheckOutput returns the document that an executing YAWL item would complete
// with, if that is valid and its mappings succeed. A nil output stands for the default one.
func (s *Step) CheckOutput(id ID, given *dom.Node) (*dom.Node, error) {
	r, err := s.item(id)
	if err != nil {
		return nil, err
	}
	n, err := s.workableNet(r)
	if err != nil {
		return nil, err
	}
	if given == nil && r.Status == Executing {
		made, err := defaultOutput(r, nil)
		if err != nil {
			return nil, err
		}
		given = made.document
	}
	document, err := acceptOutput(r, given)
	if err != nil {
		return nil, err
	}
	_, err = s.mapOutput(n, r.task, output{document: document})
	return document, err
}

// acceptOutput returns a clean and valid copy of what an executing YAWL item is to complete with.
func acceptOutput(r *run, given *dom.Node) (*dom.Node, error) {
	if r.Status != Executing {
		return nil, notStarted(r)
	}
	at := inTask(r.task, "the output", "", nil).callers()
	document, err := acceptDocument(at, given, &r.task.Work.Signature)
	if err != nil {
		return nil, err
	}
	return document, checkOutput(at, r.task, document)
}
