// ApiVersions.

package compare

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
)

func apiVersionsRequest() *kmsg.ApiVersionsRequest {
	request := kmsg.NewPtrApiVersionsRequest()
	request.ClientSoftwareName, request.ClientSoftwareVersion = "compare", "1.0"
	return request
}

func TestApiVersionsInEveryVersion(t *testing.T) {
	compare(t, func(s *scenario) {
		for version := range between(0, 5) {
			send(s.conn, version, apiVersionsRequest())
		}
	})
}

func TestApiVersionsTooNewKeepsTheConnection(t *testing.T) {
	compare(t, func(s *scenario) {
		for _, version := range []int16{6, 32767, -1} {
			c := s.dial()
			send(c, version, apiVersionsRequest())
			send(c, 12, metadataRequest())
		}
	})
}

func TestApiVersionsChecksTheSoftwareName(t *testing.T) {
	compare(t, func(s *scenario) {
		for _, text := range []string{"", "a b", "-a", "a.", "a_b", "ü"} {
			badName, badVersion := apiVersionsRequest(), apiVersionsRequest()
			badName.ClientSoftwareName, badVersion.ClientSoftwareVersion = text, text
			send(s.conn, 3, badName)
			send(s.conn, 5, badVersion)
		}
	})
}

func TestApiVersionsChecksWhoTheClientMeantToReach(t *testing.T) {
	compare(t, func(s *scenario) {
		clusterID := send(s.conn, 12, metadataRequest()).ClusterID
		for _, cluster := range []*string{nil, clusterID, new("another")} {
			for _, node := range []int32{-1, 1, 2} {
				request := apiVersionsRequest()
				request.ClusterID, request.NodeID = cluster, node
				send(s.dial(), 5, request)
			}
		}
	})
}
