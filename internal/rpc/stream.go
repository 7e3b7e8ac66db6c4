package rpc

import (
	"errors"
	"io"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
)

// BatchBytes is the size to aim for in a stream's messages: well below the 4 MiB that clients accept by default.
const BatchBytes = 256 << 10

// Receiver is the receiving half of a stream.
type Receiver[M any] interface{ Recv() (*M, error) }

// Each passes a stream's messages to handle, until the stream ends or either fails.
func Each[M any](stream Receiver[M], handle func(*M) error) error {
	for {
		message, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := handle(message); err != nil {
			return err
		}
	}
}

// Impatient returns a receiver that fails if a message takes longer than patience to come. It is for a handler that
// holds something scarce while it waits, and that returns on the failure.
func Impatient[M any](stream Receiver[M], patience time.Duration) Receiver[M] {
	return impatient[M]{stream, patience}
}

type impatient[M any] struct {
	stream   Receiver[M]
	patience time.Duration
}

func (s impatient[M]) Recv() (*M, error) {
	var message *M
	received := make(chan error, 1)
	go func() {
		var err error
		message, err = s.stream.Recv()
		received <- err
	}()
	select {
	case err := <-received:
		return message, err
	case <-time.After(s.patience):
		return nil, Errorf(codes.DeadlineExceeded, "the client sent nothing for %v", s.patience)
	}
}

// SendBatches builds count elements one by one, and passes them to send in batches of about BatchBytes.
func SendBatches[M proto.Message](count int, build func(i int) M, send func([]M) error) error {
	const framingBytes = 4
	var batch []M
	size := 0
	for i := range count {
		element := build(i)
		batch = append(batch, element)
		if size += proto.Size(element) + framingBytes; size >= BatchBytes || i == count-1 {
			if err := send(batch); err != nil {
				return err
			}
			batch, size = nil, 0
		}
	}
	return nil
}
