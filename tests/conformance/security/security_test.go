// Package security connects real clients to klamm by TLS and by each SASL mechanism.
package security

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/oauth"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"klamm/conformance/clients/kit"
	"klamm/conformance/harness"
)

const (
	user     = "ann"
	password = "secret"
)

var passwordMechanisms = []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"}

type secureBroker struct{ *harness.Klamm }

func startSecure(t *testing.T, settings ...string) secureBroker {
	t.Parallel()
	return secureBroker{harness.KlammFor(t, harness.Options{
		Args:     []string{"--secure", "--user", user + ":" + password, "--topic", "t"},
		Settings: append(settings, "sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER"),
	})}
}

func (b secureBroker) file(name string) string { return filepath.Join(b.DataDir(), "secure", name) }

func unsignedToken(life time.Duration) string {
	encode := func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }
	claims := fmt.Sprintf(`{"sub":%q,"exp":%d}`, user, time.Now().Add(life).Unix())
	return encode(`{"alg":"none"}`) + "." + encode(claims) + "."
}

// tryInJava takes pairs of properties and the outcome that they must have.
func tryInJava(t *testing.T, cases ...[2]string) {
	args := []string{"-Dlog4j2.level=OFF", "Logins.java"}
	var want []string
	for _, each := range cases {
		args, want = append(args, kit.WriteFile(t, each[0])), append(want, each[1])
	}
	if got := kit.Split(kit.Run(t, harness.Kafka44.Java(args...))); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestJava(t *testing.T) {
	broker := startSecure(t, "listener.name.plaintext.scram-sha-256.connections.max.reauth.ms=2000")
	ready, err := os.ReadFile(broker.file("client.properties"))
	kit.Check(t, err)
	login := func(mechanism, module, options string) string {
		return fmt.Sprintf("%ssasl.mechanism=%s\nsasl.jaas.config=org.apache.kafka.common.security.%sLoginModule required %s;\n",
			ready, mechanism, module, options)
	}
	right, wrong := `username="ann" password="secret"`, `username="ann" password="wrong"`
	tryInJava(t,
		[2]string{string(ready), "hello"},
		[2]string{login("PLAIN", "plain.Plain", right), "hello"},
		[2]string{login("SCRAM-SHA-256", "scram.Scram", right) + "renews=true", "hello"},
		[2]string{login("OAUTHBEARER", "oauthbearer.OAuthBearer", `unsecuredLoginStringClaim_sub="ann"`), "hello"},
		[2]string{login("PLAIN", "plain.Plain", wrong), "SaslAuthenticationException"},
		[2]string{login("SCRAM-SHA-512", "scram.Scram", wrong), "SaslAuthenticationException"},
		[2]string{strings.ReplaceAll(string(ready), "ssl.truststore", "#"), "SslAuthenticationException"})
}

// The store starts as JKS, and becomes PKCS12 by the command that klamm prints.
func TestJavaWithKeytoolsStores(t *testing.T) {
	t.Parallel()
	const storePassword = "changeit"
	jks := filepath.Join(t.TempDir(), "my store.jks")
	kit.Run(t, exec.Command("keytool", "-genkeypair", "-keyalg", "RSA", "-keysize", "2048", "-storetype", "JKS",
		"-keystore", jks, "-storepass", storePassword, "-keypass", storePassword,
		"-dname", "CN=ann, OU=Users, O=Müller\\, Inc", "-ext", "san=ip:127.0.0.1"))
	stores := func(path string) []string {
		return []string{"ssl.keystore.location=" + path, "ssl.keystore.password=" + storePassword,
			"ssl.truststore.location=" + path, "ssl.truststore.password=" + storePassword}
	}
	options := func(path string) harness.Options {
		return harness.Options{Args: []string{"--topic", "t"}, Settings: append(stores(path),
			"listener.security.protocol.map=PLAINTEXT:SSL", "ssl.client.auth=required",
			"authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer",
			"ssl.principal.mapping.rules=RULE:CN=(.*),OU=Users,O=M.*ller\\\\, Inc/$1/", "super.users=User:ann")}
	}

	_, err := harness.StartKlamm(options(jks))
	_, command, found := strings.Cut(fmt.Sprint(err), "convert it with: ")
	if !found {
		t.Fatalf("a JKS store gives: %v", err)
	}
	kit.Run(t, exec.Command("sh", "-c",
		kit.Split(command)[0]+" -srcstorepass "+storePassword+" -deststorepass "+storePassword))

	broker := harness.KlammFor(t, options(jks+".p12"))
	settings := "security.protocol=SSL\nbootstrap.servers=" + broker.Bootstrap() + "\n"
	tryInJava(t,
		[2]string{settings + strings.Join(stores(jks), "\n"), "hello"},
		[2]string{settings + strings.Join(stores(jks), "\n") + "\nssl.enabled.protocols=TLSv1.2", "hello"},
		[2]string{settings + strings.Join(stores(jks)[2:], "\n"), "SslAuthenticationException"})
}

func TestLibrdkafka(t *testing.T) {
	broker := startSecure(t)
	kcat := func(settings []string, args ...string) *exec.Cmd {
		for _, setting := range settings {
			args = append(args, "-X", setting)
		}
		return exec.Command("kcat", append([]string{"-F", broker.file("librdkafka.properties"), "-t", "t"}, args...)...)
	}
	refused := func(words string, settings ...string) {
		program := kit.Launch(t, kcat(settings, "-L", "-m", "600"))
		program.Until(func() error { return kit.Match(program.Stderr(), words) })
		program.Kill()
	}

	kit.Run(t, kcat(nil, "-P", "-l", kit.WriteFile(t, "hello")))
	logins := [][]string{{"sasl.mechanism=OAUTHBEARER", "enable.sasl.oauthbearer.unsecure.jwt=true",
		"sasl.oauthbearer.config=principal=ann"}}
	for _, mechanism := range passwordMechanisms {
		logins = append(logins, []string{"sasl.mechanism=" + mechanism, "sasl.username=" + user, "sasl.password=" + password})
		refused("SASL authentication error: Authentication failed", "sasl.mechanism="+mechanism, "sasl.password=wrong")
	}
	for _, login := range logins {
		kit.Check(t, kit.Match(kit.Run(t, kcat(login, "-C", "-c", "1")), "^hello$"))
	}
	refused("certificate verify failed", "ssl.ca.location="+t.TempDir())
}

func TestFranzGo(t *testing.T) {
	broker := startSecure(t, "connections.max.reauth.ms=60000")
	pem, err := os.ReadFile(broker.file("ca.pem"))
	kit.Check(t, err)
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(pem)
	ctx, cancel := context.WithTimeout(t.Context(), kit.Patience)
	defer cancel()

	try := func(mechanism sasl.Mechanism, roots *x509.CertPool) error {
		client, err := kgo.NewClient(kgo.SeedBrokers(broker.Bootstrap()), kgo.SASL(mechanism),
			kgo.DialTLSConfig(&tls.Config{RootCAs: roots}), kgo.ConsumeTopics("t"))
		kit.Check(t, err)
		defer client.Close()
		if err := client.Ping(ctx); err != nil {
			return err
		}
		return errors.Join(client.ProduceSync(ctx, &kgo.Record{Topic: "t"}).FirstErr(), client.PollFetches(ctx).Err())
	}
	mechanisms := func(password string, life time.Duration) []sasl.Mechanism {
		return []sasl.Mechanism{plain.Auth{User: user, Pass: password}.AsMechanism(),
			scram.Auth{User: user, Pass: password}.AsSha256Mechanism(),
			scram.Auth{User: user, Pass: password}.AsSha512Mechanism(),
			oauth.Auth{Token: unsignedToken(life)}.AsMechanism()}
	}
	for _, mechanism := range mechanisms(password, time.Hour) {
		kit.Check(t, try(mechanism, trusted))
		if err := try(mechanism, x509.NewCertPool()); !errors.As(err, new(x509.UnknownAuthorityError)) {
			t.Errorf("%s without the CA: %v", mechanism.Name(), err)
		}
	}
	for _, mechanism := range mechanisms("wrong", -time.Hour) {
		err := try(mechanism, trusted)
		// franz-go gives up as soon as it is told that a token is invalid.
		if !errors.Is(err, kerr.SaslAuthenticationFailed) && !strings.Contains(fmt.Sprint(err), "oauth") {
			t.Errorf("%s with the wrong secret: %v", mechanism.Name(), err)
		}
	}
}

func TestKafkaJS(t *testing.T) {
	broker := startSecure(t)
	expect := func(words string, args ...string) {
		node := exec.Command("node", append([]string{"login.cjs", broker.Bootstrap()}, args...)...)
		node.Env = append(os.Environ(), "NODE_PATH="+filepath.Join(harness.ToolsDir(), "node-clients", "node_modules"))
		kit.Check(t, kit.Match(kit.Run(t, node), words))
	}
	for _, mechanism := range passwordMechanisms {
		expect("^topics: t$", mechanism, user, password, broker.file("ca.pem"))
		expect("Authentication failed", mechanism, user, "wrong", broker.file("ca.pem"))
	}
	expect("^topics: t$", "OAUTHBEARER", user, unsignedToken(time.Hour), broker.file("ca.pem"))
	expect("certificate", "PLAIN", user, password)
}
