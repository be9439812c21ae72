package outbox.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.FilterInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralSubtree;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.NameConstraints;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.support.Authority;
import outbox.support.Scenario;
import outbox.support.Server;
import outbox.support.Tunnel;

class TlsTest extends Scenario {
    private Authority authority;

    private void serve(String certifiedAddress, boolean needsCertificate, String tls, Extension... limits)
            throws Exception {
        authority = new Authority(limits);
        server = closing(new Server().start(authority.serverContext(certifiedAddress), needsCertificate));
        url = server.url();
        kind("tls = { " + tls + " }");
        Authority.writePem(outbox.store.resolve("ca.pem"), authority.certificate);
        outbox.enqueue("--kind", "api", "-d", "x");
    }

    private void assertUnavailable(String... words) {
        assertThat(outbox.call("run", "--now", "--max-attempts", 1).expect(75).err())
                .contains(words);
        assertThat(field(1, "may_have_been_applied")).isEqualTo("false");
        assertThat(server.requests()).isEmpty();
    }

    @Test
    void aServerFromAnUnknownAuthorityIsNotTrusted() throws Exception {
        serve("127.0.0.1", false, "");
        assertUnavailable("not from a trusted CA", "tls.ca");
    }

    @Test
    void aCertificateForAnotherHostIsNotTrusted() throws Exception {
        serve("127.0.0.9", false, "ca = \"ca.pem\"");
        assertUnavailable("127.0.0.1");
    }

    @Test
    void aCertificateThatIsNotYetValidPointsAtTheClock() throws Exception {
        serve("127.0.0.1", false, "ca = \"ca.pem\"");
        outbox.clock.jump(Duration.ofDays(-5));
        assertUnavailable("clock", "not yet valid");
        outbox.clock.jump(Duration.ofDays(5));
        outbox.call("run", "--now").ok();
    }

    @Test
    void aServerThatWantsACertificateWeLackSpendsNothing() throws Exception {
        serve("127.0.0.1", true, "ca = \"ca.pem\"");
        assertUnavailable("TLS");
    }

    @Test
    void anUploadThatStallsInsideTlsIsATimeout() throws Exception {
        serve("127.0.0.1", false, "ca = \"ca.pem\"");
        server.through(in -> new FilterInputStream(in) {
            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                int count = in.read(bytes, offset, length);
                Server.pause(Duration.ofMinutes(1));
                return count;
            }
        });
        outbox.call("discard", 1).ok();
        outbox.feed("x".repeat(20_000_000), "enqueue", "--kind", "api", "-d", "@-")
                .ok();
        outbox.call("run", "--timeout", "1s").expect(75);
        assertThat(field(2, "last_error")).contains("the upload stalled");
    }

    @ParameterizedTest
    @CsvSource({"RSA, true", "RSA, false", "EC, true"})
    void aClientKeyIsReadFromPem(String algorithm, boolean pkcs8) throws Exception {
        serve("127.0.0.1", true, "ca = \"ca.pem\", cert = \"device.pem\", key = \"device.key\"");
        assertUnavailable("device.pem", "no such file");
        Authority.Issued device = authority.issue(algorithm, "127.0.0.1");
        Authority.writePem(outbox.store.resolve("device.pem"), device.certificate());
        Authority.writePem(
                outbox.store.resolve("device.key"),
                pkcs8
                        ? new JcaPKCS8Generator(device.keys().getPrivate(), null).generate()
                        : device.keys().getPrivate());
        outbox.call("run", "--now").ok();
        assertThat(server.bodies()).containsExactly("x");
    }

    @ParameterizedTest
    @ValueSource(strings = {"CURL_CA_BUNDLE", "SSL_CERT_FILE"})
    void curlsVariablesNameTheAuthorities(String variable) throws Exception {
        serve("127.0.0.1", false, "");
        outbox.environment.put(variable, outbox.store.resolve("ca.pem").toString());

        outbox.call("run").ok();

        assertThat(server.bodies()).containsExactly("x");
    }

    @ParameterizedTest
    @CsvSource({
        "xn--bcher-kva.test, bücher.test, 0",
        "gateway, gateway, 0",
        "xn--fa-hia.test, faß.test, 0",
        "fass.test, faß.test, 75"
    })
    void aNameIsCheckedAndGivenToAProxyAsCurlHasIt(String certified, String asked, int code) throws Exception {
        serve(certified, false, "ca = \"ca.pem\"");
        Tunnel proxy = closing(new Tunnel(server.port()));
        outbox.environment.put("https_proxy", proxy.url());
        url = "https://" + asked;
        kind("tls = { ca = \"ca.pem\" }");

        outbox.call("run").expect(code);

        assertThat(proxy.requestLine())
                .isEqualTo("CONNECT " + (code == 0 ? certified : "xn--fa-hia.test") + ":443 HTTP/1.1");
    }

    @Test
    void aClientCertificateDoesNotGoToATokenServerElsewhere() throws Exception {
        serve("127.0.0.1", true, "");
        Server tokens = closing(new Server().start(authority.serverContext("127.0.0.1"), true));
        Authority.Issued device = authority.issue("EC", "127.0.0.1");
        Authority.writePem(
                outbox.store.resolve("device.pem"),
                device.certificate(),
                new JcaPKCS8Generator(device.keys().getPrivate(), null).generate());
        kind(
                "tls = { ca = \"ca.pem\", cert = \"device.pem\", key = \"device.pem\" }",
                "oauth2 = { token_url = \"" + tokens.url() + "\", client_id = \"a\", client_secret = \"hush\" }");

        assertUnavailable("no OAuth2 token");
        assertThat(tokens.requests()).isEmpty();
    }

    @Test
    void anAuthorityThatIsCommentedOutIsNotTrusted() throws Exception {
        serve("127.0.0.1", false, "ca = \"ca.pem\"");
        Path ca = outbox.store.resolve("ca.pem");
        String commented = Files.readString(ca).replaceAll("(?m)^", "# ");
        Authority.writePem(ca, new Authority().certificate);
        Files.writeString(ca, commented, StandardOpenOption.APPEND);

        assertUnavailable("not from a trusted CA");
    }

    @Test
    void anAuthorityThatHasExpiredCountsOnlyBesideItsRenewal() throws Exception {
        serve("127.0.0.1", false, "ca = \"ca.pem\"");
        Authority.writePem(outbox.store.resolve("ca.pem"), authority.expired());
        assertUnavailable("clock", "expired at");

        Authority.writePem(outbox.store.resolve("ca.pem"), authority.expired(), authority.certificate);
        outbox.call("run", "--now").ok();
    }

    @ParameterizedTest
    @CsvSource({"127.0.0.0/8, 0", "10.0.0.0/8, 75"})
    void anAuthorityVouchesOnlyForTheNamesThatItIsLimitedTo(String network, int code) throws Exception {
        GeneralSubtree[] permitted = {new GeneralSubtree(new GeneralName(GeneralName.iPAddress, network))};
        serve(
                "127.0.0.1",
                false,
                "ca = \"ca.pem\"",
                Extension.create(Extension.nameConstraints, true, new NameConstraints(permitted, null)));

        assertThat(outbox.call("run").expect(code).err().contains("may not vouch"))
                .isEqualTo(code != 0);
    }

    @Test
    void anAuthorityForMailDoesNotVouchForAServer() throws Exception {
        serve(
                "127.0.0.1",
                false,
                "ca = \"ca.pem\"",
                Extension.create(
                        Extension.extendedKeyUsage, false, new ExtendedKeyUsage(KeyPurposeId.id_kp_emailProtection)));

        assertUnavailable("CN=ca is not for servers");
    }

    @Test
    void certificatesThatCouldNeverWorkAreRefusedBeforeTheyHoldUpALane() throws Exception {
        authority = new Authority();
        Path pair = directory.resolve("pair.pem");
        Authority.writePem(
                pair,
                authority.issue("EC", "a").certificate(),
                new JcaPKCS8Generator(authority.issue("EC", "b").keys().getPrivate(), null).generate());
        Path broken = file("broken.pem", "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n");

        assertThat(outbox.call("curl", "-s", url, "--cert", pair).expect(65).err())
                .contains("does not belong");
        assertThat(outbox.call("enqueue", url, "--cacert", broken).expect(65).err())
                .contains("other than PEM");
        assertThat(outbox.call("list", "--state", "all", "--ids").ids()).isEmpty();
    }

    @Test
    void amendGivesABacklogTheAuthorityThatItsServerHasMovedTo() throws Exception {
        serve("127.0.0.1", false, "ca = \"ca.pem\"");
        Path old = directory.resolve("old.pem");
        Authority.writePem(old, new Authority().certificate);
        outbox.enqueue("--kind", "api", "-d", "y", "--cacert", old);
        assertThat(outbox.call("run").expect(75).err()).contains("not from a trusted CA", "outbox amend");

        outbox.call("amend", "--all", "--cacert", outbox.store.resolve("ca.pem"))
                .ok();
        outbox.call("run", "--now").ok();

        assertThat(server.bodies()).containsExactly("x", "y");
    }
}
