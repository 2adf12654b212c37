package mail_test

import (
	"context"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"ketch/cmd/server/app/apptest"
	"ketch/engine/kernel"
	"ketch/internal/dom"
	"ketch/internal/fault"
	"ketch/resource/codelet"
	"ketch/resource/mail"
	"ketch/resource/resourcetest"
)

// run calls one of the codelets with pairs of a variable and its value.
func run(ctx context.Context, server *mail.Server, name string, pairs ...string) error {
	input := dom.NewElement("Task")
	for pair := range slices.Chunk(pairs, 2) {
		input.Append(dom.NewLeaf(pair[0], pair[1]))
	}
	registry := codelet.Registry{}
	registry.Add(mail.Codelets(server)...)
	_, err := registry[name].Run(ctx, codelet.Call{Input: input})
	return err
}

func TestATasksTextStaysText(t *testing.T) {
	office := newPostOffice(t)
	const content = "Grüße <b>bold</b>\n.\nRCPT TO:<x@example.org>\n"
	err := run(t.Context(), newServer(t, mail.Settings{Address: office.Addr}), "MailService",
		"recipientAddress", " ann@example.org; ", "recipientName", "Ann\r\nBcc: <x@example.org>, Zoë", "CC", "bob@example.org;\n cy@example.org", "BCC", "dee@example.org",
		"senderAddress", "boss@example.com", "senderName", "The \"Boss\"\nX-Name: 1", "subject", "Größe\r\nX-Subject: 1 =?utf-8?q?hidden?=", "content", content,
		"host", "ignored.invalid", "user", "ignored", "password", "ignored")
	if err != nil {
		t.Fatal(err)
	}
	m := office.want("ann: Größe X-Subject: 1 = ?utf-8?q?hidden?=")[0]
	if want := []string{"ann@example.org", "bob@example.org", "cy@example.org", "dee@example.org"}; !slices.Equal(m.envelope, want) || m.user != "" {
		t.Errorf("it went to %q, as %q", m.envelope, m.user)
	}
	if to, err := m.header.AddressList("To"); err != nil || len(to) != 1 || m.header.Get("Bcc")+m.header.Get("X-Name")+m.header.Get("X-Subject") != "" {
		t.Errorf("the header is %q (%v)", m.header, err)
	}
	wantText(t, m.header.Get("From")+m.header.Get("Reply-To")+m.header.Get("Content-Type"), `Boss\" X-Name: 1" <ketch@example.org><boss@example.com>text/plain`)
	if m.text != content {
		t.Errorf("the text is %q", m.text)
	}
}

func TestATaskWithBadAddressesIsRefused(t *testing.T) {
	office := newPostOffice(t)
	server := newServer(t, mail.Settings{Address: office.Addr})
	for to, words := range map[string]string{
		" ": "names nobody", "Ann": "the variable to must hold", "a@example.org>\r\nRCPT TO:<x@example.org": "must hold",
		strings.Repeat("a@example.org,", 101): "limit is 100", "a@example.org, gone@example.org": "no such mailbox",
	} {
		if err := run(t.Context(), server, "Mail", "to", to); !fault.IsRefusal(err) || !strings.Contains(err.Error(), words) {
			t.Errorf("%q: got %v, want %q", to, err, words)
		}
	}
	office.want()
}

func mailServiceSpecification() []byte {
	file := resourcetest.Sequence("Notify", resourcetest.Task{ID: "Tell", Service: "http://localhost:8080/mailService/ib"})
	return []byte(strings.ReplaceAll(string(file), "note", "recipientAddress"))
}

func TestMailServiceTask(t *testing.T) {
	launch := func(s *site) kernel.CaseStatus {
		id, err := s.Work.Launch(t.Context(), s.Admin, s.Upload(mailServiceSpecification()), dom.NewElement("Net", dom.NewLeaf("recipientAddress", "ann@example.org")))
		s.Must(err)
		s.Settle()
		c, err := s.Engine.Case(t.Context(), id)
		s.Must(err)
		return c.Status
	}
	s := newSite(t)
	if status := launch(s); status != kernel.CaseCompleted {
		t.Errorf("the case is %s: %+v", status, s.messages())
	}
	s.office.want("ann")

	s = siteOn(t, apptest.New(t), &postOffice{})
	if status := launch(s); status != kernel.CaseRunning {
		t.Errorf("without a server the case is %s", status)
	}
	s.incident("no SMTP server is set")
}

const sharkMail = `<Package Id="p" xmlns="http://www.wfmc.org/2002/XPDL1.0"><Script Type="text/javascript"/>
<Applications><Application Id="send"><FormalParameters>
  <FormalParameter Id="to_addresses" Mode="IN"><DataType><BasicType Type="STRING"/></DataType></FormalParameter>
  <FormalParameter Id="subject" Mode="IN"><DataType><BasicType Type="STRING"/></DataType></FormalParameter>
  <FormalParameter Id="content" Mode="IN"><DataType><BasicType Type="STRING"/></DataType></FormalParameter>
</FormalParameters><ExtendedAttributes>
  <ExtendedAttribute Name="ToolAgentClass" Value="org.enhydra.shark.toolagent.MailToolAgent"/>
</ExtendedAttributes></Application></Applications>
<WorkflowProcesses><WorkflowProcess Id="notify"><Activities><Activity Id="tell"><Implementation><Tool Id="send"><ActualParameters>
  <ActualParameter>"ann@example.org"</ActualParameter><ActualParameter>"Order " + 7</ActualParameter><ActualParameter>"It has shipped."</ActualParameter>
</ActualParameters></Tool></Implementation></Activity></Activities></WorkflowProcess></WorkflowProcesses></Package>`

func TestSharksMailTool(t *testing.T) {
	s := newSite(t)
	_, err := s.Work.Launch(t.Context(), s.Admin, s.Upload([]byte(sharkMail)), nil)
	s.Must(err)
	s.Settle()
	wantText(t, s.office.want("ann: Order 7")[0].text, "It has shipped.")
}

func TestAServerThatHangsIsLeft(t *testing.T) {
	silent := listen(t)
	server := newServer(t, mail.Settings{Address: silent.Addr().String(), Timeout: 200 * time.Millisecond})
	if err := run(t.Context(), server, "Mail", "to", "ann@example.org"); err == nil || fault.IsRefusal(err) || !strings.Contains(err.Error(), "did not answer") {
		t.Errorf("with no greeting: %v", err)
	}

	office, release := newPostOffice(t), make(chan struct{})
	defer close(release)
	ctx, shutDown := context.WithCancel(t.Context())
	office.screenWith(func(received) error {
		shutDown()
		<-release
		return nil
	})
	if err := run(ctx, newServer(t, mail.Settings{Address: office.Addr, Timeout: time.Hour}), "Mail", "to", "ann@example.org"); err == nil || fault.IsRefusal(err) {
		t.Errorf("with no answer to the text: %v", err)
	}
}

func TestOnlyOneMailWaitsForAServerThatHangs(t *testing.T) {
	office, arrived, release := newPostOffice(t), make(chan struct{}, 1), make(chan struct{})
	server := newServer(t, mail.Settings{Address: office.Addr})
	send := func(ctx context.Context) error { return run(ctx, server, "Mail", "to", "ann@example.org") }
	late, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	if send(late) == nil {
		t.Fatal("a mail was sent in no time")
	}
	office.screenWith(func(received) error {
		arrived <- struct{}{}
		<-release
		return nil
	})
	probe := make(chan error)
	go func() { probe <- send(t.Context()) }()
	<-arrived
	if err := send(t.Context()); err == nil || fault.IsRefusal(err) || !strings.Contains(err.Error(), "stopped answering") {
		t.Errorf("the second mail gives %v", err)
	}
	close(release)
	if err := errors.Join(<-probe, send(t.Context())); err != nil {
		t.Errorf("once it answers again: %v", err)
	}
}

func TestAFailedGreetingClosesTheConnection(t *testing.T) {
	listener, closed := listen(t), make(chan error)
	go func() {
		conn, err := listener.Accept()
		if err == nil {
			defer conn.Close()
			_, writeErr := io.WriteString(conn, "220 ready\r\n250-only plain text\r\n250 8BITMIME\r\n")
			_, err = io.Copy(io.Discard, conn)
			err = errors.Join(writeErr, err)
		}
		closed <- err
	}()
	err := run(t.Context(), newServer(t, mail.Settings{Address: listener.Addr().String(), Security: mail.StartTLS}), "Mail", "to", "ann@example.org")
	if closeErr := <-closed; err == nil || closeErr != nil || !strings.Contains(err.Error(), "does not support STARTTLS") {
		t.Errorf("got %v, and the server %v", err, closeErr)
	}
}

func TestTLSAndPassword(t *testing.T) {
	issuer := httptest.NewTLSServer(nil)
	issuer.Close()
	roots := filepath.Join(t.TempDir(), "roots.pem")
	if err := os.WriteFile(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: issuer.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SSL_CERT_FILE", roots)
	certificate := &tls.Config{Certificates: issuer.TLS.Certificates}

	for _, security := range []mail.Security{mail.StartTLS, mail.Implicit} {
		office, listener := unopenedPostOffice(t), listen(t)
		if office.TLSConfig = certificate; security == mail.Implicit {
			listener = tls.NewListener(listener, certificate)
		}
		office.open(listener)
		send := func(address, password string) error {
			return run(t.Context(), newServer(t, mail.Settings{Address: address, Security: security, User: "relay", Password: password}), "Mail", "to", "ann@example.org")
		}
		if err := send(office.Addr, "a wrong secret"); err == nil || fault.IsRefusal(err) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s with a wrong password: %v", security, err)
		}
		if err := send(strings.Replace(office.Addr, "127.0.0.1", "localhost", 1), smtpPassword); err == nil || !strings.Contains(err.Error(), "certificate") {
			t.Errorf("%s with the certificate of another name: %v", security, err)
		}
		if err := send(office.Addr, smtpPassword); err != nil {
			t.Fatal(err)
		}
		if m := office.want("ann")[0]; !m.encrypted || m.user != "relay" {
			t.Errorf("%s: got %+v", security, m)
		}
	}
}
