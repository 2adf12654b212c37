package api

import (
	"time"

	"ketch/engine"
	"ketch/resource/cases"
	"ketch/resource/org"
)

func (s *server) routeMonitoring() {
	t := topic{s, "Monitoring"}
	s.routeIncidents(t)
	handle(t, "GET /dashboard", "getDashboard", "Get how work has flowed in the last days, in UTC, and how it stands now", func(c *call, in *struct {
		Days    int           `query:"days" json:"-" default:"30"`
		Version engine.SpecID `query:"process" json:"-" doc:"The id of a version; all unless given"`
	}) (dashboard, error) {
		return answer(dashboardOf)(s.Cases.Dashboard(c.ctx, c.by, cases.Period{Days: in.Days, Zone: time.UTC, Specification: in.Version}))
	})
}

type dashboard struct {
	Days          []day        `json:"days"`
	Tasks         []taskTimes  `json:"tasks" doc:"Those whose items took longest"`
	OpenCases     int          `json:"openCases" doc:"Counted up to 1001"`
	LateItems     int          `json:"lateItems"`
	LateSampled   bool         `json:"lateSampled" doc:"lateItems counts only the latest deadlines"`
	People        []personLoad `json:"people"`
	PeopleSampled bool         `json:"peopleSampled" doc:"people counts only the items of the newest cases"`
	CountedUntil  time.Time    `json:"countedUntil,omitzero" doc:"Set while the totals lag behind the history"`
}

type day struct {
	Date      string `json:"date"`
	Launched  int    `json:"launched"`
	Completed int    `json:"completed"`
	Cancelled int    `json:"cancelled"`
}

type taskTimes struct {
	Process        string  `json:"process"`
	Task           string  `json:"task"`
	Items          int     `json:"items"`
	WaitingSeconds float64 `json:"waitingSeconds" doc:"On average"`
	WorkingSeconds float64 `json:"workingSeconds"`
}

type personLoad struct {
	Person    org.ID `json:"id"`
	Name      string `json:"name"`
	Allocated int    `json:"allocated"`
	Started   int    `json:"started"`
}

func dashboardOf(d *cases.Dashboard) dashboard {
	return dashboard{
		Days: each(d.Days, func(d cases.Day) day { return day{d.Date.Format(time.DateOnly), d.Launched, d.Completed, d.Cancelled} }),
		Tasks: each(d.Tasks, func(t cases.TaskTimes) taskTimes {
			return taskTimes{t.Specification.String(), t.Task.Task, t.Items, t.Waiting.Seconds(), t.Working.Seconds()}
		}),
		People:    each(d.People, func(l cases.Load) personLoad { return personLoad(l) }),
		OpenCases: d.Open, LateItems: d.LateItems, LateSampled: d.LateSampled, PeopleSampled: d.PeopleSampled, CountedUntil: d.CountedUntil,
	}
}
