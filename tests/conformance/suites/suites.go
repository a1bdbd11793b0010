package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"klamm/conformance/harness"

	// These imports keep what the suites need in go.mod and go.sum.
	_ "github.com/segmentio/kafka-go"
	_ "github.com/segmentio/kafka-go/sasl/scram"
)

// A suite is the tests of one client library, with the broker that they expect.
type suite struct {
	name     string
	module   string
	packages string
	env      []string
	skip     string   // Tests that cannot be run against any broker.
	settings []string // For both brokers.
}

// kafka-go's tests have these addresses built in.
const (
	plainAddr = "localhost:9092"
	saslAddr  = "localhost:9093"
)

var suites = []suite{
	{
		name:     "franz-go",
		module:   "github.com/twmb/franz-go",
		packages: "github.com/twmb/franz-go/pkg/kgo",
		env: []string{"KGO_SEEDS=127.0.0.1:9092", "KGO_TEST_RF=1", "KGO_LOG_LEVEL=none",
			"KGO_TEST_RECORDS=50000", "KGO_TEST_SCRAM=adminscram256:admin-secret-256",
			"KGO_TEST_SCRAM_SEEDS=127.0.0.1:9093", "KGO_TEST_OAUTH_SEEDS=127.0.0.1:9093"},
		settings: []string{"group.initial.rebalance.delay.ms=0",
			"group.share.delivery.count.limit=10"},
	},
	{
		name:     "kafka-go",
		module:   "github.com/segmentio/kafka-go",
		packages: "github.com/segmentio/kafka-go/...",
		env:      []string{"KAFKA_VERSION=4.4.0", "KAFKA_SKIP_NETTEST=1"},
		// These call a nil function, and the panic would end the run.
		skip: "TestReaderConsumerGroup/(verify_offset_committed|consumer_group_commits_on_close)",
		settings: []string{"message.max.bytes=200000000", "allow.everyone.if.no.acl.found=true",
			"authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer"},
	},
}

// servedListeners are those of both brokers.
const servedListeners = "PLAINTEXT://" + plainAddr + ",SASL_PLAINTEXT://" + saslAddr

func (s suite) startKlamm() (harness.Cluster, error) {
	return withScramUsers(harness.StartKlamm(harness.Options{
		Profile:  "kafka",
		Settings: slices.Concat(listenerSettings(servedListeners), s.settings),
	}))
}

func (s suite) startKafka() (harness.Cluster, error) {
	const controllerAddr = "localhost:9094"
	return withScramUsers(harness.StartKafka(harness.Options{Settings: slices.Concat(
		listenerSettings(servedListeners+",CONTROLLER://"+controllerAddr), s.settings,
		[]string{"controller.quorum.bootstrap.servers=" + controllerAddr})}))
}

func withScramUsers(cluster harness.Cluster, err error) (harness.Cluster, error) {
	if err != nil {
		return nil, err
	}
	if err := addScramUsers(); err != nil {
		_ = cluster.Close() // The first failure is the one to report.
		return nil, fmt.Errorf("adding SCRAM users: %w", err)
	}
	return cluster, nil
}

func listenerSettings(listeners string) []string {
	login := func(mechanism, module string) string {
		return fmt.Sprintf(
			"listener.name.sasl_plaintext.%s.sasl.jaas.config=org.apache.kafka.common.security.%s;",
			strings.ToLower(mechanism), module)
	}
	return []string{
		"listeners=" + listeners,
		"advertised.listeners=" + listeners,
		"listener.security.protocol.map=" +
			"CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT",
		"sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER",
		login("PLAIN", `plain.PlainLoginModule required user_adminplain="admin-secret"`),
		login("SCRAM-SHA-256", "scram.ScramLoginModule required"),
		login("SCRAM-SHA-512", "scram.ScramLoginModule required"),
		login("OAUTHBEARER",
			`oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="admin"`),
	}
}

// addScramUsers creates the accounts that the suites log in with.
func addScramUsers() error {
	admin, err := kadm.NewOptClient(kgo.SeedBrokers(plainAddr))
	if err != nil {
		return err
	}
	defer admin.Close()
	const iterations = 4096
	altered, err := admin.AlterUserSCRAMs(context.Background(), nil, []kadm.UpsertSCRAM{
		{User: "adminscram256", Password: "admin-secret-256", Mechanism: kadm.ScramSha256,
			Iterations: iterations},
		{User: "adminscram512", Password: "admin-secret-512", Mechanism: kadm.ScramSha512,
			Iterations: iterations},
	})
	if err != nil {
		return err
	}
	return altered.Error()
}
