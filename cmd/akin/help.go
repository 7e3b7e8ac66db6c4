package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// flagGroup is a heading of --help, and the names of its flags in order.
type flagGroup struct {
	title string
	names []string
}

const inputGroupTitle = "Input files"

// flagGroupsByCommand is by the name of a top-level command. The others have few flags, in one list.
var flagGroupsByCommand = map[string][]flagGroup{
	"solve": solveFlagGroups, "link": solveFlagGroups, "fit": solveFlagGroups, "score": solveFlagGroups,
	"plan": planFlagGroups, "serve": serveFlagGroups,
}

var solveFlagGroups = []flagGroup{
	{"Result", strings.Fields("out with-items json no-progress")},
	{"Labeler", strings.Fields("labeler question set-size show images answers repeats in-flight labeler-timeout labeler-name")},
	{"Reviewer", strings.Fields("reviewer review-budget review-price review-answers")},
	{"Labeling page", strings.Fields("share listen tls-cert tls-key no-open")},
	{"Stop rule and spending", strings.Fields("confidence max-error budget max-cost price no-caps")},
	{"Known structure", strings.Fields("clusters memberships min-cluster distinct-within block labels unlisted")},
	{"Features", strings.Fields("features embeddings embed embed-price no-features")},
	{inputGroupTitle, strings.Fields("items add id second-id no-id encoding separator header-row no-header sheet rename ignore null")},
	{"Algorithm", strings.Fields("seed algorithm yes-rates sample kappa param")},
	{"Storage and server", strings.Fields("run withdraw-edited data watch server detach token-file tls tls-ca")},
}

var planFlagGroups = []flagGroup{
	{"Items and clusters", strings.Fields("items clusters memberships p")},
	{"Labeler", strings.Fields("labeler set-size flip yes-rates sigma counts price")},
	{"Estimate", strings.Fields("confidence max-error no-simulation seed json")},
	{inputGroupTitle, strings.Fields("id no-id encoding separator header-row no-header sheet rename ignore null")},
	{"Server", strings.Fields("server token-file tls tls-ca")},
}

var serveFlagGroups = []flagGroup{
	{"Network", strings.Fields("listen http token-file tls-cert tls-key")},
	{"Storage and limits", strings.Fields("data max-streams max-runs workers log-level")},
	{"Labelers", strings.Fields("labeler price images labeler-timeout")},
	{"Other services", strings.Fields("oracle solver advertise tls tls-ca")},
}

const fileRolesAnnotation = "file-roles"

// setFileRoles records the prefixes of the flags for a command's other files, which --help names in one line.
func setFileRoles(cmd *cobra.Command, roles []string) {
	if len(roles) > 0 {
		cmd.Annotations = map[string]string{fileRolesAnnotation: strings.Join(roles, " ")}
	}
}

// useGroupedFlags replaces the list of flags in the usage text of root and its subcommands.
func useGroupedFlags(root *cobra.Command) {
	cobra.AddTemplateFunc("formatFlagGroups", formatFlagGroups)
	const ungrouped = "Flags:\n{{.LocalFlags.FlagUsages | trimTrailingWhitespaces}}"
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), ungrouped, "{{formatFlagGroups . | trimTrailingWhitespaces}}", 1))
}

// formatFlagGroups lists a command's own flags under the headings of their groups, and the rest under "Other".
func formatFlagGroups(cmd *cobra.Command) string {
	var remaining []*pflag.Flag
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			remaining = append(remaining, flag)
		}
	})
	topLevel := cmd
	for topLevel.HasParent() && topLevel.Parent().HasParent() {
		topLevel = topLevel.Parent()
	}
	groups := flagGroupsByCommand[topLevel.Name()]
	if groups == nil {
		return formatFlagGroup("Flags", remaining)
	}
	var text strings.Builder
	for _, group := range groups {
		var members []*pflag.Flag
		for _, name := range group.names {
			if i := slices.IndexFunc(remaining, func(flag *pflag.Flag) bool { return flag.Name == name }); i >= 0 {
				members = append(members, remaining[i])
				remaining = slices.Delete(remaining, i, i+1)
			}
		}
		if len(members) == 0 {
			continue
		}
		text.WriteString(formatFlagGroup(group.title, members))
		if roles := strings.Fields(cmd.Annotations[fileRolesAnnotation]); group.title == inputGroupTitle && len(roles) > 0 {
			fmt.Fprintf(&text, "  From --encoding on, these are for the main file. For another, prefix them with %s, as in --%s-sheet.\n",
				strings.Join(roles, "- or ")+"-", roles[0])
		}
		text.WriteString("\n")
	}
	return text.String() + formatFlagGroup("Other", remaining)
}

func formatFlagGroup(title string, members []*pflag.Flag) string {
	flags := pflag.NewFlagSet(title, pflag.ContinueOnError)
	flags.SortFlags = false
	for _, flag := range members {
		flags.AddFlag(flag)
	}
	// pflag follows each boolean flag with its optional value. The blanks keep the columns aligned.
	const booleanValue = "[=true|false]"
	return title + ":\n" + strings.ReplaceAll(flags.FlagUsages(), booleanValue, strings.Repeat(" ", len(booleanValue)))
}
