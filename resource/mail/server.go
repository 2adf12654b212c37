package mail

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	netmail "net/mail"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	gomail "github.com/wneessen/go-mail"

	"ketch/internal/fault"
)

// Security is how the connection to the SMTP server is protected.
type Security string

// The choices. None of them falls back to plain text.
const (
	Automatic Security = "auto" // Implicit on port 465, else Plain on loopback, else StartTLS
	StartTLS  Security = "starttls"
	Implicit  Security = "implicit"
	Plain     Security = "none"
)

const (
	sendTimeout     = 30 * time.Second
	mostConnections = 3 // hosted servers refuse more from one account
	longestSubject  = 200
)

// Settings are the operator's choices.
type Settings struct {
	Address        string // host and port; empty for no mail
	Security       Security
	User, Password string
	From           string
	// Timeout bounds one mail, and is for tests to lower.
	Timeout time.Duration
}

// Server is the operator's SMTP server.
type Server struct {
	settings    Settings
	host        string
	from        *netmail.Address
	connections chan struct{}
	// While the server hangs, one mail at a time waits for it. The others fail
	// at once, or mail tasks would tie up the workers of every other codelet.
	hangs, probing atomic.Bool
}

// NewServer checks the settings, and does not connect yet.
func NewServer(settings Settings) (*Server, error) {
	host, port, err := net.SplitHostPort(settings.Address)
	if _, notPort := strconv.ParseUint(port, 10, 16); err != nil || notPort != nil || host == "" || strings.ContainsAny(host, "/@") {
		// The value is not repeated, since it may be a URL with a password.
		return nil, fault.Invalid("the SMTP server must be a host and a port, such as mail.example.org:587")
	}
	from, err := netmail.ParseAddress(settings.From)
	if err != nil {
		return nil, fault.Invalid("the sender of mail must be an address such as \"Ketch <ketch@example.org>\", not %q", settings.From)
	}
	loopback := host == "localhost" || net.ParseIP(host).IsLoopback()
	switch {
	case cmp.Or(settings.Security, Automatic) != Automatic:
	case port == "465":
		settings.Security = Implicit
	case loopback:
		settings.Security = Plain
	default:
		settings.Security = StartTLS
	}
	if settings.Security == Plain && settings.User != "" && !loopback {
		return nil, fault.Invalid("the SMTP password is not sent to %s without TLS", host)
	}
	settings.Timeout = cmp.Or(settings.Timeout, sendTimeout)
	return &Server{settings: settings, host: host, from: from, connections: make(chan struct{}, mostConnections)}, nil
}

// letter is one mail. It is always plain text, and always from the operator's address.
type letter struct {
	to, cc, bcc, replyTo []*netmail.Address
	senderName           string
	subject, text        string
}

func (s *Server) compose(l letter) *gomail.Msg {
	m := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	m.FromMailAddress(&netmail.Address{Name: cmp.Or(oneLine(l.senderName), s.from.Name), Address: s.from.Address})
	m.ToMailAddress(l.to...)
	m.CcMailAddress(l.cc...)
	m.BccMailAddress(l.bcc...)
	m.ReplyToMailAddress(l.replyTo...)
	m.Subject(oneLine(l.subject))
	m.SetMessageIDWithValue(rand.Text() + "@" + s.domain())
	m.SetGenHeader("Auto-Submitted", "auto-generated") // so that absence notices do not answer it
	m.SetBodyString(gomail.TypeTextPlain, l.text)
	return m
}

func (s *Server) domain() string { return s.from.Address[strings.LastIndex(s.from.Address, "@")+1:] }

// oneLine fits text into a header. It parts "=?", which a reader would take for the start of an encoded word.
func oneLine(text string) string {
	return fmt.Sprintf("%.*s", longestSubject, strings.ReplaceAll(strings.Join(strings.Fields(text), " "), "=?", "= ?"))
}

// send returns a refusal if the server has turned this mail down for good.
func (s *Server) send(ctx context.Context, l letter) error {
	if s.hangs.Load() {
		if !s.probing.CompareAndSwap(false, true) {
			return fmt.Errorf("the mail server %s has stopped answering", s.settings.Address)
		}
		defer s.probing.Store(false)
	}
	ctx, cancel := context.WithTimeout(ctx, s.settings.Timeout)
	defer cancel()
	message := s.compose(l)
	err := s.transmit(ctx, message)
	s.hangs.Store(errors.Is(ctx.Err(), context.DeadlineExceeded))
	rejection, _ := errors.AsType[*gomail.SendError](err)
	switch {
	case message.IsDelivered(): // whatever went wrong in parting, another attempt would send it twice
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("the mail server %s did not answer within %s", s.settings.Address, s.settings.Timeout)
	case rejection != nil && rejection.Reason != gomail.ErrSMTPMailFrom && rejection.ErrorCode() >= 500:
		return fault.Invalid("the mail server %s refused the mail: %v", s.settings.Address, rejection)
	}
	return fmt.Errorf("could not send mail through %s: %w", s.settings.Address, err)
}

func (s *Server) transmit(ctx context.Context, message *gomail.Msg) error {
	select {
	case s.connections <- struct{}{}:
		defer func() { <-s.connections }()
	case <-ctx.Done():
		return ctx.Err()
	}
	conn, err := s.dial(ctx)
	if err != nil {
		return err
	}
	// The library heeds a context only while it dials, and leaves the connection open after a failed greeting.
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	options := []gomail.Option{
		gomail.WithDialContextFunc(func(context.Context, string, string) (net.Conn, error) { return conn, nil }),
		gomail.WithTimeout(s.settings.Timeout + time.Second), gomail.WithoutNoop(), gomail.WithoutRset(),
	}
	if s.settings.Security != StartTLS {
		options = append(options, gomail.WithTLSPolicy(gomail.NoTLS))
	}
	if s.settings.User != "" {
		options = append(options, gomail.WithUsername(s.settings.User), gomail.WithPassword(s.settings.Password),
			gomail.WithOpportunisticSMTPAuth(gomail.SMTPAuthPlain, gomail.SMTPAuthLogin))
	}
	client, err := gomail.NewClient(s.host, options...)
	if err != nil {
		return err
	}
	return client.DialAndSendWithContext(ctx, message)
}

func (s *Server) dial(ctx context.Context) (net.Conn, error) {
	if s.settings.Security == Implicit {
		return new(tls.Dialer).DialContext(ctx, "tcp", s.settings.Address)
	}
	return new(net.Dialer).DialContext(ctx, "tcp", s.settings.Address)
}
