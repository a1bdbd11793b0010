// Suites runs the tests of franz-go and kafka-go against Apache Kafka and against klamm, and prints
// the results side by side. It fails if a test that passes on Kafka does not pass on klamm, unless
// exceptions.txt excuses it. Run it from within this Go module, as "make suites" does.
package main

import (
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"klamm/conformance/harness"
)

//go:embed exceptions.txt
var exceptionsText string

var (
	suiteFlag  = flag.String("suite", "", "franz-go or kafka-go; by default both")
	brokerFlag = flag.String("broker", "", "kafka, klamm or none: the one to run the tests "+
		"against, with saved results for the rest; by default klamm, and Kafka if none are saved")
	runFlag = flag.String("run", "", "run on klamm only the top-level tests that match this")
)

func main() {
	flag.Parse()
	if err := runAll(); err != nil {
		fmt.Fprintln(os.Stderr, "suites:", err)
		os.Exit(1)
	}
}

func runAll() error {
	chosen := slices.DeleteFunc(slices.Clone(suites), func(s suite) bool {
		return *suiteFlag != "" && s.name != *suiteFlag
	})
	if len(chosen) == 0 {
		return fmt.Errorf("no suite is called %q", *suiteFlag)
	}
	if !slices.Contains([]string{"", "kafka", "klamm", "none"}, *brokerFlag) {
		return fmt.Errorf("no broker is called %q", *brokerFlag)
	}
	if os.Getenv(isolatedVariable) == "" {
		return restartIsolated(chosen)
	}
	var failure error
	for _, s := range chosen {
		if err := runAndJudge(s); err != nil {
			failure = errors.Join(failure, fmt.Errorf("%s: %w", s.name, err))
		}
	}
	return failure
}

func restartIsolated(chosen []suite) error {
	for _, s := range chosen {
		if err := s.download(); err != nil {
			return err
		}
	}
	cmd, err := isolated()
	if err != nil {
		return err
	}
	return cmd.Run()
}

func runAndJudge(s suite) error {
	kafkaPath, err := s.resultsPath(string(harness.Kafka44))
	if err != nil {
		return err
	}
	if _, missing := os.Stat(kafkaPath); *brokerFlag == "kafka" || (*brokerFlag == "" && missing != nil) {
		fmt.Printf("running %s against Kafka\n", s.name)
		if err := s.run(s.startKafka, "", kafkaPath); err != nil || *brokerFlag == "kafka" {
			return err
		}
	}
	klammPath, err := s.resultsPath("klamm")
	if err != nil {
		return err
	}
	if *brokerFlag != "none" {
		fmt.Printf("running %s against klamm\n", s.name)
		if err := s.run(s.startKlamm, *runFlag, klammPath); err != nil {
			return err
		}
	}
	return report(s, kafkaPath, klammPath)
}

func report(s suite, kafkaPath, klammPath string) error {
	kafka, kafkaErr := load(kafkaPath)
	klamm, klammErr := load(klammPath)
	exceptions, exceptionsErr := parseExceptions(exceptionsText)
	if err := errors.Join(kafkaErr, klammErr, exceptionsErr); err != nil {
		return err
	}
	if kafka.count(passed) == 0 {
		return fmt.Errorf("no test passed on Kafka: see %s", kafkaPath)
	}
	fmt.Printf("%-10s %6s %6s\n", s.name, "Kafka", "klamm")
	for _, o := range []outcome{passed, failed, skipped} {
		fmt.Printf("  %-8s %6d %6d\n", o, kafka.count(o), klamm.count(o))
	}
	if faults := judge(kafka, klamm, exceptions); len(faults) > 0 {
		fmt.Println(strings.Join(faults, "\n"))
		return fmt.Errorf("%d faults; the tests' output is in %s", len(faults), klammPath)
	}
	return nil
}

// load returns the saved results of the tests that -run selects.
func load(path string) (results, error) {
	pattern, err := regexp.Compile(*runFlag)
	if err != nil {
		return nil, err
	}
	events, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer events.Close()
	found, err := readResults(events)
	maps.DeleteFunc(found, func(name string, _ outcome) bool {
		_, test, _ := strings.Cut(name, ".")
		topLevel, _, _ := strings.Cut(test, "/")
		return !pattern.MatchString(topLevel)
	})
	return found, err
}
