package cli

import (
	"fmt"

	"ketch/cmd/server/app"
)

type resetPasswordCommand struct {
	storeFlags
	listenFlags
	User string `arg:"" default:"admin" help:"The administrator's user id (default: ${default})."`
}

func (c resetPasswordCommand) Run(env *environment) error {
	ketch, err := app.Open(env.ctx, app.Config{Store: c.location(), URL: c.publicURL(c.Listen, false)})
	if err != nil {
		return err
	}
	defer ketch.Close()
	token, err := ketch.Accounts.ResetAdministrator(env.ctx, c.User)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(env.out, "Set the password of %s at this link, which works once:\n  %s\n", c.User, ketch.PasswordLink(token))
	return err
}
