package outbox.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.FilterInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralSubtree;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.NameConstraints;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.support.Authority;
import outbox.support.Chain;
import outbox.support.Draft;
import outbox.support.Driver;
import outbox.support.InProcess;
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

    /** Sends one request to a server that shows this chain. Returns why it was refused, or "" if it arrived. */
    private String refusal(String host, Chain chain) throws Exception {
        server = closing(chain.serve());
        Path trusted = chain.writeTrusted(directory.resolve("trusted.pem"));
        long id = outbox.enqueue(
                "https://" + host, "--connect-to", "::127.0.0.1:" + server.port(), "--cacert", trusted, "-d", "x");
        outbox.call("run", "--now");
        String refusal = server.requests().isEmpty() ? field(id, "last_error") : "";
        outbox.call("discard", id);
        return refusal;
    }

    private static Draft api() {
        return Draft.server("DNS:api.example.test");
    }

    @ParameterizedTest
    @CsvSource({
        "*.example.test, api.example.test, true",
        "*.example.test, example.test, false",
        "*.example.test, a.api.example.test, false",
        "*, gateway, false",
        "*.test, example.test, false",
        "a*.example.test, api.example.test, false",
        "api.*.test, api.example.test, false"
    })
    void aWildcardIsAWholeFirstLabelAndStandsForOneLabel(String pattern, String host, boolean accepted)
            throws Exception {
        String mismatch = "TLS: its certificate is not for " + host + ", but for " + pattern;

        assertThat(refusal(host, Chain.of(Draft.server("DNS:" + pattern), Draft.authority("CN=ca"))))
                .isEqualTo(accepted ? "" : mismatch);
    }

    @ParameterizedTest
    @CsvSource({"DNS:other.test, false", "IP:127.0.0.1, false", "email:a@example.test, true"})
    void aCommonNameCountsOnlyIfNoAlternativeNameIsAHostOrAnAddress(String alternative, boolean accepted)
            throws Exception {
        Chain chain = Chain.of(Draft.server(alternative).subject("CN=api.example.test"), Draft.authority("CN=ca"));

        assertThat(refusal("api.example.test", chain)).matches(accepted ? "" : ".*is not for api.example.test.*");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aConstrainedAuthorityMayHaveAnIntermediateNamedIssuingButNoServerOutsideItsDomain(boolean isRoot)
            throws Exception {
        Draft root = Draft.authority("CN=Root");
        Draft middle = Draft.authority("CN=Middle");
        Draft issuing = Draft.authority("CN=Issuing");
        (isRoot ? root : middle).permits("DNS:example.test");

        assertThat(refusal("api.example.test", Chain.of(api(), issuing, middle, root)))
                .isEmpty();
        for (Draft outsider :
                List.of(Draft.server("DNS:other.test"), Draft.server().subject("CN=other.test"))) {
            assertThat(refusal("other.test", Chain.of(outsider, issuing, middle, root)))
                    .contains("may not vouch");
        }
    }

    @Test
    void aCertificateForAnyPurposeIsNotForServers() throws Exception {
        Chain chain = Chain.of(api().purposes(KeyPurposeId.anyExtendedKeyUsage), Draft.authority("CN=ca"));

        assertThat(refusal("api.example.test", chain)).contains("CN=leaf is not for servers");
    }

    @Test
    void aServersCertificateCannotVouchForAnother() throws Exception {
        Draft other = Draft.server("DNS:other.test").subject("CN=other");

        assertThat(refusal("api.example.test", Chain.of(api(), other, Draft.authority("CN=ca"))))
                .contains("CN=other is not a CA's");
        assertThat(refusal("api.example.test", Chain.of(api(), other))).contains("CN=other is not a CA's");
    }

    @Test
    void anAuthoritysNameWithoutItsKeyIsNotTrusted() throws Exception {
        Chain forged = Chain.of(api(), Draft.authority("CN=Issuing"), Draft.authority("CN=ca"))
                .trusting(Draft.authority("CN=ca").selfSigned());

        assertThat(refusal("api.example.test", forged)).contains("not from a trusted CA");
    }

    @Test
    void aSelfSignedCertificateCanBeTrustedAsItIs() throws Exception {
        assertThat(refusal("api.example.test", Chain.selfSigned(api()))).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"CURL_CA_BUNDLE", "SSL_CERT_FILE", "--cacert"})
    void aResidentRunnerReadsTheAuthoritiesAgainWhenTheyChange(String source) throws Exception {
        authority = new Authority();
        server = closing(new Server().start(authority.serverContext("127.0.0.1"), false));
        Path bundle = directory.resolve("bundle.pem");
        replaceBundle(bundle, new Authority());
        boolean byOption = source.equals("--cacert");
        List<Object> request = List.of(server.url(), "-d", "x", byOption ? List.of(source, bundle) : List.of());
        if (!byOption) {
            outbox.environment.put(source, bundle.toString());
        }
        InProcess.Running runner = closing(outbox.startRunner("--watch", FAST));
        outbox.enqueue(request);
        Driver.until(() -> field(1, "last_error").contains("not from a trusted CA"));

        replaceBundle(bundle, authority);
        Driver.until(() -> outbox.count("delivered") == 1);

        // The connection that is still open must not outlive the trust in it.
        replaceBundle(bundle, new Authority());
        outbox.enqueue(request);
        Driver.until(() -> field(2, "last_error").contains("not from a trusted CA"));
        runner.stop();
        assertThat(server.bodies()).containsExactly("x");
    }

    /** In one step, as update-ca-certificates does. It is so large that --cacert is stored by its path. */
    private void replaceBundle(Path bundle, Authority trusted) throws IOException {
        Path next = directory.resolve("next.pem");
        Authority.writePem(next, Collections.nCopies(60, trusted.certificate).toArray());
        Files.move(next, bundle, StandardCopyOption.ATOMIC_MOVE);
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
    @Tag("slow")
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
