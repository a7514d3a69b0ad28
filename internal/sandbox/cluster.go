package sandbox

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/client-go/rest"
)

const (
	loopback     = "127.0.0.1"
	startTimeout = 3 * time.Minute
)

// Options configure Start.
type Options struct {
	// Dir holds data, credentials and logs. If empty, a temporary folder does, until Stop.
	Dir string
	// Progress may be nil.
	Progress io.Writer
	// CRDs are YAML or JSON, each of one or more documents. Nil means CompactCRDs; empty means none.
	CRDs [][]byte
}

// Cluster is a running control plane.
type Cluster struct {
	// Kubeconfig is the path of an administrator's kubeconfig.
	Kubeconfig string
	// Config is the same access for client-go, with no client-side rate limit.
	Config *rest.Config

	dir                         string
	temporary, detached         bool
	programs                    Programs
	apiPort, etcdPort, peerPort int
	processes                   []*process
}

// Start runs a control plane that dies with this process, and returns once it serves its CRDs.
func Start(ctx context.Context, options Options) (*Cluster, error) {
	programs, err := FindPrograms(ctx, options.Progress)
	if err != nil {
		return nil, err
	}
	c := &Cluster{dir: options.Dir, programs: programs, temporary: options.Dir == ""}
	if c.temporary {
		if c.dir, err = os.MkdirTemp("", "dynctl-sandbox-"); err != nil {
			return nil, err
		}
	}
	if err := c.boot(ctx, options.CRDs, options.Progress); err != nil {
		c.Stop()
		return nil, fmt.Errorf("start a control plane: %w", err)
	}
	return c, nil
}

// Stop ends the control plane. It may be called twice.
func (c *Cluster) Stop() {
	c.stopProcesses()
	if c.temporary {
		_ = os.RemoveAll(c.dir)
	}
}

// RestartAPIServer kills the API server and returns when a new one is ready at the same address.
func (c *Cluster) RestartAPIServer(ctx context.Context) error {
	c.processes = slices.DeleteFunc(c.processes, func(p *process) bool {
		if p.Name == apiServer {
			p.stop()
		}
		return p.Name == apiServer
	})
	return c.startAPIServer(ctx)
}

func (c *Cluster) stopProcesses() {
	for _, p := range slices.Backward(c.processes) {
		p.stop()
	}
	c.processes = nil
}

func (c *Cluster) boot(ctx context.Context, crds [][]byte, progress io.Writer) (err error) {
	if crds == nil {
		if crds, err = CompactCRDs(); err != nil {
			return err
		}
	}
	say(progress, "Starting etcd, kube-apiserver and kube-controller-manager on %s...", loopback)
	for attempt := 1; ; attempt++ {
		if err = c.bootOnce(ctx, crds); err == nil {
			return nil
		}
		c.stopProcesses()
		// Anyone may take a port between our finding it free and the program's binding it.
		if attempt == 3 || !strings.Contains(err.Error(), "bind: ") {
			return err
		}
	}
}

func (c *Cluster) bootOnce(ctx context.Context, crds [][]byte) error {
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return err
	}
	if err := c.record(false); err != nil {
		return err
	}
	if err := c.choosePorts(); err != nil {
		return err
	}
	secrets, err := writeCredentials(c.dir)
	if err != nil {
		return err
	}
	c.Kubeconfig = kubeconfigIn(c.dir)
	c.Config = &rest.Config{
		Host: address(c.apiPort), BearerToken: secrets.token, QPS: -1,
		TLSClientConfig: rest.TLSClientConfig{CAData: secrets.ca},
	}
	if err := WriteKubeconfig(c.Kubeconfig, c.Config); err != nil {
		return err
	}
	if err := c.startEtcd(ctx); err != nil {
		return err
	}
	if err := c.startAPIServer(ctx); err != nil {
		return err
	}
	if err := InstallCRDs(ctx, c.Config, crds); err != nil {
		return err
	}
	// Last, since the garbage collector looks for new kinds only every 30 seconds.
	if err := c.startControllers(); err != nil {
		return err
	}
	return c.record(true)
}

// choosePorts keeps the API server's earlier port if it can, since a saved plan may name it.
func (c *Cluster) choosePorts() error {
	c.etcdPort, c.peerPort = 0, 0
	var held []net.Listener
	defer func() {
		for _, listener := range held {
			_ = listener.Close()
		}
	}()
	for _, port := range []*int{&c.apiPort, &c.etcdPort, &c.peerPort} {
		listener, err := net.Listen("tcp", hostPort(*port))
		if err != nil {
			listener, err = net.Listen("tcp", hostPort(0))
		}
		if err != nil {
			return fmt.Errorf("find a free port: %w", err)
		}
		held = append(held, listener)
		*port = listener.Addr().(*net.TCPAddr).Port
	}
	return nil
}

func (c *Cluster) startEtcd(ctx context.Context) error {
	client, peer := address(c.etcdPort), address(c.peerPort)
	err := c.run(etcd, c.programs.Etcd,
		"--name=sandbox", "--data-dir=etcd", "--logger=zap", "--log-level=warn",
		"--heartbeat-interval=20", "--election-timeout=200",
		"--listen-client-urls="+client, "--advertise-client-urls="+client,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=sandbox="+peer,
		"--client-cert-auth", "--trusted-ca-file="+caFile, "--cert-file="+certFile, "--key-file="+keyFile,
		"--peer-client-cert-auth", "--peer-trusted-ca-file="+caFile, "--peer-cert-file="+certFile, "--peer-key-file="+keyFile)
	if err != nil {
		return err
	}
	return c.await(ctx, etcd, func(ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", hostPort(c.etcdPort))
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

func (c *Cluster) startAPIServer(ctx context.Context) error {
	err := c.run(apiServer, c.programs.APIServer,
		"--bind-address="+loopback, "--advertise-address="+loopback, "--secure-port="+strconv.Itoa(c.apiPort),
		"--endpoint-reconciler-type=none", "--cert-dir=.", "--tls-cert-file="+certFile, "--tls-private-key-file="+keyFile,
		"--etcd-servers="+address(c.etcdPort), "--etcd-cafile="+caFile, "--etcd-certfile="+certFile, "--etcd-keyfile="+keyFile,
		"--token-auth-file="+tokensFile, "--anonymous-auth=false", "--authorization-mode=RBAC",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file="+signingFile, "--service-account-signing-key-file="+signingFile,
		"--service-cluster-ip-range=10.96.0.0/16", "--allow-privileged=true",
		// No controller makes the default service accounts, for lack of which this plugin refuses pods.
		"--disable-admission-plugins=ServiceAccount")
	if err != nil {
		return err
	}
	api, err := newAPI(c.Config)
	if err != nil {
		return err
	}
	return c.await(ctx, apiServer, func(ctx context.Context) error {
		if err := api.call(ctx, http.MethodGet, "/readyz", nil, nil); err != nil {
			return err
		}
		return api.call(ctx, http.MethodGet, "/api/v1/namespaces/default", nil, nil)
	})
}

func (c *Cluster) startControllers() error {
	return c.run(controllerManager, c.programs.ControllerManager,
		"--kubeconfig=kubeconfig", "--secure-port=0", "--leader-elect=false",
		"--controllers=garbagecollector,namespace,pvc-protection,pv-protection",
		"--kube-api-qps=500", "--kube-api-burst=1000")
}

func (c *Cluster) run(name, program string, args ...string) error {
	p, err := spawn(name, program, args, c.dir, c.detached)
	if err != nil {
		return err
	}
	c.processes = append(c.processes, p)
	return c.record(false)
}

// record runs after every start, so that the next dynctl can clean up if this one is killed.
func (c *Cluster) record(ready bool) error {
	if !c.detached {
		return nil
	}
	s := state{APIPort: c.apiPort, Ready: ready}
	for _, p := range c.processes {
		s.Processes = append(s.Processes, p.identity)
	}
	return s.save(c.dir)
}

// await gives up as soon as a process has exited.
func (c *Cluster) await(ctx context.Context, what string, ready func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	return poll(ctx, what, func(ctx context.Context) error {
		for _, p := range c.processes {
			if err := p.failure(); err != nil {
				cancel(err)
			}
		}
		return ready(ctx)
	})
}

func poll(ctx context.Context, what string, ready func(context.Context) error) error {
	deadline := time.Now().Add(startTimeout)
	for {
		attempt, cancel := context.WithTimeout(ctx, 10*time.Second)
		err := ready(attempt)
		cancel()
		if err == nil {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("%s is not ready after %s: %w", what, startTimeout, err)
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func hostPort(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }
func address(port int) string  { return "https://" + hostPort(port) }
