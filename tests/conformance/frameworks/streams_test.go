package frameworks

import (
	"context"
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"klamm/conformance/clients/kit"
	"klamm/conformance/harness"
)

const (
	users          = 50
	regions        = 7
	clicksPerRound = 5000
)

// A tally feeds ClicksByRegion.java and checks what comes out.
type tally struct {
	t        *testing.T
	producer *kgo.Client
	consumer *kgo.Client
	start    time.Time
	sent     int
	received int
	want     map[string]int // By the keys of "counts".
	got      map[string]int
}

func user(n int) []byte   { return fmt.Append(nil, "user-", n%users) }
func region(n int) []byte { return fmt.Append(nil, "region-", n%users%regions) }

func newTally(t *testing.T, broker *kit.Broker) *tally {
	for _, topic := range []string{"users", "clicks", "counts"} {
		broker.CreateTopic(t, topic, 3)
	}
	start := time.Now().Add(-time.Hour).Truncate(time.Minute)
	var table []*kgo.Record
	for n := range users {
		// Streams takes the oldest record first, so the table is whole before the first click.
		table = append(table, &kgo.Record{Topic: "users", Key: user(n), Value: region(n),
			Timestamp: start.Add(-time.Minute)})
	}
	broker.Produce(t, table)
	return &tally{t: t, start: start, want: map[string]int{}, got: map[string]int{},
		producer: broker.Client(t),
		consumer: broker.Client(t, kgo.ConsumeTopics("counts"),
			kgo.FetchIsolationLevel(kgo.ReadCommitted()))}
}

func (y *tally) sendRound() {
	var clicks []*kgo.Record
	for range clicksPerRound {
		at := y.start.Add(time.Duration(y.sent) * 20 * time.Millisecond)
		clicks = append(clicks, &kgo.Record{Topic: "clicks", Key: fmt.Append(nil, "page-", y.sent%11),
			Value: user(y.sent), Timestamp: at})
		y.want[fmt.Sprintf("%s@%d", region(y.sent), at.Truncate(time.Minute).UnixMilli())]++
		y.sent++
	}
	kit.Check(y.t, y.producer.ProduceSync(kit.Context(y.t), clicks...).FirstErr())
}

// await reads committed updates until there have been at least count. Each must be one more than
// the last for its key.
func (y *tally) await(app *kit.Program, count int) {
	app.Until(func() error {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		for _, record := range y.consumer.PollFetches(ctx).Records() {
			key := string(record.Key)
			y.received++
			y.got[key]++
			if string(record.Value) != strconv.Itoa(y.got[key]) || y.got[key] > y.want[key] {
				y.t.Fatalf("update %d of %s is %s, and there are %d clicks", y.got[key], key,
					record.Value, y.want[key])
			}
		}
		if y.received < count {
			return fmt.Errorf("%d of %d updates have arrived", y.received, count)
		}
		return nil
	})
}

func TestStreams(t *testing.T) {
	t.Parallel()
	broker := kit.Start(t, harness.Options{})
	tally := newTally(t, broker)
	launch := func() *kit.Program {
		return kit.Launch(t, harness.Kafka44.Java("-Djava.io.tmpdir="+t.TempDir(),
			"ClicksByRegion.java", broker.Bootstrap(), t.TempDir()))
	}

	// Each time the broker dies, the application has a round of clicks on its way through.
	app := launch()
	for range 3 {
		tally.sendRound()
		tally.await(app, tally.sent-clicksPerRound+1)
		tally.sendRound()
		broker.Kill()
		kit.Check(t, broker.Start())
	}
	tally.await(app, tally.sent)

	// The next instance has an empty state directory, and adds to a window that is under way.
	tally.sendRound()
	app.Kill()
	app = launch()
	tally.sendRound()
	tally.await(app, tally.sent)
	kit.Check(t, kit.Match(app.Stdout(), `^restored [1-9]\d* records of counts`,
		`^restored [1-9]\d* records of regions`))
}
