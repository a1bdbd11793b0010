// Command kfake serves franz-go's fake cluster on a port, with a data directory.
package main

import (
	"log"
	"os"
	"strconv"

	"github.com/twmb/franz-go/pkg/kfake"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: kfake PORT DIRECTORY")
	}
	port, err := strconv.Atoi(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	if _, err := kfake.NewCluster(kfake.Ports(port), kfake.DataDir(os.Args[2])); err != nil {
		log.Fatal(err)
	}
	select {}
}
