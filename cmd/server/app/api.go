package app

import (
	"ketch/web"
	"ketch/web/api"
)

// wireAPI mounts the JSON API beside the pages.
func (a *App) wireAPI(pages *web.Config) {
	pages.Mounts[api.Path] = api.New(api.Config{
		Accounts: a.Accounts, Directory: a.Org, Work: a.Work, Cases: a.Cases, Clock: a.config.Clock, Log: pages.Log,
		PublicURL: pages.PublicURL, BehindProxy: pages.BehindProxy,
	})
}
