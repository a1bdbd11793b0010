// The check that scenarios send every version of every API that klamm advertises.

package compare

import (
	"fmt"
	"sync"

	"github.com/twmb/franz-go/pkg/kmsg"
)

type apiVersion struct{ key, version int16 }

// coverage is the set of requests whose outcome was compared.
type coverage struct{ sent sync.Map }

var covered coverage

func (c *coverage) add(steps transcript) {
	for _, step := range steps {
		c.sent.Store(apiVersion{step.key, step.version}, true)
	}
}

// gaps complains of each advertised API with versions that no scenario sent.
func (c *coverage) gaps(advertised []kmsg.ApiVersionsResponseApiKey) (complaints []string) {
	for _, api := range advertised {
		var missing []int16
		for version := range between(api.MinVersion, api.MaxVersion) {
			if _, found := c.sent.Load(apiVersion{api.ApiKey, version}); !found {
				missing = append(missing, version)
			}
		}
		if missing != nil {
			complaints = append(complaints,
				fmt.Sprintf("no scenario sends versions %v of %s", missing, kmsg.NameForKey(api.ApiKey)))
		}
	}
	return complaints
}

// checkCoverage asks the setup's klamm what it advertises.
func checkCoverage(of *setup) (complaints []string) {
	if of.klamm == nil {
		return []string{"coverage is unknown, as klamm did not start"}
	}
	s := newScenario(of, of.klamm, newPrefix())
	s.play(func(s *scenario) {
		complaints = covered.gaps(send(s.conn, 0, kmsg.NewPtrApiVersionsRequest()).ApiKeys)
	})
	if s.failure != "" {
		return []string{"coverage is unknown: " + s.failure}
	}
	return complaints
}
