package sandbox

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

// Files of a control plane's folder, which is its processes' working directory.
const (
	caFile      = "ca.crt"
	certFile    = "server.crt"
	keyFile     = "server.key"
	signingFile = "service-accounts.key"
	tokensFile  = "tokens.csv"
)

// credentials are new at every start. Other users of the machine can reach loopback too, so etcd
// wants a client certificate and the API server a token.
type credentials struct {
	ca    []byte
	token string
}

func writeCredentials(dir string) (credentials, error) {
	var keys [3]*ecdsa.PrivateKey
	for i := range keys {
		var err error
		if keys[i], err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader); err != nil {
			return credentials{}, err
		}
	}
	caKey, serverKey, signingKey := keys[0], keys[1], keys[2]

	from, until := time.Now().Add(-24*time.Hour), time.Now().AddDate(2, 0, 0)
	ca := &x509.Certificate{
		Subject: pkix.Name{CommonName: "dynctl-sandbox-ca"}, NotBefore: from, NotAfter: until,
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	server := &x509.Certificate{
		Subject: pkix.Name{CommonName: "dynctl-sandbox"}, NotBefore: from, NotAfter: until,
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
		DNSNames:    []string{"localhost"}, IPAddresses: []net.IP{net.ParseIP(loopback)},
	}
	caDER, caErr := x509.CreateCertificate(rand.Reader, ca, ca, caKey.Public(), caKey)
	serverDER, serverErr := x509.CreateCertificate(rand.Reader, server, ca, serverKey.Public(), caKey)
	keyDER, keyErr := x509.MarshalECPrivateKey(serverKey)
	signingDER, signingErr := x509.MarshalECPrivateKey(signingKey)
	if err := errors.Join(caErr, serverErr, keyErr, signingErr); err != nil {
		return credentials{}, err
	}

	encode := func(kind string, der []byte) []byte { return pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}) }
	c := credentials{ca: encode("CERTIFICATE", caDER), token: rand.Text()}
	for name, data := range map[string][]byte{
		caFile:      c.ca,
		certFile:    encode("CERTIFICATE", serverDER),
		keyFile:     encode("EC PRIVATE KEY", keyDER),
		signingFile: encode("EC PRIVATE KEY", signingDER),
		tokensFile:  []byte(c.token + ",admin,admin,system:masters\n"),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			return credentials{}, err
		}
	}
	return c, nil
}

// WriteKubeconfig writes a kubeconfig whose one context, "dynctl-sandbox", reaches config's server
// with its bearer token.
func WriteKubeconfig(path string, config *rest.Config) error {
	const name = "dynctl-sandbox"
	return clientcmd.WriteToFile(api.Config{
		Clusters: map[string]*api.Cluster{name: {
			Server: config.Host, TLSServerName: config.ServerName, InsecureSkipTLSVerify: config.Insecure,
			CertificateAuthority: config.CAFile, CertificateAuthorityData: config.CAData,
		}},
		AuthInfos:      map[string]*api.AuthInfo{name: {Token: config.BearerToken}},
		Contexts:       map[string]*api.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}, path)
}
