package cli

import "ketch/resource/mail"

type mailFlags struct {
	SMTP         string `name:"smtp" placeholder:"HOST:PORT" help:"Server to send mail through. Without it, Ketch sends none."`
	SMTPTLS      string `name:"smtp-tls" enum:"auto,starttls,implicit,none" default:"auto" help:"TLS to that server: starttls, implicit or none. auto is implicit on port 465, none on loopback, and else starttls."`
	SMTPUser     string `name:"smtp-user" placeholder:"NAME" help:"User name there, if it wants one."`
	SMTPPassword string `name:"smtp-password" placeholder:"TEXT" help:"Its password. Set it as KETCH_SMTP_PASSWORD, where other users cannot see it."`
	MailFrom     string `placeholder:"ADDRESS" help:"Sender of all mail, such as \"Ketch <ketch@example.org>\". Needed with --smtp."`
}

func (f mailFlags) mailServer() (*mail.Server, error) {
	if f.SMTP == "" {
		return nil, nil
	}
	return mail.NewServer(mail.Settings{Address: f.SMTP, Security: mail.Security(f.SMTPTLS), User: f.SMTPUser, Password: f.SMTPPassword, From: f.MailFrom})
}
