package harness

import (
	"errors"
	"math/rand/v2"
	"net"
	"strconv"
	"strings"
)

// Ports come from below the kernel's ephemeral range, so that no outgoing connection can take one
// while its server is starting or is down for a restart.
const (
	firstPort = 20000
	lastPort  = 32000
)

// Ports is a run of consecutive free loopback ports. Holding the UDP port of the same number keeps
// every other user of this package, in any process, away from each.
type Ports struct {
	first int
	locks []net.PacketConn
}

// ReservePorts finds count consecutive ports, which stay reserved until Release.
func ReservePorts(count int) (*Ports, error) {
	for range 100 {
		ports := &Ports{first: firstPort + rand.IntN(lastPort-firstPort-count)}
		if ports.lock(count) {
			return ports, nil
		}
		ports.Release()
	}
	return nil, errors.New("found no free loopback ports")
}

func (p *Ports) lock(count int) bool {
	for i := range count {
		lock, err := net.ListenPacket("udp", p.Addr(i))
		if err != nil {
			return false
		}
		p.locks = append(p.locks, lock)
		probe, err := net.Listen("tcp", p.Addr(i))
		if err != nil {
			return false
		}
		probe.Close()
	}
	return true
}

// Addr returns HOST:PORT for the port at index, counted from 0.
func (p *Ports) Addr(index int) string {
	return net.JoinHostPort("127.0.0.1", strconv.Itoa(p.first+index))
}

// Release gives the ports up.
func (p *Ports) Release() {
	for _, lock := range p.locks {
		lock.Close()
	}
	p.locks = nil
}

// brokerPorts is the layout that both kinds of cluster use: broker N has the port at index N, and
// index 0 is for Kafka's controller or klamm's HTTP server. The last is for a SASL listener.
type brokerPorts struct {
	ports *Ports
	count int
}

func reserveBrokerPorts(count int) (brokerPorts, error) {
	ports, err := ReservePorts(count + 2)
	return brokerPorts{ports, count}, err
}

// Addr returns the address of one broker.
func (b brokerPorts) Addr(id int32) string { return b.ports.Addr(int(id)) }

// SASLAddr returns the address of the listener that Options.SASL asks for.
func (b brokerPorts) SASLAddr() string { return b.ports.Addr(b.count + 1) }

// Bootstrap returns the addresses of all brokers, separated by commas.
func (b brokerPorts) Bootstrap() string {
	addrs := make([]string, b.count)
	for i := range addrs {
		addrs[i] = b.ports.Addr(i + 1)
	}
	return strings.Join(addrs, ",")
}
