package main

import (
	"slices"

	"github.com/spf13/cobra"

	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/internal/table"
	"github.com/akin/akin/internal/vectors"
)

// solveInput is what is read and checked before anything is stored.
type solveInput struct {
	// items are all the run's items. Under --add, the run has the first storedCount of them already.
	items                  *files.Items
	storedCount            int
	answers, reviewAnswers *files.Answers
	embeddings             *vectors.Matrix
	labels                 *solverv1.EditRunRequest_Labels
}

// readInput reads the command's files, and completes its settings from the run that it continues.
func (c *solveCommand) readInput(cmd *cobra.Command, paths []string) (input solveInput, err error) {
	defer showActivity(cmd, "Reading the input")()
	err = c.store.visitStoredRun(cmd, c.name, func(stored storedRun) (err error) {
		c.inheritSettings(cmd, stored.settings)
		if c.usesLabelerKind("llm") && c.question == "" && !stored.hasOwnQuestion {
			return errNoQuestion
		}
		options := files.ItemOptions{
			Options: c.layout.Options, ID: c.ids.id, NoID: c.ids.noID, KeepOriginal: c.output.withItems,
			ValueColumns: slices.Concat(c.show, c.listValueColumns()), Stored: stored.items,
		}
		switch {
		case len(paths) > 1:
			input.items, err = c.readLinkedItems(cmd, [2]string(paths), options)
		case c.addsItems:
			input.items, input.storedCount, err = c.readAddedItems(paths[0], options)
		default:
			input.items, err = files.ReadItems(paths[0], options)
		}
		return err
	})
	if err != nil {
		return input, err
	}
	if err := c.output.checkItemCount(input.items); err != nil {
		return input, err
	}
	if c.embed.isSet() && input.items.Digests != nil {
		return input, usagef("--embed reads text: for images, give their vectors with --embeddings")
	}
	if c.show, err = selectColumns("show", c.show, input.items); err != nil {
		return input, err
	}
	if input.answers, err = c.readOptionalAnswers(c.answers, input.items); err != nil {
		return input, err
	}
	if input.reviewAnswers, err = c.readOptionalAnswers(c.reviewAnswers, input.items); err != nil {
		return input, err
	} else if input.reviewAnswers != nil {
		input.reviewAnswers.MarkAsReview()
	}
	if c.labels != "" {
		if input.labels, err = readLabels(c.labels, c.layout.getOptions("labels"), files.NewIndex(input.items.IDs)); err != nil {
			return input, err
		}
	}
	input.embeddings, err = c.forItems(input.items, c.layout.getOptions("embeddings"))
	return input, err
}

// readOptionalAnswers returns nil if path is empty.
func (c *solveCommand) readOptionalAnswers(path string, items *files.Items) (*files.Answers, error) {
	if path == "" {
		return nil, nil
	}
	return readAnswers(path, c.layout.getOptions("answers"), files.NewIndex(items.IDs))
}

// readAddedItems returns the run's items, of which there are storedCount, followed by the new ones at path.
func (c *solveCommand) readAddedItems(path string, options files.ItemOptions) (items *files.Items, storedCount int, err error) {
	if options.Stored == nil {
		return nil, 0, usagef("--add needs a stored run, and none is named %q: give its name with --run, as akin runs list shows it", c.name)
	}
	if items, err = options.Stored.FetchItems(); err != nil {
		return nil, 0, err
	}
	// The file shares no cell with the run, so only the run's columns can say how to read it.
	options.ValueColumns, options.Stored = items.Columns, nil
	options.NoID = options.NoID || items.Numbered && options.ID == ""
	additions, err := files.ReadItems(path, options)
	if err != nil {
		return nil, 0, err
	}
	if additions.Digests != nil {
		return nil, 0, usagef("--add takes a table: put new images into the run's own directory, and solve that again")
	}
	storedCount, items.Directory, items.IDColumn = len(items.IDs), additions.Directory, additions.IDColumn
	return items, storedCount, table.InFile(path, items.Append(additions))
}
