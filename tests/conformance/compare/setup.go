// The pairs of brokers that scenarios run against.

package compare

import (
	"errors"
	"flag"
	"os"
	"slices"
	"sync"

	"klamm/conformance/harness"
)

var (
	runSlow   = flag.Bool("full", false, "also run the slow scenarios")
	printOnly = flag.Bool("print", false, "print what Kafka answers, and leave klamm out")
	selfCheck = flag.Bool("self", false, "compare Kafka with itself")
	ownKafka  = flag.String("kafka", os.Getenv("COMPARE_KAFKA"),
		"address of a running Kafka with the standard settings")
)

// A setup is one Kafka and one klamm with the same options. They start on first use and serve
// every scenario that names the setup. Each setup costs a start of Kafka, so have few.
type setup struct {
	options harness.Options

	once         sync.Once
	kafka, klamm harness.Cluster
	err          error
}

// standardSettings shorten the waits of a stock broker, and change nothing else.
var standardSettings = []string{
	"group.initial.rebalance.delay.ms=0",
	"group.min.session.timeout.ms=500",
	"group.consumer.min.session.timeout.ms=500",
	"group.consumer.min.heartbeat.interval.ms=100",
	"group.consumer.assignment.interval.ms=0",
	"offsets.topic.num.partitions=3",
	"transaction.state.log.num.partitions=3",
	"transaction.abort.timed.out.transaction.cleanup.interval.ms=250",
	"log.initial.task.delay.ms=100",
	"log.retention.check.interval.ms=250",
	"log.cleaner.backoff.ms=250",
}

var (
	allSetups []*setup
	standard  = newSetup(harness.Options{})
)

// newSetup is for package-level variables. The settings go on top of the standard ones, and the
// profile defaults to "kafka".
func newSetup(options harness.Options) *setup {
	options.Settings = slices.Concat(standardSettings, options.Settings)
	if options.Profile == "" {
		options.Profile = "kafka"
	}
	created := &setup{options: options}
	allSetups = append(allSetups, created)
	return created
}

func (s *setup) start() error {
	s.once.Do(func() {
		if !*printOnly && !*selfCheck {
			if s.klamm, s.err = started(harness.StartKlamm(s.options)); s.err != nil {
				return
			}
		}
		if s == standard && *ownKafka != "" {
			s.kafka = borrowedKafka{addr: *ownKafka}
			return
		}
		s.kafka, s.err = started(harness.StartKafka(s.options))
	})
	return s.err
}

// started keeps a nil pointer from turning into a Cluster that is not nil.
func started(cluster harness.Cluster, err error) (harness.Cluster, error) {
	if err != nil {
		return nil, err
	}
	return cluster, nil
}

func closeSetups() error {
	var failure error
	for _, s := range allSetups {
		for _, cluster := range []harness.Cluster{s.kafka, s.klamm} {
			if cluster != nil {
				failure = errors.Join(failure, cluster.Close())
			}
		}
	}
	return failure
}

// borrowedKafka is a Kafka that someone else started. It can be reached and nothing more, so
// scenarios that restart brokers do not use the standard setup.
type borrowedKafka struct {
	harness.Cluster
	addr string
}

func (b borrowedKafka) Addr(int32) string { return b.addr }
func (b borrowedKafka) Close() error      { return nil }
