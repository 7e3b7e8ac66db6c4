package main

import (
	"crypto/x509"
	"encoding/pem"
	"net/http/httptest"
	"testing"
)

func TestServingOverTLS(t *testing.T) {
	d := newDesk(t, 40)
	// This borrows the standard library's certificate for loopback.
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	d.must(err)
	d.write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	d.write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})))

	server := d.serve("--tls-cert=cert.pem", "--tls-key=key.pem")
	d.akin(1, "health", "--server", server).says("--tls")
	d.akin(0, "solve", "items.csv", "--server", server, "--tls-ca=cert.pem", "--labeler=truth:truth.csv", "--out=out.csv")
	d.expectExact("out.csv")
}

func TestAKilledClientGoesOnWithMoreItems(t *testing.T) {
	d := newDesk(t, 60)
	solve := []string{"solve", "items.csv", "--server", d.serve(), "--out=out.csv"}
	killed := d.start(append(solve, d.program("before", "stall:30"))...)
	killed.Await(stalled)
	killed.Kill()

	d.writeItems(70)
	d.akin(0, append(solve, d.program("after", "fine"))...).says("10 added")
	d.expectExact("out.csv")
}

func TestSeparateProcessesGiveTheSameResult(t *testing.T) {
	d := newDesk(t, 120)
	solve := []string{"solve", "items.csv", "--labeler=truth:truth.csv?flip=0.05", "--seed=3"}
	local := d.akin(0, solve...).says("120 items in 4 clusters", "of all 7,140 pairs", "false yes")

	d.write("token", "a-token-for-this-test\n")
	oracle := d.serve("oracle", "--data=oracle", "--token-file=token")
	solver := d.serve("solver", "--data=solver", "--token-file=token", "--oracle", oracle)
	d.akin(0, "health", "--server", solver, "--token-file=token")
	d.akin(1, append(solve, "--server", solver)...).says("token")
	if remote := d.akin(0, append(solve, "--server", solver, "--token-file=token")...); remote.out != local.out {
		t.Errorf("with --server:\n%s\nin one process:\n%s", remote.out, local.out)
	}
	d.write("out.csv", local.out)
	d.expectExact("out.csv")
}

func TestALabelerThatTheOperatorNamed(t *testing.T) {
	d := newDesk(t, 60)
	server := d.serve("--labeler=known=truth:truth.csv")
	d.akin(2, "solve", "items.csv", "--server", server, "--labeler=server:other").says("known")
	d.akin(0, "solve", "items.csv", "--server", server, "--labeler=server:known", "--out=out.json")
	d.expectExact("out.json")
}
