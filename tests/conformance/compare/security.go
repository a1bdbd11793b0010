// The setup with SASL and ACLs, and logging in to it.

package compare

import (
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"klamm/conformance/harness"
)

const (
	jaasPrefix = "listener.name.sasl_plaintext."
	jaasModule = ".sasl.jaas.config=org.apache.kafka.common.security."
)

// On the secured setup, s.conn and s.dial are a super user's.
var secured = newSetup(harness.Options{SASL: true, Settings: []string{
	"authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer",
	"super.users=User:ANONYMOUS",
	"sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,OAUTHBEARER",
	jaasPrefix + "plain" + jaasModule + `plain.PlainLoginModule required user_ann="secret" user_bob="other";`,
	jaasPrefix + "scram-sha-256" + jaasModule + "scram.ScramLoginModule required;",
	jaasPrefix + "oauthbearer" + jaasModule +
		`oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker";`,
	jaasPrefix + "plain.connections.max.reauth.ms=3600000",
}})

func (s *scenario) dialSASL() *conn { return s.dialAddr(s.cluster.SASLAddr()) }

func (c *conn) handshake(version int16, mechanism string) {
	send(c, version, &kmsg.SASLHandshakeRequest{Mechanism: mechanism})
}

func (c *conn) authenticate(version int16, message string) *kmsg.SASLAuthenticateResponse {
	return send(c, version, &kmsg.SASLAuthenticateRequest{SASLAuthBytes: []byte(message)})
}

func tokenMessage(header, claims string) string {
	encode := func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }
	return fmt.Sprintf("n,,\x01auth=Bearer %s.%s.\x01\x01", encode(header), encode(claims))
}

func claimsOf(user string, life time.Duration) string {
	return fmt.Sprintf(`{"sub":%q,"exp":%d}`, user, time.Now().Add(life).Unix())
}

// dialAs logs in as a user of this scenario's own, without recording.
func (s *scenario) dialAs(short string) *conn {
	c := s.dialSASL()
	s.quietly(func() {
		c.handshake(1, "OAUTHBEARER")
		if c.authenticate(2, tokenMessage(`{"alg":"none"}`, claimsOf(s.name(short), time.Hour))).ErrorCode != 0 {
			s.abort("cannot log in as %s", short)
		}
	})
	return c
}

type acl = kmsg.CreateACLsRequestCreation

func (s *scenario) allow(user string, operation kmsg.ACLOperation, kind kmsg.ACLResourceType, name string) acl {
	return acl{ResourceType: kind, ResourceName: name, ResourcePatternType: kmsg.ACLResourcePatternTypeLiteral,
		Principal: "User:" + s.name(user), Host: "*", Operation: operation,
		PermissionType: kmsg.ACLPermissionTypeAllow}
}

func changed[T any](value T, change func(*T)) T {
	change(&value)
	return value
}

func exactFilter(a acl) *kmsg.DescribeACLsRequest {
	return &kmsg.DescribeACLsRequest{ResourceType: a.ResourceType, ResourceName: &a.ResourceName,
		ResourcePatternType: a.ResourcePatternType, Principal: &a.Principal, Host: &a.Host,
		Operation: a.Operation, PermissionType: a.PermissionType}
}

func (s *scenario) awaitACL(a acl, exists bool) {
	s.await("an ACL", func() bool { return len(send(s.conn, 3, exactFilter(a)).Resources) > 0 == exists })
}

// grant creates ACLs and waits until they hold, without recording.
func (s *scenario) grant(acls ...acl) {
	s.quietly(func() { send(s.conn, 3, &kmsg.CreateACLsRequest{Creations: acls}) })
	for _, a := range acls {
		s.awaitACL(a, true)
	}
}

func scramUpsertion(user, password string) kmsg.AlterUserSCRAMCredentialsRequestUpsertion {
	salt := []byte("salt of " + password)
	salted, _ := pbkdf2.Key(sha256.New, password, salt, 4096, sha256.Size) // The sizes are valid.
	return kmsg.AlterUserSCRAMCredentialsRequestUpsertion{Name: user, Mechanism: 1, Iterations: 4096,
		Salt: salt, SaltedPassword: salted}
}

func describeUsersRequest(names ...string) *kmsg.DescribeUserSCRAMCredentialsRequest {
	request := kmsg.NewPtrDescribeUserSCRAMCredentialsRequest()
	for _, name := range names {
		request.Users = append(request.Users, kmsg.DescribeUserSCRAMCredentialsRequestUser{Name: name})
	}
	return request
}

func (s *scenario) awaitUser(name string, exists bool) {
	s.await("a user", func() bool {
		return send(s.conn, 0, describeUsersRequest(name)).Results[0].ErrorCode == 0 == exists
	})
}
