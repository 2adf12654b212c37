package mail

import (
	"context"
	netmail "net/mail"
	"strings"

	"ketch/resource/codelet"
)

// mostRecipients is the least that an SMTP server must accept for one mail.
const mostRecipients = 100

// variables name the inputs that make up a task's mail.
type variables struct{ to, cc, bcc, from, toName, fromName string }

// Codelets returns those that send the mail of processes. With no server, their tasks become incidents.
func Codelets(server *Server) []codelet.Codelet {
	shark := variables{to: "to", cc: "cc", bcc: "bcc", from: "from"}
	yawl := variables{to: "recipientAddress", cc: "CC", bcc: "BCC", from: "senderAddress", toName: "recipientName", fromName: "senderName"}
	return []codelet.Codelet{
		shark.codelet(server, "Mail", "Sends a mail in plain text."),
		yawl.codelet(server, "MailService", "Sends a mail in plain text, from the parameters of YAWL's mail service."),
	}
}

func (v variables) codelet(server *Server, name, description string) codelet.Codelet {
	c := codelet.Codelet{Name: name, Description: description, Outputs: []codelet.Parameter{{Name: "result", Type: "string"}}}
	for _, input := range []string{v.to, v.toName, v.cc, v.bcc, v.from, v.fromName, "subject", "content"} {
		if input != "" {
			c.Inputs = append(c.Inputs, codelet.Parameter{Name: input, Type: "string"})
		}
	}
	c.Run = func(ctx context.Context, call codelet.Call) (codelet.Result, error) {
		if server == nil {
			return codelet.Result{}, codelet.Refuse("this task sends mail, and no SMTP server is set; have the operator set --smtp, then retry it")
		}
		l, err := v.read(call)
		if err == nil {
			err = server.send(ctx, l)
		}
		return codelet.Result{}.With("result", "Mail successfully sent."), err
	}
	return c
}

// read makes the task's sender the address for replies: a process may not write in another's name.
func (v variables) read(call codelet.Call) (l letter, err error) {
	l = letter{subject: call.Text("subject"), text: call.Text("content"), senderName: call.Text(v.fromName)}
	for _, field := range []struct {
		variable string
		list     *[]*netmail.Address
	}{{v.to, &l.to}, {v.cc, &l.cc}, {v.bcc, &l.bcc}, {v.from, &l.replyTo}} {
		if *field.list, err = addresses(call, field.variable); err != nil {
			return l, err
		}
	}
	if len(l.to) == 1 && l.to[0].Name == "" {
		l.to[0].Name = oneLine(call.Text(v.toName))
	}
	switch count := len(l.to) + len(l.cc) + len(l.bcc); {
	case count == 0:
		return l, codelet.Refuse("the variable %s names nobody to send the mail to", v.to)
	case count > mostRecipients:
		return l, codelet.Refuse("the mail has %d recipients, and the limit is %d", count, mostRecipients)
	}
	return l, nil
}

// YAWL parts addresses with semicolons, Shark with commas, and people with lines.
var separators = strings.NewReplacer(";", ",", "\n", ",", "\r", ",")

func addresses(call codelet.Call, variable string) ([]*netmail.Address, error) {
	text := strings.Trim(separators.Replace(call.Text(variable)), ", \t")
	if text == "" {
		return nil, nil
	}
	list, err := netmail.ParseAddressList(text)
	if err != nil {
		return nil, codelet.Refuse("the variable %s must hold email addresses, not %.200q", variable, call.Text(variable))
	}
	return list, nil
}
