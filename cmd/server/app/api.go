package app

import (
	"ketch/resource/idempotency"
	"ketch/resource/webhook"
	"ketch/resource/worker"
	"ketch/web"
	"ketch/web/api"
)

// wireAPI builds what serves other programs, and mounts the JSON API beside the pages.
func (a *App) wireAPI(pages *web.Config) {
	now := a.config.Clock
	keys := idempotency.New(a.DB, now, a.Engine)
	a.background = append(a.background, keys.Run)
	pages.Mounts[api.Path] = api.New(api.Config{
		Accounts: a.Accounts, Directory: a.Org, Work: a.Work, Cases: a.Cases, Keys: keys,
		Webhooks: webhook.New(a.DB, now, a.Outbox, a.Engine, a.Org), Workers: worker.New(a.DB, now, a.Work, a.Org),
		Clock: now, Log: pages.Log, PasswordLink: a.PasswordLink, PublicURL: pages.PublicURL, BehindProxy: pages.BehindProxy,
	})
}
