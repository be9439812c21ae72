package outbox.outside;

import static org.bouncycastle.asn1.x509.KeyPurposeId.anyExtendedKeyUsage;
import static org.bouncycastle.asn1.x509.KeyPurposeId.id_kp_clientAuth;
import static org.bouncycastle.asn1.x509.KeyPurposeId.id_kp_nsSGC;
import static org.bouncycastle.asn1.x509.KeyPurposeId.id_kp_serverAuth;
import static outbox.outside.CertificateTable.Verdict.BOTH;
import static outbox.outside.CertificateTable.Verdict.NEITHER;
import static outbox.outside.CertificateTable.Verdict.ONLY_CURL;

import java.math.BigInteger;
import java.security.KeyPair;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DERNull;
import org.bouncycastle.asn1.misc.MiscObjectIdentifiers;
import org.bouncycastle.asn1.misc.NetscapeCertType;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.AccessDescription;
import org.bouncycastle.asn1.x509.AuthorityInformationAccess;
import org.bouncycastle.asn1.x509.AuthorityKeyIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.CertificatePolicies;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.PolicyInformation;
import org.bouncycastle.asn1.x509.SubjectKeyIdentifier;
import org.bouncycastle.cert.X509CertificateHolder;
import outbox.support.Chain;
import outbox.support.Draft;

/** Certificates, and who accepts them. The rows marked {@code ONLY_CURL} are where outbox is stricter. */
final class CertificateTable {
    enum Verdict {
        BOTH,
        NEITHER,
        ONLY_CURL,
        /** No row may say this. */
        ONLY_OUTBOX;

        static Verdict of(boolean curlAccepts, boolean outboxAccepts) {
            if (curlAccepts) {
                return outboxAccepts ? BOTH : ONLY_CURL;
            }
            return outboxAccepts ? ONLY_OUTBOX : NEITHER;
        }
    }

    record Row(Verdict verdict, String what, String host, Chain chain) {
        @Override
        public String toString() {
            return what.replace("\0", "\\0") + ", asked as " + host;
        }
    }

    private static final String HOST = "api.example.test";
    private static final String OWN_NAME = "DNS:" + HOST;
    private static final ASN1ObjectIdentifier UNKNOWN = new ASN1ObjectIdentifier("1.2.3.4");

    private final List<Row> rows = new ArrayList<>();

    List<Row> rows() {
        hostNames();
        addresses();
        commonNames();
        constraintsOnHosts();
        constraintsOnOtherNames();
        purposes();
        authorities();
        algorithms();
        extensions();
        paths();
        trustedLeaves();
        return rows;
    }

    private void hostNames() {
        named(BOTH, HOST, OWN_NAME);
        named(BOTH, HOST, "DNS:API.Example.TEST");
        named(BOTH, "API.Example.TEST", OWN_NAME);
        named(BOTH, HOST, "DNS:other.test", OWN_NAME);
        named(BOTH, HOST + ".", OWN_NAME);
        named(BOTH, "gateway", "DNS:gateway");
        named(NEITHER, HOST, "DNS:example.test");
        named(NEITHER, HOST, "DNS:.example.test");
        named(NEITHER, HOST, OWN_NAME + ".other.test");
        named(NEITHER, HOST, OWN_NAME + "\0.other.test");
        named(NEITHER, HOST, OWN_NAME + " ");
        named(NEITHER, HOST, "URI:https://" + HOST);
        // Later versions of curl refuse it too, because the dot would slip past an excluded name.
        named(ONLY_CURL, HOST, OWN_NAME + ".");

        named(BOTH, HOST, "DNS:*.example.test");
        named(BOTH, HOST + ".", "DNS:*.example.test");
        named(BOTH, "xn--bcher-kva.example.test", "DNS:*.example.test");
        named(NEITHER, "example.test", "DNS:*.example.test");
        named(NEITHER, "a." + HOST, "DNS:*.example.test");
        named(NEITHER, "gateway", "DNS:*");
        named(NEITHER, "example.test", "DNS:*.test");
        named(NEITHER, "example.test", "DNS:*.test.");
        for (String pattern : List.of(
                "*",
                "a*.example.test",
                "*i.example.test",
                "a*i.example.test",
                "**.example.test",
                "api.*.test",
                "*.*.test",
                "api.example.*",
                "*example.test",
                "*.example.test\0.other.test")) {
            named(NEITHER, HOST, "DNS:" + pattern);
        }
    }

    private void addresses() {
        named(BOTH, "127.0.0.1", "IP:127.0.0.1");
        named(BOTH, "[::1]", "IP:0:0:0:0:0:0:0:1");
        named(BOTH, "[::ffff:127.0.0.1]", "IP:::ffff:127.0.0.1");
        named(NEITHER, "127.0.0.1", "IP:127.0.0.2");
        named(NEITHER, "127.0.0.1", "DNS:127.0.0.1");
        named(NEITHER, "127.0.0.1", "DNS:*.0.0.1");
        named(NEITHER, "127.0.0.1", "IP:::ffff:127.0.0.1");
        named(NEITHER, "[::ffff:127.0.0.1]", "IP:127.0.0.1");
        named(NEITHER, "[::1]", "IP:127.0.0.1");
        named(NEITHER, "localhost", "IP:127.0.0.1");
    }

    private void commonNames() {
        String own = "CN=" + HOST;
        common(BOTH, HOST, own);
        common(BOTH, HOST, "CN=*.example.test");
        common(NEITHER, HOST, "CN=a*.example.test");
        common(NEITHER, HOST, own + "\0.other.test");
        common(NEITHER, HOST, "O=" + HOST);
        common(BOTH, HOST, "CN=other.test," + own);
        common(NEITHER, HOST, own + ",CN=other.test");
        common(NEITHER, "k.example.test", "CN=\u212a.example.test");
        common(NEITHER, HOST, own, "DNS:other.test");
        common(NEITHER, HOST, own, "IP:127.0.0.1");
        common(BOTH, HOST, own, "email:a@example.test");
        common(BOTH, HOST, own, "URI:https://other.test/");
        common(BOTH, HOST, own, "dir:O=Acme");
        common(BOTH, HOST, own, "RID:1.2.3.4");
        common(ONLY_CURL, "127.0.0.1", "CN=127.0.0.1");
        common(NEITHER, "127.0.0.1", "CN=127.0.0.1", OWN_NAME);
    }

    private void constraintsOnHosts() {
        String domain = "DNS:example.test";
        permitting(BOTH, domain, HOST, "CN=leaf", OWN_NAME);
        permitting(BOTH, domain, HOST, "CN=leaf", "DNS:*.example.test");
        permitting(BOTH, domain, HOST, "CN=other.test", OWN_NAME);
        permitting(BOTH, domain, HOST, "CN=" + HOST);
        permitting(BOTH, domain, "127.0.0.1", "CN=My device", "IP:127.0.0.1");
        permitting(BOTH, "DNS:EXAMPLE.test", HOST, "CN=leaf", OWN_NAME);
        permitting(BOTH, "DNS:.example.test", HOST, "CN=leaf", OWN_NAME);
        permitting(NEITHER, "DNS:.example.test", "example.test", "CN=leaf", domain);
        permitting(NEITHER, "DNS:ample.test", HOST, "CN=leaf", OWN_NAME);
        permitting(NEITHER, domain, HOST, "CN=leaf", OWN_NAME, "DNS:other.test");
        permitting(NEITHER, domain, "other.test", "CN=other.test");
        permitting(NEITHER, domain, HOST, "CN=a_b.other.test,CN=" + HOST);
        permitting(NEITHER, domain, "other.test", "CN=other.test", "email:a@example.test");
        permitting(NEITHER, domain, HOST, "CN=other.test,CN=" + HOST);
        permitting(NEITHER, domain, "127.0.0.1", "CN=other.test", "IP:127.0.0.1");
        // OpenSSL does not take these common names for hosts, though curl then does.
        permitting(ONLY_CURL, domain, "gateway", "CN=gateway");
        permitting(ONLY_CURL, domain, "a.other.test", "CN=*.other.test");

        excluding(BOTH, "DNS:other.test", HOST, "CN=leaf", OWN_NAME);
        excluding(NEITHER, domain, HOST, "CN=leaf", OWN_NAME);
        excluding(NEITHER, domain, HOST, "CN=" + HOST);
        excluding(NEITHER, domain, HOST, "CN=leaf", "DNS:*.example.test");
        excluding(ONLY_CURL, OWN_NAME, HOST, "CN=leaf", "DNS:*.example.test");

        Draft root = root().permits(domain);
        add(BOTH, "Issuing, under a constrained root", Chain.of(leaf(), issuing(), root));
        add(
                BOTH,
                "Issuing, under a constrained intermediate",
                Chain.of(leaf(), issuing(), middle().permits(domain), root()));
        add(
                BOTH,
                "an intermediate named like a host",
                Chain.of(leaf(), issuing().subject("CN=ca.other.test"), root));
        add(
                NEITHER,
                "an intermediate for another host",
                Chain.of(leaf(), issuing().names("DNS:other.test"), root));
        add(
                NEITHER,
                "an intermediate that widens its root",
                Chain.of(leaf(), issuing().permits(domain), root().permits("DNS:other.test")));
    }

    private void constraintsOnOtherNames() {
        permitting(BOTH, "IP:127.0.0.0/8", "127.0.0.1", "CN=leaf", "IP:127.0.0.1");
        permitting(BOTH, "IP:10.0.0.0/8", HOST, "CN=leaf", OWN_NAME);
        permitting(NEITHER, "IP:10.0.0.0/8", "127.0.0.1", "CN=leaf", "IP:127.0.0.1");
        permitting(NEITHER, "IP:127.0.0.0/8", "[::1]", "CN=leaf", "IP:::1");
        excluding(NEITHER, "IP:0.0.0.0/0", "127.0.0.1", "CN=leaf", "IP:127.0.0.1");

        permitting(BOTH, "email:example.test", HOST, "CN=leaf", OWN_NAME, "email:a@example.test");
        permitting(NEITHER, "email:example.test", HOST, "CN=leaf", OWN_NAME, "email:a@sub.example.test");
        permitting(NEITHER, "email:a@example.test", HOST, "CN=leaf", OWN_NAME, "email:A@example.test");
        permitting(NEITHER, "email:example.test", HOST, "CN=leaf,E=a@other.test", OWN_NAME);
        permitting(BOTH, "URI:.example.test", HOST, "CN=leaf", OWN_NAME, "URI:spiffe://a.example.test/b");
        permitting(NEITHER, "URI:.example.test", HOST, "CN=leaf", OWN_NAME, "URI:spiffe://other.test/b");
        excluding(NEITHER, "URI:.example.test", HOST, "CN=leaf", OWN_NAME, "URI:urn:a:b");
        permitting(NEITHER, "RID:1.2.3.4", HOST, "CN=leaf", OWN_NAME, "RID:1.2.3.4");

        permitting(BOTH, "dir:O=Acme", HOST, "O=ACME,CN=leaf", OWN_NAME);
        permitting(NEITHER, "dir:O=Acme", HOST, "O=Other,CN=leaf", OWN_NAME);
        permitting(NEITHER, "dir:O=Acme", HOST, "O=Acme+CN=a longer name", OWN_NAME);
        excluding(NEITHER, "dir:O=Acme", HOST, "O=acme,CN=leaf", OWN_NAME);
    }

    private void purposes() {
        anywhere(BOTH, "for servers", draft -> draft.purposes(id_kp_serverAuth));
        anywhere(BOTH, "for servers and anything", draft -> draft.purposes(anyExtendedKeyUsage, id_kp_serverAuth));
        anywhere(NEITHER, "for anything", draft -> draft.purposes(anyExtendedKeyUsage));
        anywhere(NEITHER, "for clients", draft -> draft.purposes(id_kp_clientAuth));
        anywhere(NEITHER, "for nothing", draft -> draft.withBytes(Extension.extendedKeyUsage, "3000"));
        anywhere(ONLY_CURL, "for Netscape's step-up", draft -> draft.purposes(id_kp_nsSGC));

        asLeaf(BOTH, "that signs", leaf().usage(KeyUsage.digitalSignature));
        asLeaf(NEITHER, "that signs only certificates", leaf().usage(KeyUsage.keyCertSign));
        asLeaf(ONLY_CURL, "that only agrees on keys", leaf().usage(KeyUsage.keyAgreement));
        asLeaf(BOTH, "of Netscape's server type", netscape(leaf(), NetscapeCertType.sslServer));
        asLeaf(NEITHER, "of Netscape's client type", netscape(leaf(), NetscapeCertType.sslClient));
        asLeaf(BOTH, "that is a CA", leaf().pathLength(0));
        asLeaf(BOTH, "of version 1", leaf().subject("CN=" + HOST).firstVersion());
    }

    private void authorities() {
        asAuthority(BOTH, "that signs certificates", draft -> draft.usage(KeyUsage.keyCertSign));
        asAuthority(NEITHER, "that signs no certificates", draft -> draft.usage(KeyUsage.digitalSignature));
        asAuthority(
                NEITHER,
                "that is no CA",
                draft -> draft.with(Extension.basicConstraints, true, new BasicConstraints(false)));
        asAuthority(
                NEITHER,
                "with a length but no CA flag",
                draft -> draft.withBytes(Extension.basicConstraints, "3003020101"));
        asAuthority(
                NEITHER,
                "with a negative length",
                draft -> draft.withBytes(Extension.basicConstraints, "30060101ff0201ff"));
        asAuthority(
                NEITHER,
                "without a CA flag",
                draft -> draft.without(Extension.basicConstraints).names("DNS:ca.test"));
        anywhere(NEITHER, "that has expired", draft -> draft.shifted(-5));
        anywhere(NEITHER, "that is not yet valid", draft -> draft.shifted(5));

        Draft byUsage = issuing().without(Extension.basicConstraints).usage(KeyUsage.keyCertSign);
        add(BOTH, "a root that is a CA only by its key usage", Chain.of(leaf(), byUsage));
        add(NEITHER, "an intermediate that is a CA only by its key usage", Chain.of(leaf(), byUsage, root()));
        add(BOTH, "a root of version 1", Chain.of(leaf(), root().firstVersion()));
        add(NEITHER, "an intermediate of version 1", Chain.of(leaf(), issuing().firstVersion(), root()));

        add(BOTH, "length 0 above a leaf", Chain.of(leaf(), issuing().pathLength(0), root().pathLength(1)));
        add(NEITHER, "a root of length 0 above an intermediate", Chain.of(leaf(), issuing(), root().pathLength(0)));
        add(NEITHER, "a root of length 1 above two", Chain.of(leaf(), issuing(), middle(), root().pathLength(1)));
        add(
                NEITHER,
                "an intermediate of length 0 above another",
                Chain.of(leaf(), issuing(), middle().pathLength(0), root()));
        Draft newKey = keyId(root(), 2).with(Extension.authorityKeyIdentifier, false, issuersKeyId(1));
        Draft underNewKey = leaf().with(Extension.authorityKeyIdentifier, false, issuersKeyId(2));
        add(
                BOTH,
                "a root of length 0 above its own new key",
                Chain.of(underNewKey, newKey, keyId(root().pathLength(0), 1)));
    }

    private void algorithms() {
        KeyPair rsa = root().key("RSA", 2048).keys();
        anywhere(BOTH, "with RSA of 2048 bits", draft -> draft.keys(rsa));
        anywhere(BOTH, "with P-384", draft -> draft.key("EC", 384));
        anywhere(BOTH, "with Ed25519", draft -> draft.key("Ed25519", 255));
        anywhere(NEITHER, "with RSA of 1024 bits", draft -> draft.key("RSA", 1024));
        asAuthority(NEITHER, "with DSA of 1024 bits", draft -> draft.key("DSA", 1024));
        asAuthority(NEITHER, "with P-192", draft -> draft.key("EC", 192));

        for (String good : List.of("SHA224withRSA", "SHA512withRSA", "SHA3-256withRSA", "SHA256withRSAandMGF1")) {
            add(BOTH, "a leaf signed " + good, Chain.of(leaf().signedWith(good), root().keys(rsa)));
        }
        for (String weak : List.of("MD5withRSA", "SHA1withRSA", "SHA1withRSAandMGF1", "RIPEMD160withRSA")) {
            add(NEITHER, "a leaf signed " + weak, Chain.of(leaf().signedWith(weak), root().keys(rsa)));
            add(
                    NEITHER,
                    "an intermediate signed " + weak,
                    Chain.of(leaf(), issuing().signedWith(weak), root().keys(rsa)));
        }
        asLeaf(NEITHER, "signed SHA1withECDSA", leaf().signedWith("SHA1withECDSA"));
        add(BOTH, "a root that signed itself with SHA-1", Chain.of(leaf(), root().signedWith("SHA1withECDSA")));
    }

    private void extensions() {
        AuthorityInformationAccess access = new AuthorityInformationAccess(
                AccessDescription.id_ad_ocsp,
                new GeneralName(GeneralName.uniformResourceIdentifier, "http://ocsp.test/"));
        CertificatePolicies policies = new CertificatePolicies(new PolicyInformation(UNKNOWN));
        anywhere(BOTH, "with an unknown extension", draft -> draft.with(UNKNOWN, false, DERNull.INSTANCE));
        anywhere(BOTH, "with a critical policy", draft -> draft.with(Extension.certificatePolicies, true, policies));
        anywhere(NEITHER, "with an unknown critical extension", draft -> draft.with(UNKNOWN, true, DERNull.INSTANCE));
        anywhere(
                NEITHER,
                "with a critical OCSP address",
                draft -> draft.with(Extension.authorityInfoAccess, true, access));
        for (ASN1ObjectIdentifier id : List.of(
                Extension.subjectKeyIdentifier,
                Extension.keyUsage,
                Extension.basicConstraints,
                Extension.nameConstraints,
                Extension.cRLDistributionPoints,
                Extension.authorityKeyIdentifier,
                Extension.extendedKeyUsage,
                MiscObjectIdentifiers.netscapeCertType)) {
            anywhere(NEITHER, "with a null for " + id, draft -> draft.withBytes(id, "0500"));
            anywhere(NEITHER, "with a list of one null for " + id, draft -> draft.withBytes(id, "30020500"));
        }
        Draft byCommonName = leaf().subject("CN=" + HOST);
        asLeaf(
                NEITHER,
                "with garbled alternative names",
                byCommonName.withBytes(Extension.subjectAlternativeName, "30020500"));
        ASN1ObjectIdentifier proxy = new ASN1ObjectIdentifier("1.3.6.1.5.5.7.1.14");
        asLeaf(NEITHER, "that is a proxy's", leaf().withBytes(proxy, "300c300a06082b06010505071501"));
    }

    private void paths() {
        Draft leaf = leaf();
        Draft issuing = issuing();
        Draft middle = middle();
        Draft root = root();
        Chain chain = Chain.of(leaf, issuing, middle, root);
        X509CertificateHolder first = chain.sent().get(0);
        X509CertificateHolder second = chain.sent().get(1);
        X509CertificateHolder third = chain.sent().get(2);
        X509CertificateHolder stranger = Draft.authority("CN=Stranger").selfSigned();
        X509CertificateHolder crossSigned = middle.signedBy(Draft.authority("CN=Stranger"));
        X509CertificateHolder expired = middle().keys(middle.keys()).shifted(-5).signedBy(root);
        add(BOTH, "two intermediates", chain);
        add(BOTH, "intermediates out of order", chain.sending(first, third, second));
        add(BOTH, "a stranger among them", chain.sending(first, stranger, second, third));
        add(
                BOTH,
                "the root sent too",
                chain.sending(first, second, third, chain.trusted().get(0)));
        add(
                BOTH,
                "the root as a stranger signed it",
                chain.sending(first, second, third, root.signedBy(Draft.authority("CN=Old"))));
        add(BOTH, "an expired intermediate before its renewal", chain.sending(first, second, expired, third));
        add(BOTH, "a good way before a dead end", chain.sending(first, second, third, crossSigned));
        add(NEITHER, "a dead end before a good way", chain.sending(first, second, crossSigned, third));
        add(NEITHER, "an intermediate left out", chain.sending(first, third));
        add(NEITHER, "intermediates in a ring", chain.sending(first, second, middle.signedBy(issuing)));
        add(
                NEITHER,
                "an intermediate with another key",
                chain.sending(first, issuing().signedBy(middle), third));
        add(NEITHER, "a root with another key", chain.trusting(root().selfSigned()));
        add(
                NEITHER,
                "a root that is only sent",
                chain.sending(first, second, third, root.selfSigned()).trusting(stranger));
        add(
                NEITHER,
                "a sent root with the trusted one's name",
                chain.sending(first, second, third, root.selfSigned()).trusting(root().selfSigned()));
        add(BOTH, "a trusted intermediate", chain.trusting(second));
        add(
                BOTH,
                "a root's name in other letters",
                chain.trusting(
                        stranger, Draft.authority("CN=ROOT").keys(root.keys()).selfSigned()));
        Draft accented = Draft.authority("CN=\u00e9");
        X509CertificateHolder capital =
                Draft.authority("CN=\u00c9").keys(accented.keys()).selfSigned();
        add(
                NEITHER,
                "a root's name in other letters than ASCII's",
                Chain.of(leaf, accented).trusting(capital));
        asLeaf(NEITHER, "with its root's name", leaf().subject("CN=Root"));

        Draft hinting = leaf().with(Extension.authorityKeyIdentifier, false, issuersKeyId(1));
        Chain hinted = Chain.of(hinting, keyId(root(), 1));
        add(
                BOTH,
                "two roots of one name, told by their key ids",
                hinted.trusting(keyId(root(), 2).selfSigned(), hinted.trusted().get(0)));
        add(NEITHER, "a key id that is not the root's", Chain.of(hinting, keyId(root(), 2)));
        AuthorityKeyIdentifier bySerial =
                new AuthorityKeyIdentifier(new GeneralNames(new GeneralName(new X500Name("CN=Root"))), BigInteger.ONE);
        asLeaf(
                NEITHER,
                "that names another serial for its root",
                leaf().with(Extension.authorityKeyIdentifier, false, bySerial));
    }

    private void trustedLeaves() {
        add(BOTH, "self-signed and trusted", Chain.selfSigned(leaf()));
        add(BOTH, "self-signed as a CA", Chain.selfSigned(leaf().pathLength(0)));
        add(BOTH, "self-signed, and only signing", Chain.selfSigned(leaf().usage(KeyUsage.digitalSignature)));
        add(
                NEITHER,
                "self-signed, and signing only certificates",
                Chain.selfSigned(leaf().usage(KeyUsage.keyCertSign)));
        add(NEITHER, "self-signed for clients", Chain.selfSigned(leaf().purposes(id_kp_clientAuth)));
        add(NEITHER, "self-signed and expired", Chain.selfSigned(leaf().shifted(-5)));
        add(NEITHER, "self-signed with a short key", Chain.selfSigned(leaf().key("RSA", 1024)));
        add(NEITHER, "self-signed for another host", Chain.selfSigned(Draft.server("DNS:other.test")));
        add(NEITHER, "self-signed and not trusted", Chain.selfSigned(leaf()).trusting(root().selfSigned()));
        Draft again = leaf().pathLength(0);
        add(
                NEITHER,
                "self-signed anew with the trusted key",
                Chain.selfSigned(again).trusting(again.selfSigned()));

        Chain direct = Chain.of(leaf(), root());
        add(BOTH, "a trusted leaf", direct.trusting(direct.sent().get(0)));
        Chain longer = Chain.of(leaf(), issuing(), root());
        add(
                BOTH,
                "a trusted leaf with its intermediate",
                longer.trusting(longer.sent().get(0)));
        Chain stale = Chain.of(leaf(), issuing().shifted(-5), root());
        add(
                NEITHER,
                "a trusted leaf with an expired intermediate",
                stale.trusting(stale.sent().get(0)));
        X509CertificateHolder own = direct.sent().get(0);
        add(
                BOTH,
                "a trusted leaf with its root",
                direct.sending(own, direct.trusted().get(0)).trusting(own));
    }

    private void named(Verdict verdict, String host, String... names) {
        common(verdict, host, "CN=leaf", names);
    }

    private void common(Verdict verdict, String host, String subject, String... names) {
        Chain chain = Chain.of(Draft.server(names).subject(subject), root());
        rows.add(new Row(verdict, subject + " " + List.of(names), host, chain));
    }

    private void permitting(Verdict verdict, String base, String host, String subject, String... names) {
        String what = subject + " " + List.of(names) + ", permitted " + base + " by";
        Draft server = Draft.server(names).subject(subject);
        rows.add(new Row(verdict, what + " a root", host, Chain.of(server, root().permits(base))));
        rows.add(new Row(
                verdict,
                what + " an intermediate",
                host,
                Chain.of(server, issuing().permits(base), root())));
    }

    private void excluding(Verdict verdict, String base, String host, String subject, String... names) {
        String what = subject + " " + List.of(names) + ", with " + base + " excluded by";
        Draft server = Draft.server(names).subject(subject);
        rows.add(new Row(verdict, what + " a root", host, Chain.of(server, root().excludes(base))));
        rows.add(new Row(
                verdict,
                what + " an intermediate",
                host,
                Chain.of(server, issuing().excludes(base), root())));
    }

    private void anywhere(Verdict verdict, String what, UnaryOperator<Draft> change) {
        asLeaf(verdict, what, change.apply(leaf()));
        asAuthority(verdict, what, change);
    }

    private void asLeaf(Verdict verdict, String what, Draft leaf) {
        add(verdict, "a leaf " + what, Chain.of(leaf, root()));
    }

    private void asAuthority(Verdict verdict, String what, UnaryOperator<Draft> change) {
        add(verdict, "an intermediate " + what, Chain.of(leaf(), change.apply(issuing()), root()));
        add(verdict, "a root " + what, Chain.of(leaf(), change.apply(root())));
    }

    private void add(Verdict verdict, String what, Chain chain) {
        rows.add(new Row(verdict, what, HOST, chain));
    }

    private static Draft leaf() {
        return Draft.server(OWN_NAME);
    }

    private static Draft issuing() {
        return Draft.authority("CN=Issuing");
    }

    private static Draft middle() {
        return Draft.authority("CN=Middle");
    }

    private static Draft root() {
        return Draft.authority("CN=Root");
    }

    private static Draft netscape(Draft draft, int type) {
        return draft.with(MiscObjectIdentifiers.netscapeCertType, false, new NetscapeCertType(type));
    }

    private static Draft keyId(Draft draft, int id) {
        return draft.with(Extension.subjectKeyIdentifier, false, new SubjectKeyIdentifier(new byte[] {(byte) id}));
    }

    private static AuthorityKeyIdentifier issuersKeyId(int id) {
        return new AuthorityKeyIdentifier(new byte[] {(byte) id});
    }
}
