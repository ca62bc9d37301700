package logs

import (
	"regexp"
	"strings"
)

var (
	// databaseDetail is a line in which PostgreSQL or its clients say more about the entry before.
	databaseDetail = regexp.MustCompile(`^(?:[\d\s:.+-]+[A-Z]{0,4} \[\d+\] (?:\S+ )?)?(DETAIL|HINT|CONTEXT|STATEMENT|QUERY): +(.*)`)
	// announcement is an error that says little, since the lines below it do.
	announcement = regexp.MustCompile(`^(?:\*{3}|={3})|(?:[:*]|checks failed)$`)
	divider      = regexp.MustCompile(`^[-=*_#\s]+$`)
	helpHeading  = regexp.MustCompile(`^(?:[A-Z][\w ]{2,30}:$|Use ".*" for more|Run '.*' for)`)
)

// longestSequel bounds the lines that are taken to belong to an announcement.
const longestSequel = 6

// addSequel joins a plain entry to the one before, if that is where it belongs.
func (p *parser) addSequel(next Entry, line string) bool {
	if len(p.log) == 0 {
		return false
	}
	last := &p.log[len(p.log)-1]
	if match := databaseDetail.FindStringSubmatch(line); match != nil {
		if (match[1] == "DETAIL" || match[1] == "HINT") && len(last.Error) < longestEntry {
			last.Error = strings.TrimSpace(last.Error + " " + match[2])
		}
		return true
	}
	if p.trace != announced || next.hasHead || p.sequel == longestSequel {
		return false
	}
	if !divider.MatchString(line) {
		last.Error, p.sequel = strings.TrimSpace(last.Error+"\n"+next.Message), p.sequel+1
	}
	return true
}
