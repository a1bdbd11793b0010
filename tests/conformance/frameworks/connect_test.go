package frameworks

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"testing"

	"klamm/conformance/clients/kit"
	"klamm/conformance/harness"
)

// A worker is Kafka Connect in distributed mode.
type worker struct {
	*kit.Program
	url string
}

func startWorker(t *testing.T, broker *kit.Broker, addr string) worker {
	const converter = "org.apache.kafka.connect.storage.StringConverter"
	properties := []string{
		"bootstrap.servers=" + broker.Bootstrap(),
		"group.id=connect",
		"listeners=http://" + addr,
		"key.converter=" + converter,
		"value.converter=" + converter,
		"plugin.discovery=service_load",
		"offset.flush.interval.ms=500",
		"scheduled.rebalance.max.delay.ms=0",
	}
	for _, store := range []string{"config", "offset", "status"} {
		properties = append(properties, store+".storage.topic=connect-"+store,
			store+".storage.replication.factor=1")
	}
	w := worker{url: "http://" + addr, Program: kit.Launch(t, connectJars.Java(
		"org.apache.kafka.connect.cli.ConnectDistributed", kit.WriteFile(t, properties...)))}
	w.call(http.MethodGet, "/health", nil)
	return w
}

// call repeats a request until it succeeds: the worker refuses them while it starts or rebalances.
func (w worker) call(method, path string, body []byte) {
	w.Until(func() error {
		request, err := http.NewRequest(method, w.url+path, bytes.NewReader(body))
		if err != nil {
			return err
		}
		request.Header.Set("Content-Type", "application/json")
		reply, err := (&http.Client{Timeout: kit.Patience}).Do(request)
		if err != nil {
			return err
		}
		defer reply.Body.Close()
		text, err := io.ReadAll(reply.Body)
		if err == nil && reply.StatusCode/100 != 2 {
			err = fmt.Errorf("%s %s: %s: %s", method, path, reply.Status, text)
		}
		return err
	})
}

func (w worker) addConnector(t *testing.T, name string, config map[string]string) {
	body, err := json.Marshal(config)
	kit.Check(t, err)
	w.call(http.MethodPut, "/connectors/"+name+"/config", body)
}

// Lines go from a file through a topic into another file. After a restart of both the worker and
// the broker, the connectors and their positions come back from the broker alone.
func TestConnect(t *testing.T) {
	t.Parallel()
	broker := kit.Start(t, harness.Options{})
	ports, err := harness.ReservePorts(1)
	kit.Check(t, err)
	t.Cleanup(ports.Release)

	lines := kit.Lines(kit.Numbered("", 0, 1000))
	input, output := kit.WriteFile(t, lines[:600]...), kit.WriteFile(t)
	outputHolds := func(want []string) func() error {
		return func() error {
			text, err := os.ReadFile(output)
			if got := kit.Split(string(text)); err == nil && !slices.Equal(got, want) {
				err = fmt.Errorf("the sink has %d lines, which are not the first %d", len(got), len(want))
			}
			return err
		}
	}

	w := startWorker(t, broker, ports.Addr(0))
	w.addConnector(t, "in", map[string]string{
		"connector.class": "FileStreamSource", "file": input, "topic": "lines"})
	w.addConnector(t, "out", map[string]string{
		"connector.class": "FileStreamSink", "file": output, "topics": "lines"})
	w.Until(outputHolds(lines[:600]))

	w.Stop()
	kit.Check(t, broker.Stop())
	kit.Check(t, os.WriteFile(input, kit.Join(lines), 0o644))
	kit.Check(t, broker.Start())

	startWorker(t, broker, ports.Addr(0)).Until(outputHolds(lines))
}
