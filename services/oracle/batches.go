package oracle

import (
	"google.golang.org/protobuf/proto"

	"github.com/akin/akin/services/oracle/catalog"
	"github.com/akin/akin/services/oracle/names"
)

// maxBatchBytes keeps a message within the 4 MiB that gRPC clients accept by default.
const maxBatchBytes = 3 << 20

// countPairsPerMessage bounds the pairs in a message that holds their items' content.
func countPairsPerMessage(items *catalog.Catalog) int {
	return max(1, maxBatchBytes/(2*items.Largest+names.MaxBytes))
}

// sendInBatches passes messages to send in batches of at most maxBatchBytes. A larger message goes alone.
func sendInBatches[M proto.Message](messages []M, send func([]M) error) error {
	const framingBytes = 8
	for len(messages) > 0 {
		count, size := 0, 0
		for ; count < len(messages); count++ {
			if size += proto.Size(messages[count]) + framingBytes; size > maxBatchBytes && count > 0 {
				break
			}
		}
		if err := send(messages[:count]); err != nil {
			return err
		}
		messages = messages[count:]
	}
	return nil
}
