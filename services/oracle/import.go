package oracle

import (
	"context"

	"github.com/akin/akin/cluster/answer"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/wire"
	"github.com/akin/akin/services/oracle/ledger"
	"github.com/akin/akin/services/oracle/question"
)

// maxImport bounds the answers of one import, which are all in memory until they are committed together.
const maxImport = 10_000_000

// ImportAnswers implements OracleService.
func (s *Service) ImportAnswers(stream oraclev1.OracleService_ImportAnswersServer) error {
	first, err := receiveFirst(stream)
	if err != nil {
		return err
	}
	return s.withRun(stream.Context(), first.GetRun(), mustExist, func(run *ownedRun) error {
		imported := importer{run: run, labelers: newLabelerIndex("imported")}
		err := receiveAll(first, stream, func(request *oraclev1.ImportAnswersRequest) error {
			setCount := len(imported.setAnswers) + len(request.GetSetRecords()) + len(request.GetPacked().GetSets())
			if len(imported.answers)+len(request.GetRecords())+len(request.GetPacked().GetA())+setCount > maxImport {
				return rpc.Invalid("there are more answers than the limit of %d an import: split them", maxImport)
			}
			if err := imported.addRecords(stream.Context(), request); err != nil {
				return err
			}
			return imported.addPacked(request.GetPacked())
		})
		if err != nil {
			return err
		}
		added, err := run.Import(imported.answers, imported.setAnswers, imported.labelers.IDs)
		if err != nil {
			return err
		}
		knownCount := len(imported.answers) + len(imported.setAnswers) - added
		return stream.SendAndClose(&oraclev1.ImportAnswersResponse{Added: int64(added), Known: int64(knownCount)})
	})
}

type importer struct {
	run        *ownedRun
	answers    []ledger.Entry
	setAnswers []answer.SetAnswer
	labelers   labelerIndex
	// listed is the stream's list of labelers, which packed answers refer to.
	listed []string
}

func (i *importer) addRecords(ctx context.Context, request *oraclev1.ImportAnswersRequest) error {
	if len(request.GetRecords())+len(request.GetSetRecords()) == 0 {
		return nil
	}
	shown, err := i.run.Shown(ctx)
	if err != nil {
		return err
	}
	for _, record := range request.GetRecords() {
		vote, err := i.labelers.parseVote(record.GetVerdict(), record.GetShared(), record.GetLabeler())
		if err != nil {
			return err
		}
		if vote.Pair, err = pairOf(shown, record); err != nil {
			return err
		}
		vote.IsReview = record.GetReview()
		i.answers = append(i.answers, ledger.Entry{Answer: vote, Turn: question.NoTurn})
	}
	for _, record := range request.GetSetRecords() {
		parsed, err := parseSetRecord(record, shown)
		if err != nil {
			return rpc.Invalid("set answer %d of the import: %w", len(i.setAnswers)+1, err)
		}
		if parsed.Labeler, err = i.labelers.intern(record.GetLabeler()); err != nil {
			return err
		}
		i.setAnswers = append(i.setAnswers, parsed)
	}
	return nil
}

func (i *importer) addPacked(packed *oraclev1.Answers) error {
	answers, err := wire.Unpack(packed)
	if err != nil {
		return err
	}
	if i.listed = append(i.listed, packed.GetNewLabelers()...); len(i.listed) > ledger.MaxLabelers {
		return ledger.ErrTooManyLabelers
	}
	for _, a := range answers {
		if a.Labeler, err = i.internListed(a.Labeler); err != nil {
			return err
		}
		i.answers = append(i.answers, ledger.Entry{Answer: a, Turn: question.NoTurn})
	}
	for _, a := range wire.UnpackSetAnswers(packed) {
		if a.Labeler, err = i.internListed(a.Labeler); err != nil {
			return err
		}
		i.setAnswers = append(i.setAnswers, a)
	}
	return nil
}

func (i *importer) internListed(labeler int32) (int32, error) {
	if labeler < 0 || int(labeler) >= max(1, len(i.listed)) {
		return 0, rpc.Invalid("an answer is from labeler %d, but only %d are listed", labeler, len(i.listed))
	}
	return i.labelers.intern(wire.Sparse(i.listed, int(labeler)))
}
