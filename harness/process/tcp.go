package process

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"regexp"
	"sync"
	"time"

	"github.com/retick/retick/internal/textfile"
)

// A mover that can't use its standard input connects to retick instead. Its first line is the token.
const (
	// tcpPrefix comes before a command whose processes find the invitation in the variable connectVariable.
	tcpPrefix       = "tcp:"
	connectVariable = "RETICK_CONNECT"
	// attachPrefix comes before the file in which a program that is running already finds the invitation.
	attachPrefix = "attach:"
)

// invitation is a port on the loopback interface that takes one connection: the first to give the token.
type invitation struct {
	listener net.Listener
	token    string
}

func invite(ctx context.Context) (*invitation, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp4", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	return &invitation{listener, rand.Text()}, nil
}

// String is what the mover is told: "127.0.0.1:PORT TOKEN".
func (i *invitation) String() string { return i.listener.Addr().String() + " " + i.token }

// accept returns nil if the context ends first. Peers are heard side by side, so a silent one holds nobody up.
func (i *invitation) accept(ctx context.Context) net.Conn {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	context.AfterFunc(ctx, func() { i.listener.Close() })
	var (
		hearing sync.WaitGroup
		first   sync.Once
		peer    net.Conn
	)
	for {
		conn, err := i.listener.Accept()
		if err != nil {
			stop()
			hearing.Wait()
			return peer
		}
		hearing.Go(func() {
			keep := context.AfterFunc(ctx, func() { conn.Close() })
			if !i.hasToken(conn) {
				conn.Close()
				return
			}
			first.Do(func() {
				if keep() {
					peer = conn
				}
				stop()
			})
		})
	}
}

func (i *invitation) hasToken(conn net.Conn) bool {
	want := []byte(i.token + "\n")
	got := make([]byte, len(want))
	_, err := io.ReadFull(conn, got)
	return err == nil && subtle.ConstantTimeCompare(got, want) == 1
}

// connect waits for a process that has been started to connect, and then talks to it there.
func (p *program) connect(inv *invitation, limit time.Duration) error {
	ctx, stop := context.WithTimeout(p.ctx, limit)
	defer stop()
	go func() {
		select {
		case <-p.exited:
			stop()
		case <-ctx.Done():
		}
	}()
	conn := inv.accept(ctx)
	switch {
	case conn != nil:
		p.talkOver(conn)
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return asPlainError(p.crash(true, fmt.Sprintf("the mover did not connect within %v to the address in $%s", limit, connectVariable)))
	}
	p.discard()
	return asPlainError(p.crash(false, fmt.Sprintf("the mover ended before it connected, with %v", p.cmd.ProcessState)))
}

// talkOver makes a connection the way to the mover. Killing the mover closes it.
func (p *program) talkOver(conn net.Conn) {
	p.talk(conn, conn)
	context.AfterFunc(p.life, func() { conn.Close() })
}

// attach leaves an invitation in a file until a running program has taken it up. That program is not retick's to end,
// so killing it only closes the connection.
func attach(ctx context.Context, file string, options Options) (*program, error) {
	inv, err := invite(ctx)
	if err != nil {
		return nil, err
	}
	defer inv.listener.Close()
	if err := writeInvitation(file, inv); err != nil {
		return nil, err
	}
	defer os.Remove(file)
	waiting, stop := context.WithTimeout(ctx, options.StartLimit)
	defer stop()
	conn := inv.accept(waiting)
	if conn == nil {
		return nil, errors.Join(ctx.Err(), fmt.Errorf("no mover connected within %v to the address in %s", options.StartLimit, file))
	}
	p := newProgram(ctx, options)
	p.talkOver(conn)
	context.AfterFunc(p.life, func() { close(p.exited) })
	return p, nil
}

var invitationText = regexp.MustCompile(`^127\.0\.0\.1:\d+ \w+\n$`)

// writeInvitation makes a file that only this user can read. It replaces nothing but an invitation that was left behind.
func writeInvitation(file string, inv *invitation) error {
	if old, err := textfile.ReadRaw(file, 100); err == nil && invitationText.Match(old) {
		_ = os.Remove(file) // creating it will tell
	}
	out, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists: name a file that retick may write its address to", file)
	} else if err != nil {
		return err
	}
	_, err = fmt.Fprintln(out, inv)
	return errors.Join(err, out.Close())
}
