package diagnose

import (
	"cmp"
	"fmt"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/rule"
)

// unusableData explains a program that cannot work with what is stored on its volume or in its database.
func unusableData(p program, said message.Message) graph.Result {
	because := func(field, problem, fix string) finding.Finding {
		return rule.UnusableData.On(p.site(field), "%s %s", p, problem).WithFix("%s", fix)
	}
	switch said.Kind {
	case message.DataOfOtherVersion:
		return blame(dataOfOtherVersion(p, said))
	case message.UpgradeStepSkipped:
		return blame(because("image", "finds data that is too old for its version: the upgrade has skipped the release "+said.Version,
			fmt.Sprintf("run %s in between, so that it migrates the schema, and then upgrade again", said.Version)))
	case message.MigrationUnfinished:
		return blame(because("image", "finds that an earlier "+withDetail("migration", " to the version ", said.Version)+" of its database did not finish",
			"restore the database or complete that migration by hand, and clear its mark or lock in the table of migrations; "+
				"give the next one time, so that no probe or time-out interrupts it"))
	case message.SchemaMissing:
		return blame(because("env", withDetail("finds a database in which the migrations of its version have not run", ": there is no table ", said.Name),
			"see why the Job or hook that migrates has not run or has failed, and that both use one database").Transient())
	case message.DataDirectoryNotEmpty:
		return blame(because("volumeMounts", "cannot set up its data: "+cmp.Or(said.Path, "its data directory")+" is not empty",
			"use a folder below the mount, as with a subPath, since a new disk has lost+found; or clear what a failed first start has left"))
	case message.DataOfOtherCluster:
		return blame(because("volumeMounts", "finds data of another cluster than that of its peers or its settings",
			"the volume is probably left from an earlier install: set the cluster's ID to the stored one, or replace this member's volume"))
	case message.DataLocked:
		return blame(because("volumeMounts", "cannot lock its data: another process has it open",
			"run one pod on that volume, with the strategy Recreate so that the old one stops first").Transient())
	default:
		return blame(because("volumeMounts", "finds its data damaged: "+finding.Brief(said.Text),
			"copy the volume, and then repair it with the program's own tool or restore a backup"))
	}
}

func dataOfOtherVersion(p program, said message.Message) finding.Finding {
	running, age := cmp.Or(said.Version, tagOf(p.Image)), said.Reason
	if order, areKnown := compareVersions(said.Used, running); areKnown && order < 0 {
		age = "older"
	} else if areKnown && order > 0 {
		age = "newer"
	}
	stored := "another version"
	if age != "" {
		stored = "a version that is " + age
	}
	if said.Used != "" {
		stored = cmp.Or(said.Name, "the version") + " " + said.Used
	}
	found := rule.UnusableData.On(p.site("image"), "%s cannot read its data, which was written by %s", p, withDetail(stored, ", and it runs ", running))
	if age == "newer" {
		return found.WithFix("run the newer image again: data cannot be downgraded, so going back takes a backup from before the upgrade")
	}
	return found.WithFix("pin the previous image, which has written the data; to upgrade, migrate it first, by dump and restore or one major version at a time")
}
