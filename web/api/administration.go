package api

import "ketch/resource"

func (s *server) routeAdministration() {
	t := topic{s, "Administration"}
	handle(t, "POST /admin/resync", "resync", "Make the work item cache agree with the engine", func(c *call, _ *none) (resyncReport, error) {
		return resyncReportOf(s.Work.Resync(c.ctx, c.by))
	})
}

type resyncReport struct {
	Checked   int  `json:"checked"`
	Added     int  `json:"added"`
	Removed   int  `json:"removed"`
	Corrected int  `json:"corrected"`
	Running   bool `json:"running,omitzero"`
}

func resyncReportOf(r resource.ResyncReport, err error) (resyncReport, error) {
	return resyncReport{r.Checked, r.Added, r.Removed, r.Corrected, r.Running}, err
}
