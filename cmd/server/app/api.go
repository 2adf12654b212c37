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
	pages.Keys = idempotency.New(a.DB, now, a.Engine)
	pages.Webhooks, pages.Workers = webhook.New(a.DB, now, a.Outbox, a.Engine, a.Org), worker.New(a.DB, now, a.Work, a.Org)
	a.background = append(a.background, pages.Keys.Run)
	pages.Mounts[api.Path] = api.New(api.Config{
		Accounts: a.Accounts, Directory: a.Org, Work: a.Work, Cases: a.Cases, Keys: pages.Keys,
		Webhooks: pages.Webhooks, Workers: pages.Workers,
		Clock: now, Log: pages.Log, PasswordLink: a.PasswordLink, PublicURL: pages.PublicURL,
	})
}
