package app

import "ketch/resource/retention"

func (a *App) wireRetention() {
	a.Retention = retention.New(a.config.Retention, a.DB, a.config.Clock, a.Engine, a.Org)
	a.background = append(a.background, a.Retention.Run)
}
