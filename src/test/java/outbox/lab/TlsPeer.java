package outbox.lab;

import java.io.File;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import outbox.support.Programs;
import outbox.support.Server;

/**
 * A TLS server in a process of its own, so that the rehearsal lists none of a server's classes: TlsPeer PORT KEYSTORE.
 */
public final class TlsPeer {
    private static final String PASSWORD = "rehearsal";

    private TlsPeer() {}

    public static void main(String[] arguments) throws Exception {
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(KeyStore.getInstance(new File(arguments[1]), PASSWORD.toCharArray()), PASSWORD.toCharArray());
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), null, null);
        new Server("127.0.0.1", Integer.parseInt(arguments[0])).start(context, false);
        Server.pause(Duration.ofMinutes(1));
    }

    /** Its certificate has a key of this algorithm, and is signed by an authority whose own it writes to {@code ca}. */
    static Programs.Daemon start(int port, String algorithm, String cipherSuite, Path ca) {
        Path bin = Path.of(System.getProperty("java.home"), "bin");
        Path store = ca.resolveSibling(algorithm + ".p12");
        List<Object> keytool = List.of(
                bin.resolve("keytool"), "-J-XX:TieredStopAtLevel=1", "-keystore", store, "-storepass", PASSWORD);
        Programs.run(keytool, "-genkeypair", "-keyalg", algorithm, "-alias", "ca", "-dname", "CN=ca", "-ext", "bc")
                .ok();
        Programs.run(
                        keytool,
                        "-genkeypair",
                        "-keyalg",
                        algorithm,
                        "-alias",
                        "leaf",
                        "-dname",
                        "CN=leaf",
                        "-signer",
                        "ca",
                        "-ext",
                        "san=ip:127.0.0.1,dns:localhost",
                        "-ext",
                        "ku=digitalSignature",
                        "-ext",
                        "eku=serverAuth",
                        "-ext",
                        "aia=caIssuers:uri:http://ca.invalid")
                .ok();
        Programs.run(keytool, "-exportcert", "-rfc", "-alias", "ca", "-file", ca)
                .ok();
        Programs.run(keytool, "-delete", "-alias", "ca").ok();
        return Programs.serve(
                port,
                bin.resolve("java"),
                "-XX:TieredStopAtLevel=1",
                "-Djdk.tls.server.cipherSuites=" + cipherSuite,
                "-cp",
                System.getProperty("java.class.path"),
                TlsPeer.class.getName(),
                port,
                store);
    }
}
