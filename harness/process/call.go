package process

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/retick/retick/replay"
)

// pipeRoom is what any system's pipe takes without a reader.
const pipeRoom = 4096

// call sends a request and returns its reply, also as the line that it came in, which is valid until the next call.
// After an error the process is gone.
func (p *program) call(req *request, limit time.Duration) ([]byte, *reply, error) {
	p.calls++
	numbered := *req
	numbered.ID = p.calls
	encoded, err := json.Marshal(&numbered)
	if err != nil {
		p.discard()
		return nil, nil, fmt.Errorf("writing %s for the mover: %w", req.Op, err)
	}
	if p.bits {
		encoded = appendAsBits(p.request[:0], encoded)
	}
	p.request = append(encoded, '\n') //nolint:gocritic // the buffer is kept for its room

	p.alarm.Reset(limit)
	line, r, err := p.exchange()
	inTime := p.alarm.Stop()
	_, nonsense := errors.AsType[*nonsenseError](err)
	switch {
	case err == nil && inTime && r.Error != "":
		return nil, nil, p.fail(fmt.Errorf("the mover refused %s: %s", req.Op, clip(r.Error)))
	case err == nil && inTime:
		return line, r, nil
	case nonsense && inTime:
		return nil, nil, p.reject(req.Op, err)
	case inTime:
		return nil, nil, p.died(req.Op)
	}
	silence := fmt.Sprintf("the mover did not answer %s within %v", req.Op, limit)
	if req.Op == "hello" {
		silence += " (does it flush each reply?)"
	}
	return nil, nil, p.crash(true, silence)
}

// exchange ignores a failure to write: the process has then gone, or stopped listening, and reading will tell which.
func (p *program) exchange() ([]byte, *reply, error) {
	if len(p.request) <= pipeRoom {
		_, _ = p.requests.Write(p.request)
		return p.receive()
	}
	// The mover may fill its output with log before it reads on, so that must be read meanwhile.
	request := p.request
	p.request = nil
	go func() { _, _ = p.requests.Write(request) }()
	return p.receive()
}

// receive reads up to the reply to the latest request.
func (p *program) receive() ([]byte, *reply, error) {
	for {
		line, err := p.lines.next()
		if err != nil {
			p.log.add(line)
			return nil, nil, err
		}
		log, text := splitReply(line)
		if p.log.add(log); text == nil {
			continue
		}
		if p.bits {
			p.decimals = appendFromBits(p.decimals[:0], text)
			text = p.decimals
		}
		switch r, err := parseReply(text); {
		case err != nil:
			p.log.add(text)
			return nil, nil, &nonsenseError{err}
		case r.ID == p.calls:
			return text, r, nil
		case r.ID <= 0 || r.ID > p.calls:
			p.log.add(text)
			return nil, nil, &nonsenseError{fmt.Errorf(`"reply" must be the request's id, %d, not %d`, p.calls, r.ID)}
		}
		p.log.add(text) // a copy of an old reply, printed for debugging
	}
}

// nonsenseError is output that breaks the protocol.
type nonsenseError struct{ error }

// reject ends a process whose reply can't be used.
func (p *program) reject(op string, why error) error {
	return p.fail(fmt.Errorf("the mover's reply to %s: %w", op, why))
}

func (p *program) fail(err error) error {
	p.discard()
	if p.log.empty() {
		return err
	}
	return fmt.Errorf("%w\n%s", err, p.log)
}

// died is the error of a process whose output has ended.
func (p *program) died(op string) error {
	if !p.dismiss(exitGrace) {
		return p.crash(false, "the mover closed its output during "+op)
	}
	return p.crash(false, fmt.Sprintf("the mover ended during %s, with %v", op, p.cmd.ProcessState))
}

func (p *program) crash(hang bool, message string) error {
	p.discard()
	if err := p.ctx.Err(); err != nil {
		return err
	}
	return &replay.Crash{Process: true, Hang: hang, Message: message, Stack: p.log.String()}
}

// asPlainError keeps the words of a crash that no tick of a match has caused.
func asPlainError(err error) error {
	if crash, ok := errors.AsType[*replay.Crash](err); ok {
		return fmt.Errorf("%s\n%s", crash.Message, crash.Stack)
	}
	return err
}
