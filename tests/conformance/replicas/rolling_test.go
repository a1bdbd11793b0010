// Rolling restarts under an idempotent producer and a consumer group.

package replicas

import (
	"fmt"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"klamm/conformance/clients/kit"
)

const partitions = 6

func sum(offsets kit.Offsets) (total int) {
	for _, offset := range offsets {
		total += int(offset)
	}
	return total
}

// inOrder checks that numbers holds 0 to count-1, each once, and in order within its partition.
func inOrder(numbers []string, count int) error {
	var seen [partitions]int
	for _, text := range numbers {
		number, err := strconv.Atoi(text)
		if err != nil {
			return err
		}
		partition := number % partitions
		if due := seen[partition]*partitions + partition; number != due {
			return fmt.Errorf("partition %d has %d where %d is due", partition, number, due)
		}
		seen[partition]++
	}
	if len(numbers) != count {
		return fmt.Errorf("%d of %d records arrived", len(numbers), count)
	}
	return nil
}

func TestRollingRestartsLoseNothing(t *testing.T) {
	withDrivers(t, []string{"java", "librdkafka", "franz-go"}, func(t *testing.T, driver func(...string) *exec.Cmd) {
		c := startThree(t, "dev", "default.replication.factor=3", "min.insync.replicas=2")
		c.CreateTopic(t, "numbers", partitions)
		command := driver("relay", c.Bootstrap(), "numbers", fmt.Sprint(partitions))
		input, err := command.StdinPipe()
		kit.Check(t, err)
		client := kit.Launch(t, command)

		// Every partition must be written, read and committed in each state of the cluster.
		awaitProgress := func() {
			before := c.EndOffsets(t, "numbers")
			client.Until(func() error {
				committed := c.Committed(t, "numbers", "numbers")
				for partition, end := range before {
					if committed[partition] <= end {
						return fmt.Errorf("the group is at %v, and not past %v", committed, before)
					}
				}
				return nil
			})
		}
		awaitProgress()
		for id := int32(1); id <= 3; id++ {
			// With a follower held back, the stop finds writes whose fate the client cannot know.
			follower := id%3 + 1
			c.steer("pause", follower)
			time.Sleep(100 * time.Millisecond)
			c.steer("stop", id)
			c.steer("resume", follower)
			awaitProgress()
			c.steer("start", id)
		}
		kit.Run(t, c.command("broker", "restart", "--rolling", "--downtime", "100ms", "--interval", "100ms"))
		awaitProgress()

		kit.Check(t, input.Close())
		if status := client.Wait(); status != 0 {
			t.Fatal("the client exited with status ", status)
		}
		lines := kit.Split(client.Stdout())
		var sent int
		_, err = fmt.Sscanf(lines[len(lines)-1], "sent %d", &sent)
		kit.Check(t, err)
		kit.Check(t, inOrder(lines[:len(lines)-1], sent))
		if stored := sum(c.EndOffsets(t, "numbers")); stored != sent {
			t.Errorf("%d records were sent, and %d are stored", sent, stored)
		}
	})
}
