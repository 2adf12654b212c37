package api

import (
	"time"

	"ketch/engine"
)

func (s *server) routeSpecifications() {
	t := topic{s, "Specifications"}
	handle(t, "POST /specifications", "uploadSpecification", "Load a YAWL or XPDL file, or a zip of XPDL packages", s.uploadSpecification)
}

// process is one loaded version of something that can be launched.
type process struct {
	ID            string    `json:"id" doc:"Names this version"`
	Name          string    `json:"name"`
	Identifier    string    `json:"identifier" doc:"The same in every version"`
	URI           string    `json:"uri"`
	Version       string    `json:"version"`
	Language      string    `json:"language" enum:"YAWL,XPDL"`
	Documentation string    `json:"documentation,omitzero"`
	UploadedAt    time.Time `json:"uploadedAt"`
}

func processOf(s engine.Specification) process {
	return process{s.ID.String(), s.Name, s.Identifier, s.URI, s.Version, string(s.Language), s.Documentation, s.UploadedAt.Time()}
}

type uploaded struct {
	Processes []process `json:"processes"`
	Warnings  []finding `json:"warnings"`
}

func (s *server) uploadSpecification(c *call, in *struct{ File upload }) (uploaded, error) {
	loaded, err := s.Work.Upload(c.ctx, c.by, in.File)
	return uploaded{each(loaded.Specifications, processOf), each(loaded.Warnings, findingOf)}, err
}
