package cli

import "github.com/spf13/cobra"

// helpTopics hold what is common to all commands. In any help text, an indented block under a line of capitals becomes a
// table in docs/reference/commands.md.
func helpTopics() []*cobra.Command {
	return []*cobra.Command{
		{Use: "sources", Short: "What a SOURCE can be, and how times are written", Long: sourcesHelp},
		{Use: "results", Short: "Exit statuses, warnings, findings and their JSON", Long: resultsHelp},
	}
}

const sourcesHelp = `A SOURCE is anything that holds or gives the rows of a match. Its kind is told by its name.

  NAME                                         KIND
  *.toml                                       a scenario, which is simulated
  *.rtk                                        a recording in a file
  *.moves.jsonl                                a move log, which is replayed on the mover
  *.jsonl, *.csv, *.tsv, *.log, *.txt, *.json  a log of rows, retick's own or another engine's; --scenario gives its level
  *.golden, *.golden.zst                       the rows of a golden
  any other name                               a recording in the store

--set overrides a scenario, or a recording's scenario, wherever something is simulated. --from and --to take seconds, or
a form such as 2m30s, and keep the ticks that end between them, both included.`

const resultsHelp = `Results go to standard output, and errors and progress to standard error. An output file appears whole or not at all, and
never replaces an input or a file of another kind. Links, pipes and devices are written through.

  EXIT STATUS  MEANING
  0            all holds
  1            there is a finding
  2            bad usage, bad input, nothing to judge, or Ctrl-C

Input that has no effect never ends in a plain "ok". In JSON, the warnings are in "warnings" and the notes in "notes".

  RESULT         CAUSES
  exit status 2  a match with no rows; no rule that could judge any; an expectation with no bound; an input file with no
                 input column; a log flag that matches nothing; a log's unknown mode, if nothing else is found
  a warning      an event, outage, hitch or first input past the end; a --set or --rule with no effect; a gap in a
                 recording; rows that only one side of a comparison has; a log that looks to be in other units, which
                 "test --update" then won't approve
  a note         unused columns; files in a corpus that are not run

A finding says what went wrong, where, why, and what to do next:

  FAIL demo/stairs  differs from its golden
    first at tick 33 (0.567 s) on ada, autonomous "ada"
      pos.x   want 270.538   got 267.774
    cause    this run sets tuning.max_step=20
    then     1091 of 1427 rows differ, by up to 1093 cm; it does not heal
    see it   retick view demo/stairs.toml --out report.html --set tuning.max_step=20
    accept   retick test demo --update --set tuning.max_step=20

Two values are rounded for display only if they are at least 0.01 apart. With --json they are always exact, and the
result is one object that always has a list "findings". After exit status 2 it also has "error".

  KEY OF A FINDING                     MEANING
  case                                 the scenario, recording or log
  rule                                 an invariant's name, or "expect", "golden", "replay", "diff" or "known-failure"
  kind, message                        the way that the rule broke, as a word and as a sentence
  circumstance                         what the entity touched, and what had just happened
  size, unit                           how far past the limit it is
  signature                            the same for findings that are alike
  node, role, entity, tick, time, pos  where it first went wrong; the time is in seconds
  field, want, got                     the value at fault, as text
  cause, then                          why, and what came of it, where those are known
  command, accept                      the commands that show it again, and that approve it
  waiver                               the narrowest waiver that covers it, if it can be waived`
