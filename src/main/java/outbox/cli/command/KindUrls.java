package outbox.cli.command;

import java.util.Map;
import java.util.TreeMap;
import outbox.cli.report.Phrases;
import outbox.cli.session.Session;
import outbox.config.SecretSource;
import outbox.model.Operation;
import outbox.request.Secrets;
import outbox.request.Url;

/** Where operations go that leave their origin to their kind. No secret is read to find out. */
final class KindUrls {
    private final Session session;

    KindUrls(Session session) {
        this.session = session;
    }

    /** By kind, each url that is written out in the config. */
    Map<String, String> written() {
        Map<String, String> urls = new TreeMap<>();
        session.configs.get().kinds().forEach((kind, settings) -> {
            if (settings.endpoint().url() instanceof SecretSource.Literal url) {
                urls.put(kind, url.value());
            }
        });
        return urls;
    }

    /** The method and the whole URL. A url that comes from a secret's source is only named. */
    String request(Operation operation, boolean reveal) {
        String path = operation.content().url();
        SecretSource base = operation.origin().isEmpty() && !Url.isPlaceholder(path)
                ? session.configs.get().of(operation.lane().kind()).endpoint().url()
                : null;
        if (base == null) {
            return Phrases.request(operation, reveal);
        }
        String whole = base instanceof SecretSource.Literal written
                ? Url.parse(written.value()).under(path).text()
                : "(the kind's url)" + path;
        return operation.content().method() + " " + (reveal ? whole : Secrets.maskUrl(whole));
    }
}
