//go:build long && unix

package kubernetes_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/internal/child"
)

// cluster is a real control plane on loopback, with the Job controller and no node.
type cluster struct {
	*testing.T
	dir string
}

func startCluster(t *testing.T) *cluster {
	for _, program := range []string{"etcd", "kube-apiserver", "kube-controller-manager", "kubectl"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(err)
		}
	}
	c := &cluster{t, t.TempDir()}
	etcd, peer, api, token := "http://"+c.freeAddress(), "http://"+c.freeAddress(), c.freeAddress(), rand.Text()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	c.must(err)
	c.write("accounts.key", string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})))
	c.write("tokens.csv", token+",test,test,system:masters\n")
	c.write("kubeconfig", fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: test,
		clusters: [{name: test, cluster: {server: "https://%s", certificate-authority: certs/apiserver.crt}}],
		users: [{name: test, user: {token: %s}}], contexts: [{name: test, context: {cluster: test, user: test}}]}`, api, token))

	c.serve("etcd", "--data-dir", "etcd", "--unsafe-no-fsync", "--listen-client-urls", etcd, "--advertise-client-urls", etcd,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer)
	_, port, _ := strings.Cut(api, ":")
	c.serve("kube-apiserver", "--etcd-servers", etcd, "--bind-address", "127.0.0.1", "--advertise-address", "127.0.0.1",
		"--secure-port", port, "--cert-dir", "certs", "--token-auth-file", "tokens.csv", "--authorization-mode", "RBAC",
		"--service-account-issuer", "test", "--service-account-key-file", "accounts.key", "--service-account-signing-key-file", "accounts.key",
		"--service-cluster-ip-range", "10.0.0.0/24", "--endpoint-reconciler-type", "none", "--disable-admission-plugins", "ServiceAccount")
	c.await("the API server", func() bool { return c.command("get", "namespace", "default").Run() == nil })
	c.serve("kube-controller-manager", "--kubeconfig", "kubeconfig", "--controllers", "job", "--leader-elect=false", "--secure-port", "0")
	return c
}

func (c *cluster) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *cluster) write(name, text string) {
	c.must(os.WriteFile(filepath.Join(c.dir, name), []byte(strings.ReplaceAll(text, "\t", " ")), 0o600))
}

func (c *cluster) freeAddress() string {
	listener, err := new(net.ListenConfig).Listen(c.Context(), "tcp", "127.0.0.1:0")
	c.must(err)
	defer listener.Close()
	return listener.Addr().String()
}

// serve runs a program until the test ends, and shows the end of its log if the test fails.
func (c *cluster) serve(program string, args ...string) {
	var log strings.Builder
	cmd := child.Command(c.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = c.dir, []string{"HOME=" + c.dir}, &log, &log
	c.must(cmd.Start())
	release, err := child.Tether(cmd)
	c.must(err)
	c.Cleanup(func() {
		_ = cmd.Wait() // the context has killed it
		if release(); c.Failed() {
			c.Logf("%s: …%s", program, log.String()[max(0, log.Len()-1500):])
		}
	})
}

func (c *cluster) await(what string, done func() bool) {
	c.Helper()
	for deadline := time.Now().Add(10 * time.Minute); !done(); time.Sleep(time.Second) {
		if time.Now().After(deadline) {
			c.Fatal("gave up waiting for", what)
		}
	}
}

func (c *cluster) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(c.Context(), "kubectl", append([]string{"--kubeconfig", filepath.Join(c.dir, "kubeconfig")}, args...)...)
	cmd.Env = []string{"HOME=" + c.dir}
	return cmd
}

func (c *cluster) kubectl(args ...string) []byte {
	c.Helper()
	var stderr strings.Builder
	cmd := c.command(args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		c.Fatalf("kubectl %v: %v\n%s", args, err, &stderr)
	}
	return out
}

func (c *cluster) get(into any, args ...string) {
	c.Helper()
	c.must(json.Unmarshal(c.kubectl(append([]string{"get", "--output", "json"}, args...)...), into))
}
