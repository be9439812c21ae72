package outbox.transport.wire;

import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import outbox.config.Endpoint;
import outbox.request.Options;
import outbox.request.Url;
import outbox.transport.NotSent;
import outbox.util.Clock;

/** Has a second core set up the HTTP client and TLS, which takes as long as the first needs to store the request. */
public record WarmUp(boolean secure) implements Runnable {
    @Override
    public void run() {
        try {
            Url url = Url.parse("http://warm-up.invalid");
            Options insecure = Options.NONE.with(Options.Name.INSECURE, "");
            Call call = new Call(
                    "GET", url, List.of(), null, Call.Terms.own(Endpoint.Tls.SYSTEM, Duration.ofSeconds(1), insecure));
            // This only builds a client, and connects to nothing.
            new Clients(new TlsContexts(Map.of(), Clock.SYSTEM), () -> true)
                    .take(call, secure)
                    .close();
            if (secure) {
                KeyPairGenerator.getInstance("X25519").generateKeyPair();
                KeyPairGenerator.getInstance("EC").generateKeyPair();
                // The server picks one of these two ciphers, each with its own hash.
                Cipher.getInstance("ChaCha20-Poly1305");
                Mac.getInstance("HmacSHA256");
                Cipher.getInstance("AES/GCM/NoPadding")
                        .init(Cipher.ENCRYPT_MODE, new SecretKeySpec(new byte[32], "AES"));
                Mac.getInstance("HmacSHA384");
                CertificateFactory.getInstance("X.509");
            }
        } catch (GeneralSecurityException | NotSent e) {
            // The attempt meets that too, and reports it.
        }
    }
}
