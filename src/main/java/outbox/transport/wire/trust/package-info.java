/**
 * Whether to believe a server's certificates. It promises to accept none that curl with OpenSSL refuses, and
 * {@code CertificatesIT} holds it to the installed curl. Like curl, it does not ask whether a certificate was revoked.
 */
@NullMarked
package outbox.transport.wire.trust;

import org.jspecify.annotations.NullMarked;
