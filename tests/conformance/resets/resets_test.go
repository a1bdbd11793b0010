// Package resets keeps a producer and a consumer of each client alive through a restore and a reset.
// librdkafka goes through the same in tests/unit/control.
//
// Each client answers two commands with an offset, or with what went wrong:
//
//	send VALUE   produces one record to the topic "orders", idempotently;
//	await VALUE  consumes in a group until that record comes.
package resets

import (
	"fmt"
	"os/exec"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"klamm/conformance/clients/kit"
	"klamm/conformance/harness"
)

type driver func(command, value string) string

type client func(*testing.T, *kit.Broker) driver

func javaWith(protocol string) client {
	return func(t *testing.T, broker *kit.Broker) driver {
		return drive(t, harness.Kafka44.Java("-Dlog4j2.level=OFF", "Survive.java", broker.Bootstrap(), protocol))
	}
}

func drive(t *testing.T, cmd *exec.Cmd) driver {
	input, err := cmd.StdinPipe()
	kit.Check(t, err)
	program := kit.Launch(t, cmd)
	asked := 0
	return func(command, value string) string {
		_, err := fmt.Fprintln(input, command, value)
		kit.Check(t, err)
		asked++
		program.Until(func() error {
			return kit.Match(program.Stdout(), fmt.Sprintf(`\A(.+\n){%d}`, asked))
		})
		return kit.Split(program.Stdout())[asked-1]
	}
}

func franzGo(t *testing.T, broker *kit.Broker) driver {
	producer := broker.Client(t, kgo.DefaultProduceTopic("orders"))
	consumer := broker.Client(t, kgo.ConsumerGroup("billing"), kgo.ConsumeTopics("orders"),
		kgo.DisableAutoCommit(), kgo.HeartbeatInterval(100*time.Millisecond),
		kgo.FetchMaxWait(10*time.Millisecond))
	return func(command, value string) string {
		ctx := kit.Context(t)
		if command == "send" {
			record, err := producer.ProduceSync(ctx, kgo.StringRecord(value)).First()
			if err != nil {
				return err.Error()
			}
			return fmt.Sprint(record.Offset)
		}
		for ctx.Err() == nil {
			fetches := consumer.PollFetches(ctx)
			fetches.EachError(func(_ string, _ int32, err error) { t.Log(err) })
			for _, record := range fetches.Records() {
				if string(record.Value) == value {
					return fmt.Sprint(record.Offset)
				}
			}
		}
		return ctx.Err().Error()
	}
}

func TestClientsGoOn(t *testing.T) {
	clients := map[string]client{
		"java-classic": javaWith("classic"), "java-consumer": javaWith("consumer"), "franz-go": franzGo,
	}
	for name, connect := range clients {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			klamm := harness.KlammFor(t, harness.Options{HTTP: true, Args: []string{"--topic", "orders"},
				Settings: []string{"group.consumer.min.heartbeat.interval.ms=100",
					"group.consumer.heartbeat.interval.ms=100"}})
			ask := connect(t, kit.Wrap(t, klamm))
			steer := func(args ...string) {
				kit.Run(t, exec.Command(harness.KlammBinary(), append(args, "--url", klamm.URL())...))
			}
			expect := func(command, value, offset string) {
				t.Helper()
				if got := ask(command, value); got != offset {
					t.Fatalf("%s %s: got %s for offset %s", command, value, got, offset)
				}
			}

			expect("send", "kept", "0")
			steer("snapshot", "save", "one")
			expect("send", "lost", "1")
			expect("send", "also-lost", "2")
			expect("await", "also-lost", "2")
			steer("wait", "assigned", "billing")

			steer("snapshot", "restore", "one")
			expect("send", "after-restore", "1")
			expect("await", "after-restore", "1")

			steer("reset")
			expect("send", "after-reset", "0")
			expect("await", "after-reset", "0")
			steer("wait", "records", "orders", "1")
		})
	}
}
